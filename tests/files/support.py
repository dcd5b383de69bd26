"""What the tests of files share."""

from pathlib import Path

import pytest

import opforge as of

TESTDATA = Path(__file__).parent / "testdata"
VECTOR = of.TensorType([2], "float32")

FORMATS = {
    "json": lambda value: of.from_json(of.to_json(value)),
    "text": lambda value: of.parse(of.to_text(value)),
}
each_format = pytest.mark.parametrize("copy", FORMATS.values(), ids=FORMATS)


def function_of(build, *types):
    """The function whose body `build` makes of one variable for each type, or of one vector."""
    params = [of.Var(f"x{i}", type) for i, type in enumerate(types or [VECTOR])]
    return of.Function(params, build(*params))


def assert_round_trips(value):
    """Checks both formats, and that writing the copy gives the same file again."""
    for write, read in (of.to_json, of.from_json), (of.to_text, of.parse):
        copy = read(write(value))
        if isinstance(value, of.Attrs | of.Type):
            assert copy == value
            assert hash(copy) == hash(value)
        else:
            of.assert_structural_equal(copy, value)
            assert of.structural_hash(copy) == of.structural_hash(value)
        assert of.to_text(copy, types=False) == of.to_text(value, types=False)
    assert of.to_json(of.from_json(of.to_json(value))) == of.to_json(value)


def refusal(read, *args, **kwargs):
    """The message with which `read` refuses its arguments."""
    with pytest.raises(of.Error) as raised:
        read(*args, **kwargs)
    return str(raised.value)
