import copy
import inspect
import pickle
import pydoc

import kinds
import numpy as np
import pytest
from helpers import refused, tensor, var

import opforge as of
from opforge import attrs, ops


def test_a_builder_makes_a_checked_call():
    x = var("x", "n", 3, 4)
    call = ops.reshape(x, newshape=[0, -1])
    assert call.op is of.Op.get("reshape") and call.args == (x,)
    assert call.attrs == attrs.ReshapeAttrs(newshape=[0, -1])
    assert call.checked_type == tensor("n", 12)
    for same in (
        ops.reshape(data=x, newshape=(0, -1)),
        ops.reshape(x, [0, -1]),
        call.op(x, [0, -1]),
        of.Call(call.op, [x], call.attrs),
        of.Call("reshape", [x], call.attrs),
    ):
        assert same != call and of.structural_equal(same, call)


def test_a_node_is_one_object():
    x = var("x", 2)
    call = ops.add(ops.exp(x), x)
    assert call.args[1] is x and call.args[0] is call.children[1]
    assert hash(call.args[0]) == hash(call.args[0])
    with refused(AttributeError, "frozen"):
        x.name = "y"


def test_errors_name_the_op_and_the_argument():
    x = var("x", 2, 3)
    with refused(TypeError, "reshape: newshape[1] must be an integer, not 1.5"):
        ops.reshape(x, [2, 1.5])
    with refused(TypeError, "reshape", "newshape", "required"):
        ops.reshape(x)
    with refused(TypeError, "reshape", "did you mean 'newshape'"):
        ops.reshape(x, new_shape=[6])
    with refused(TypeError, "reshape: data is required"):
        ops.reshape(newshape=[6])
    with refused(TypeError, "reshape: data must be an expression, not 'x'"):
        ops.reshape("x", [6])
    with refused(ValueError, "kinds.everything", "count must be from -5 to 5, not 9"):
        kinds.ops.everything(x, count=9)
    with refused(TypeError, "reshape", "ReshapeAttrs", "TakeAttrs"):
        of.Call("reshape", [x], attrs.TakeAttrs())
    with refused(TypeError, "reshape", "attrs"):
        of.Call("reshape", [x], {"newshape": [6]})
    with refused(AttributeError, "did you mean 'reshape'"):
        ops.reshap  # noqa: B018
    with refused(AttributeError, "did you mean 'nn.conv2d'"):
        ops.conv2d  # noqa: B018


def test_a_type_error_shows_the_call():
    with refused(of.TypeCheckError, "add(float32[2], float32[3])") as caught:
        ops.add(var("x", 2), var("y", 3))
    assert isinstance(caught.value, ValueError) and isinstance(caught.value, TypeError)


def test_optional_inputs():
    x = var("x", 2)
    assert len(kinds.ops.optional(x, low=1).args) == 1
    assert len(kinds.ops.optional(x, x, None, low=1).args) == 2
    assert kinds.ops.optional(x, second=x, low=1).args[1].fields == ()


def test_keywords_unused_fields_and_former_names():
    x = var("x", 2)
    call = kinds.ops.with_.from_(in_=x, high=4)
    assert (call.op.name, call.checked_type) == ("kinds.with.from", tensor(4))
    assert of.Call(call.op, [x], kinds.attrs.Range(3, 4)).attrs == call.attrs
    with refused(TypeError, "no parameter 'low'"):
        kinds.ops.with_.from_(x, low=1)
    assert kinds.ops.old_everything is kinds.ops.everything
    assert "old_everything" not in dir(kinds.ops)


def test_arrays_numbers_and_lists_as_inputs():
    x = var("x", 2)
    for given in (1.0, [1.0, 2.0], np.ones(2, "float32"), np.float32(1)):
        assert isinstance(ops.add(x, given).args[1], of.Constant)
    joined = ops.concatenate([x, [1.0, 2.0, 3.0]])
    assert isinstance(joined.args[0], of.Tuple) and joined.checked_type == tensor(5)
    assert of.Function([x], (x, x)).body.fields == (x, x)
    cycle = []
    cycle.append(cycle)
    with refused(ValueError, "nest"):
        of.Tuple(cycle)


def test_tuples_index_and_unpack():
    parts = ops.split(var("x", 6), [1, 3])
    assert [part.checked_type.shape for part in parts] == [(1,), (2,), (3,)]
    assert (parts[-1].index, parts[-1].tuple) == (2, parts)
    with refused(IndexError, "3"):
        parts[3]
    with refused(TypeError, "not a tuple"):
        list(parts[0])
    with refused(TypeError, "not known yet"):
        list(of.Var("unknown"))


def test_match():
    x, v, flag = var("x", 2, 3), var("v", 3, 2), var("flag", dtype="bool")
    body = of.Let(v, ops.transpose(x, axes=[1, 0]), of.If(flag, of.Tuple([v])[0], v))
    match of.Function([x, flag], body):
        case of.Function(
            [of.Var("x", of.TensorType([2, columns])), _],
            of.Let(
                _,
                of.Call(of.Op("transpose"), [source], attrs.TransposeAttrs(axes)),
                of.If(_, of.TupleGetItem(of.Tuple([field]), 0), _),
            ),
        ):
            pass
    assert (columns, source, axes, field) == (3, x, (1, 0), v)


