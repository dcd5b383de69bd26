import copy
import inspect
import math
import pickle
import struct

import kinds
import numpy as np
import pytest
from helpers import refused
from kinds.attrs import Everything, Range, Tile

import opforge as of
from opforge import attrs

N = of.Dim("n")


@pytest.mark.parametrize(
    ("field", "given", "read"),
    [
        ("wide", -(2**63), -(2**63)),
        ("wide", np.uint8(7), 7),
        ("wide", np.array(7), 7),
        ("narrow", 2**31 - 1, 2**31 - 1),
        ("scale", 3, 3.0),
        ("scale", np.float32(0.25), 0.25),
        ("scale", np.int64(2), 2.0),
        ("scale", -math.inf, -math.inf),
        ("flag", np.True_, True),
        ("flag", 1, True),
        ("label", "größe\0𝔘", "größe\0𝔘"),
        ("blob", bytearray(b'\0"\x80\xff'), b'\0"\x80\xff'),
        ("mode", "wrap", "wrap"),
        ("dtype", np.int8, of.DType("int8")),
        ("dtype", np.dtype("float16"), of.DType("float16")),
        ("dtype", "bfloat16", of.DType("bfloat16")),
        ("extent", np.int32(4), 4),
        ("extent", "2 * n", 2 * N),
        ("extent", of.UNKNOWN, of.UNKNOWN),
        ("extent", None, of.UNKNOWN),
        ("limit", of.UNKNOWN, of.UNKNOWN),
        ("limit", None, None),
        ("mapping", lambda i, j: (j, i // 2), of.IndexMap("lambda i, j: (j, i // 2)")),
        ("pair", [3, 4], (3, 4)),
        ("pair", np.array([3, 4]), (3, 4)),
        ("pair", range(2), (0, 1)),
        ("grid", np.eye(2, dtype=int), ((1, 0), (0, 1))),
        ("grid", [[], [1]], ((), (1,))),
        ("mask", np.array([True, False]), (True, False)),
        ("sections", np.int64(3), 3),
        ("sections", (3,), (3,)),
        ("tile", {"size": 2}, Tile(2)),
        ("tiles", [Tile(1), {"size": 2, "unroll": True}], (Tile(1), Tile(2, True))),
    ],
)
def test_takes_what_people_pass(field, given, read):
    made = Everything(**{field: given})
    assert getattr(made, field) == read
    assert type(getattr(made, field)) is type(read)
    assert pickle.loads(pickle.dumps(made)) == made
    assert made.replace(**{field: read}) == made


@pytest.mark.parametrize(
    ("field", "given", "builtin", "message"),
    [
        ("wide", 1.5, TypeError, "wide must be an integer, not 1.5"),
        ("wide", np.float32(1.5), TypeError, "must be an integer"),
        ("wide", True, TypeError, "must be an integer, not True"),
        ("wide", np.True_, TypeError, "must be an integer"),
        ("wide", np.array([1]), TypeError, "must be an integer"),
        ("wide", None, TypeError, "not None"),
        ("wide", 2**63, ValueError, "2**63 - 1, not 9223372036854775808"),
        pytest.param("wide", 10**5000, ValueError, "a huge int", id="huge"),
        ("narrow", 2**31, ValueError, "2147483647, not 2147483648"),
        ("count", 6, ValueError, "count must be from -5 to 5, not 6"),
        ("scale", 2**53 + 1, ValueError, "holds exactly"),
        ("scale", 10**400, ValueError, "holds exactly"),
        ("scale", "1.0", TypeError, "must be a float"),
        ("scale", np.complex64(1j), TypeError, "must be a float"),
        ("flag", 2, ValueError, "True or False, not 2"),
        ("flag", "no", TypeError, "True or False"),
        ("label", b"x", TypeError, "must be a string"),
        ("label", "\ud800", ValueError, "UTF-8"),
        ("blob", "x", TypeError, "must be bytes"),
        ("mode", "warp", ValueError, "did you mean 'wrap'"),
        ("mode", 0, TypeError, "one of 'wrap', 'clip', not 0"),
        ("dtype", "float33", ValueError, "float33"),
        ("dtype", np.dtype("M8[s]"), ValueError, "datetime64"),
        ("dtype", np.floating, TypeError, "must be a dtype"),
        ("extent", 1.5, TypeError, "not 1.5"),
        ("extent", "n +", ValueError, "n +"),
        ("table", "abc", TypeError, "must be an array"),
        ("mapping", 3, TypeError, "index map"),
        ("pair", 3, TypeError, "pair must be a list[int], not 3"),
        ("pair", "12", TypeError, "list[int]"),
        ("pair", {1, 2}, TypeError, "list[int]"),
        ("pair", [1, 2, 3], ValueError, "length 2"),
        ("grid", [[1], [2, 0.5]], TypeError, "grid[1][1] must be an integer, not 0.5"),
        ("tile", Range(1), TypeError, "a Tile or a dict"),
        ("tiles", [{"size": 0}], ValueError, "at least 1"),
        ("tiles", [{"size": "x"}], TypeError, "tiles[0].size must be an integer"),
    ],
)
def test_refuses_what_would_lose_information(field, given, builtin, message):
    with refused(builtin, "Everything", field, message):
        Everything(**{field: given})


def test_arguments_are_matched_as_python_does():
    assert Range(1, 2) == Range(high=2, low=1) == Range(**{"".join(["lo", "w"]): 1}, high=2)
    with refused(TypeError, "Range", "low", "required"):
        Range(high=2)
    with refused(TypeError, "low is given twice"):
        Range(1, low=1)
    with refused(TypeError, "(low, high)", "3 arguments"):
        Range(1, 2, 3)
    with refused(TypeError, "'hihg'", "did you mean 'high'"):
        Range(1, hihg=2)
    with refused(ValueError, "Range", "low must not exceed high"):
        Range(11)


def test_keywords_and_former_names():
    assert Everything(lambda_=2).lambda_ == getattr(Everything(**{"lambda": 2}), "lambda") == 2
    assert repr(Everything(lambda_=2, mode="wrap")) == "Everything(mode='wrap', lambda_=2.0)"
    assert Everything(amount=3).count == 3
    with refused(TypeError, "count is given twice"):
        Everything(count=1, amount=3)
    assert kinds.attrs.OldEverything is Everything
    assert of.get_attrs_type("kinds.attrs.OldEverything") is Everything


def test_is_frozen():
    made = Range(1)
    with refused(AttributeError, "low", "frozen", "replace"):
        made.low = 2
    with refused(AttributeError, "frozen"):
        del made.low
    with pytest.raises(TypeError):
        Range.type_key = "other"
    with pytest.raises(TypeError):
        of.Attrs()
    with pytest.raises(TypeError):
        object.__new__(Range)
    assert (made.replace(high=3), made) == (Range(1, 3), Range(1, 10))
    with refused(ValueError, "low must not exceed high"):
        made.replace(high=0)
    assert copy.copy(made) == copy.deepcopy(made) == made


def test_a_list_that_changes_while_it_is_read_does_no_harm():
    class Shrinks:
        def __index__(self):
            values.clear()
            return 1

    values = [Shrinks(), 2]
    assert Everything(pair=values).pair == (1, 2)


def test_equality_and_hashing_go_by_bits_with_every_nan_alike():
    other_nan = struct.unpack("<d", struct.pack("<Q", 0xFFF8000000000123))[0]
    assert len({Everything(scale=math.nan), Everything(scale=other_nan)}) == 1
    assert Everything(scale=0.0) != Everything(scale=-0.0)
    assert Everything(scale=1e-10) != Everything(scale=0)
    assert Range(1) != Tile(1) and Range(1) != (1, 10)


def test_a_tensor_field_keeps_its_own_copy():
    array = np.arange(1000.0)
    made = Everything(table=array)
    array[0] = 5
    assert made.table.data.tolist()[:2] == [0, 1]
    assert made == Everything(table=of.const(np.arange(1000.0)))


def test_reflection():
    low, high = Range.fields()
    assert (low.name, low.type, low.required, low.doc) == ("low", "int", True, "The start.")
    assert (high.required, high.default) == (False, 10)
    fields = {field.name: field for field in Everything.fields()}
    count = fields["count"]
    assert (count.min, count.max, count.former_names) == (-5, 5, ("amount",))
    assert (fields["pair"].default, fields["pair"].lengths) == ((1, 2), (2,))
    assert fields["mode"].choices == ("wrap", "clip")
    assert fields["limit"].type == "dim | None"
    assert of.field_values(Range(1)) == {"low": 1, "high": 10}
    assert of.field_values(Range(1), defaults=False) == {"low": 1}
    assert repr(Range(1)) == "Range(low=1)"
    assert str(inspect.signature(Range)) == "(low: int, high: int = 10)"
    assert (Range.__doc__, Range.low.__doc__) == ("Two fields that are checked together.", low.doc)


def test_every_struct_has_one_class_that_pickles():
    assert attrs.TakeAttrs.type_key == "relay.attrs.TakeAttrs"
    assert attrs.TakeAttrs.__module__ == "opforge.attrs"
    for cls in of.list_attrs_types():
        assert of.get_attrs_type(cls.type_key) is pickle.loads(pickle.dumps(cls)) is cls
        assert all(field.doc for field in cls.fields())
    with refused(KeyError, "relay.attrs.TakeAttrs"):
        of.get_attrs_type("relay.attrs.TakeAtrs")


def test_match():
    match Range(1, 2):
        case Tile():
            found = None
        case Range(low, high=2):
            found = low
    assert found == 1


def test_dict_attrs():
    made = of.DictAttrs({"b": [1, 2.5, "x"]}, a={"nested": Range(1)}, c=np.int8(3))
    assert dict(made) == {"a": {"nested": Range(1)}, "b": (1, 2.5, "x"), "c": 3}
    assert (list(made), len(made), "a" in made, 3 in made) == (["a", "b", "c"], 3, True, False)
    assert (made.get("z"), made.get("z", 4), made.replace(c=None)["c"]) == (None, 4, None)
    assert pickle.loads(pickle.dumps(made)) == made
    assert hash(of.DictAttrs(made)) == hash(made)
    assert of.DictAttrs(a=1) != of.DictAttrs(a=1.0)
    with refused(KeyError, "'z'"):
        made["z"]
    with refused(TypeError, "entries.a[0]", "built-in function"):
        of.DictAttrs(a=[print])
    with refused(TypeError, "must be a string"):
        of.DictAttrs({1: 2})
    cycle = []
    cycle.append(cycle)
    with refused(ValueError, "levels deep"):
        of.DictAttrs(a=cycle)
