"""What the keys of a schema mean, and the mistakes that are particular to each."""

import math

import pytest

from opforge_codegen.model import InputKind, StructValue

RULE = "rule: 'return Tensor([], \"int8\")'"


def field(keys):
    return f"attrs:\n  A:\n    doc: D.\n    fields:\n      a: {{{keys}, doc: D.}}\n"


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("type: float, default: 1e-5", 1e-5),
        ("type: float, default: 1", 1.0),
        ("type: float, default: -.inf", -math.inf),
        ("type: float, default: 1_000.5", 1000.5),
        ("type: int, default: 0x10", 16),
        ("type: int, default: 010", 10),
        ("type: int, default: -0b11", -3),
        ("type: bool, default: on", True),
        ("type: bool, default: No", False),
        ("type: str, default: no", "no"),
        ("type: str, default: 1.10", "1.10"),
        ("type: enum, choices: [on, no, null, 1], default: no", "no"),
        ("type: enum, choices: [on, no, null, 1], default: null", "null"),
        ("type: enum | None, choices: [None, a], default: None", "None"),
        ("type: int | None, default: None", None),
        ("type: str | None, default: 'null'", "null"),
        ("type: bytes, default: !!binary ACKA/w==", b'\x00"\x80\xff'),
        ("type: dim, default: UNKNOWN", "?"),
        ("type: 'list[int] | int', default: [2]", (2,)),
        ("type: 'list[int | None]', default: [1, ~]", (1, None)),
        ("type: AxisAttrs, default: {axis: 2}", StructValue((("axis", 2),))),
    ],
)
def test_scalars_are_read_by_their_declared_type(workspace, keys, value):
    default = workspace.load(field(keys)).structs["A"].fields[0].default
    assert repr(default) == repr(value)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("type: flaot", "unknown type 'flaot'; did you mean 'float'?"),
        ("type: double", "unknown type 'double'; the types are int, int32, float,"),
        ("type: int, required: true", "a field is required unless it has a 'default'"),
        ("type: list", "a list needs the type of its elements, as in list[int]"),
        ("type: int | str", "the only unions are T | None and int | list[int]"),
        ("type: 'Optional[int]'", "there is no type Optional[...]; write T, list[T],"),
        ("type: 'list[int'", "this type lacks a ']'"),
        ("type: enum", "the enum 'a' has no 'choices'"),
        ("type: enum, choices: [x, x]", "the choice 'x' is given twice"),
        ("type: str, choices: [x]", "'choices' is for an enum, but 'a' has type str"),
        ("type: str, min: 1", "'min' is for numbers, but 'a' has type str"),
        ("type: int, length: 1", "'length' is for a list, but 'a' has type int"),
        ("type: int, min: 2, max: 1", "the min of 'a', 2, is above its max, 1"),
        ("type: int, min: 0.5", "the min of 'a' must be an int, not '0.5'"),
        ("type: float, min: .nan", "the min of 'a' cannot be NaN"),
        ("type: int, former_names: [a]", "the former name 'a' is taken by 'a' at s.yaml:5:7"),
        ("type: A | None", "'A' contains itself: A -> A"),
    ],
)
def test_field_mistakes(workspace, keys, message):
    assert message in workspace.error(field(keys))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("family: nope", "unknown family 'nope'; define it under the top-level 'families'"),
        ("traits: {cost: 1}", "unknown trait 'cost'; define it under the top-level 'traits'"),
        ("results: [y]", "unknown key 'results' in op 'f'; the 'rule' gives an op's results"),
        ("inputs: {x: {description: D.}}", "'description' in input 'x'; did you mean 'doc'?"),
        ("inputs: {x: {doc: D., dtype: int}}", "the class of all integers is 'integer'"),
        ("support_level: 0", "'support_level' must be an integer from 1 to 2147483647, not '0'"),
        ("traits: {TOpPatern: opaque}", "unknown trait 'TOpPatern'; did you mean 'TOpPattern'?"),
        ("traits: {TOpPattern: fused}", "the trait 'TOpPattern' must be one of 'elemwise',"),
        ("attrs: AxisAttrs, unused: [axes]", "AxisAttrs has no field 'axes'; did you mean 'axis'?"),
        ("kernel: delete", "a C++ function cannot be named 'delete'"),
        ("inputs: [x]", "'inputs' must be a mapping from each input's name to its definition"),
        ("inputs: {x: {doc: D., dtype: flaot}}", "unknown dtype 'flaot'; did you mean 'float'?"),
        ("inputs: {a-b: {doc: D.}}", "'a-b' is not a valid name: a name starts with a letter"),
    ],
)
def test_op_mistakes(workspace, keys, message):
    assert message in workspace.error(f"ops:\n  f: {{doc: D., {RULE}, {keys}}}")