def test_spans_take_no_part_in_equality():
    span = of.Span("model.py", 3, 7)
    x = of.Var("x", tensor(2), span)
    call = of.Call("exp", [x], span=span)
    assert call.span == x.span == pickle.loads(pickle.dumps(span)) and ops.exp(x).span is None
    assert (str(span), span.source_name, span.end_line) == ("model.py:3:7", "model.py", 0)
    assert of.structural_equal(call, ops.exp(x))
    with refused(ValueError, "line must be at least 0"):
        of.Span("model.py", -1)


def test_function_attributes():
    x = var("x", 2)
    plain = of.Function([x], x)
    values = {"n": 3, "s": "npu", "l": (1.5, None), "m": {"k": b"\xff"}, "a": attrs.TakeAttrs()}
    marked = plain
    for key, value in values.items():
        marked = marked.set_attribute(key, value)
    assert dict(marked.attrs) == values and marked.get_attribute("s") == "npu"
    assert plain.get_attribute("s") is None and plain.get_attribute("s", 0) == 0
    assert of.structural_equal(marked, of.Function([x], x, attrs=values))
    assert not of.structural_equal(marked, marked.set_attribute("n", 4))
    assert of.structural_hash(marked) != of.structural_hash(plain)
    assert "npu" in str(marked)
    with refused(TypeError, "set_attribute: f must be"):
        plain.set_attribute("f", print)


def test_module():
    x = var("x", 2)
    function = of.Function([x], x)
    module = of.Module({"b": function, of.GlobalVar("a"): function}, {"target": "cpu"})
    assert (list(module), len(module), dict(module)) == (
        ["a", "b"],
        2,
        dict.fromkeys("ab", function),
    )
    assert "a" in module and "c" not in module and module[of.GlobalVar("b")] is function
    assert "c" in module.with_function("c", function) and len(module) == 2
    assert dict(module.set_attribute("level", 2).attrs) == {"level": 2, "target": "cpu"}
    assert module.get_attribute("level") is None
    assert list(of.Module(function)) == ["main"]
    with refused(KeyError, "main"):
        module["main"]
    with refused(TypeError, "Module: main must be a Function"):
        of.Module({"main": x})


def test_pickle_and_copy():
    x = var("x", "n", 2)
    shared = ops.add(x, np.float32([np.nan, -np.inf]))
    function = of.Function([x], ops.multiply(shared, shared)).set_attribute("Compiler", "npu")
    for program in (function, of.Module(function), of.const([1, 2])):
        for again in (
            pickle.loads(pickle.dumps(program)),
            copy.copy(program),
            copy.deepcopy(program),
        ):
            of.assert_structural_equal(again, program)
    left, right = pickle.loads(pickle.dumps(function)).body.args
    assert left is right
    for singleton in (shared.op, ops.add):
        assert pickle.loads(pickle.dumps(singleton)) is singleton


def test_repr_is_one_line_and_str_is_the_program():
    x = var("x", 2)
    function = of.Function([x], ops.exp(x))
    assert (repr(x), repr(function.body)) == ("<Var %x: float32[2]>", "<Call exp: float32[2]>")
    assert str(function) == of.to_text(function)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: of.Var(3),
        lambda x: of.Var(),
        lambda x: of.Var("x", "float32"),
        lambda x: of.Call(None, [x]),
        lambda x: of.Call("exp", x),
        lambda x: of.Tuple([None]),
        lambda x: of.Let(ops.exp(x), x, x),
        lambda x: of.Function(x, x),
        lambda x: of.Function([ops.exp(x)], x),
        lambda x: of.Function([x], None),
        lambda x: of.Function([x], x, type_params=[tensor()]),
        lambda x: of.Function.get_attribute(x, "key"),
        lambda x: of.Module([x]),
        lambda x: of.infer_type(None),
        lambda x: of.structural_hash(3),
    ],
)
def test_wrong_kinds_are_refused(make):
    with refused(TypeError):
        make(var("x", 2))


@pytest.mark.parametrize("base", [of.Expr, of.Type, of.Attrs])
def test_a_subclass_cannot_make_an_empty_instance(base):
    class Plain:
        pass

    class Mixed(Plain, base):
        pass

    for make in (Mixed, lambda: object.__new__(Mixed)):
        with pytest.raises(TypeError):
            make()


def test_help_shows_parameters_defaults_and_descriptions():
    signature = "(data: Expr, first: Expr | None = None, second: Expr | None = None, *, low: int"
    assert str(inspect.signature(kinds.ops.optional)) == signature + ", high: int = 10) -> Call"
    page = pydoc.plain(pydoc.render_doc(kinds.ops.everything))
    assert "everything(" in page and "mode: 'wrap' | 'clip' = 'clip'" in page
    assert "Takes every kind of field." in page and "data: Any tensor." in page
    assert "count (at least -5, at most 5): A bounded int." in page
    assert "The start." in pydoc.plain(pydoc.render_doc(kinds.attrs.Range))
    assert "optional(" in pydoc.plain(pydoc.render_doc(kinds.ops))
    assert str(inspect.signature(of.Var)) == "(name, type=None, span=None)"


def test_every_op_from_a_schema_has_a_documented_builder():
    builders = [op.builder for op in of.Op.list() if op.builder]
    assert ops.add in builders
    for builder in builders:
        assert builder.op.description.strip() in builder.__doc__
        assert len(inspect.signature(builder).parameters) >= builder.op.num_inputs