def test_an_op_overrides_its_families_and_traits_merge(workspace):
    ops = workspace.load("""
        traits:
          cost: {type: int, default: 1, doc: D.}
        families:
          base:
            support_level: 3
            traits: {TOpPattern: elemwise}
            inputs: {xs: {doc: D., tuple: true, dtype: [float, int8]}}
            rule: return Tensor([len(xs)], "int8")
          slow: {family: base, doc: Slow., traits: {cost: 9}}
        ops:
          f: {family: slow, support_level: 5}
          g: {family: base, doc: Mine., traits: {TOpPattern: null}}
    """).ops
    f, g = ops["f"], ops["g"]
    assert (f.doc, f.support_level, f.relation) == ("Slow.", 5, "base")
    assert (g.doc, g.support_level) == ("Mine.", 3)
    assert {t.trait.name: t.value for t in f.traits} == {"TOpPattern": "elemwise", "cost": 9}
    assert {t.trait.name: t.value for t in g.traits} == {"cost": 1}
    assert (f.inputs[0].kind, f.inputs[0].dtypes) == (InputKind.TUPLE, ("float", "int8"))


def test_family_that_extends_itself(workspace):
    errors = workspace.errors("families:\n  a: {family: b}\n  b: {family: a}")
    assert "s.yaml:3:15: the family 'a' extends itself" in errors


def test_group_fields_come_first_and_definitions_may_follow_their_use(workspace):
    op_set = workspace.load(
        {
            "a.yaml": "attrs:\n  A: {doc: D., fields: {b: {type: B, doc: D.}}, include: Rounding}",
            "b.yaml": "attrs:\n  B: {doc: D.}",
        }
    )
    fields = op_set.structs["A"].fields
    assert [f.name for f in fields] == ["rounding", "b"]
    assert fields[1].type.struct is op_set.structs["B"]


def test_own_names_win_over_built_in_ones(workspace):
    text = f"attrs:\n  AxisAttrs: {{doc: D.}}\nops:\n  f: {{doc: D., attrs: AxisAttrs, {RULE}}}"
    assert workspace.load(text).ops["f"].attrs.type_key == "s.attrs.AxisAttrs"


def test_a_set_sees_its_deps(workspace):
    workspace.write("base.yaml", "attrs:\n  Tile: {doc: D.}")
    workspace.write("s.yaml", f"ops:\n  f: {{doc: D., attrs: Tile, {RULE}}}")
    assert workspace.run("check", "s.yaml").status == 1
    assert workspace.run("check", "s.yaml", "--dep", "base=base.yaml").status == 0
    assert "write --dep NAME=base.yaml" in workspace.run("check", "s.yaml", "--dep=base.yaml").err


def test_files_disagree_on_the_name(workspace):
    assert workspace.error({"a.yaml": "name: one", "b.yaml": "name: two"}) == (
        "set/b.yaml:1:7: this op set is named 'two' here, but 'one' at set/a.yaml:1:7"
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a.yaml", "a.yml"], "this file and set/a.yaml would both generate a.cc"),
        (["a.yaml", "a.decl.yaml"], "would both generate a.decl.h"),
        (["op_set.yaml"], "this file and the op set itself would both generate op_set.cc"),
        (["a.yaml", "set/a.yaml"], 'the header of this file would hide "set/a.h"'),
        (['a"b.yaml'], "cannot be named in an #include"),
    ],
)
def test_file_names_that_cannot_name_their_outputs(workspace, files, message):
    assert message in workspace.error(dict.fromkeys(files, ""))
