"""`uses`: what a set sees, where the sets that it names are found, and what packages carry."""

import pickle
from pathlib import Path

import pytest

from opforge_codegen.checked import SetPaths, Sets, load_installed

OP = "{doc: D., inputs: {data: {doc: D.}}, rule: return data}"
LOW = f"""
name: low
uses: []
groups: {{Mode: {{mode: {{type: enum, choices: [a, b], default: a, doc: D.}}}}}}
attrs: {{LowAttrs: {{doc: D., fields: {{size: {{type: int, default: 1, doc: D.}}}}}}}}
ops: {{low.f: {OP}}}
"""
HIGH = """
name: high
uses: [low]
attrs: {HighAttrs: {doc: D., include: [Mode], fields: {inner: {type: LowAttrs, doc: D.}}}}
"""


@pytest.fixture
def generated(workspace):
    """The folder that holds the packages of `low` and `high`."""
    for name, text in ("low", LOW), ("high", HIGH):
        path = workspace.write(f"{name}.yaml", text)
        assert workspace.run("generate", path, "-o", "out", "--search=out/python").err == ""
    return Path("out/python")


def test_a_set_sees_only_what_it_uses(workspace):
    op = "ops: {s.f: {doc: D., attrs: AxisAttrs, inputs: {x: {doc: D.}}, rule: return x}}"
    assert workspace.load(op).used_versions == {"relay": 1}
    assert [dep.name for dep in workspace.load(f"uses: [relay]\n{op}").deps] == ["relay"]
    assert "unknown struct 'AxisAttrs'" in workspace.error(f"uses: []\n{op}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("uses: [rely]", "s.yaml:1:8: there is no op set 'rely'; did you mean 'relay'?"),
        ("uses: [json]", "s.yaml:1:8: there is no op set 'json'; install its package"),
        ("uses: {relay: 2}", "s.yaml:1:8: the newest version of the op set 'relay' is 1"),
        ("name: s\nuses: [s]", "s.yaml:2:8: an op set cannot use itself: s -> s"),
        ("uses: []\n---\nuses: [relay]", "s.yaml:3:7: 'uses' differs from the one at s.yaml:1:7"),
        (f"ops: {{negative: {OP}}}", "s.yaml:1:7: the op name 'negative' is taken by the op set"),
    ],
)
def test_mistakes_are_located(workspace, text, expected):
    assert workspace.error(text).startswith(expected)


def test_a_name_is_free_if_its_set_is_not_used(workspace):
    assert list(workspace.load(f"uses: []\nops: {{negative: {OP}}}").ops) == ["negative"]


def test_a_name_is_taken_by_a_set_that_is_used_indirectly(workspace, generated):
    path = workspace.write("top.yaml", f"uses: [high]\nops: {{low.f: {OP}}}")
    assert "taken by the op set 'low'" in workspace.run("check", path, "--search", generated).err


def test_the_sets_that_a_package_uses_are_found_beside_it(workspace, generated):
    assert workspace.run("check", generated / "high").err == ""
    assert workspace.run("show", "HighAttrs", generated / "high").err == ""
    path = workspace.write("top.yaml", "name: top")
    assert workspace.run("check", path, "--dep", generated / "high").err == ""


def test_deps_may_be_given_in_any_order(workspace):
    high, low = workspace.write("high.yaml", HIGH), workspace.write("low.yaml", LOW)
    path = workspace.write("top.yaml", "uses: [high]")
    assert workspace.run("check", path, "--dep", high, "--dep", low).err == ""


def test_a_package_gives_its_model_without_its_schemas_being_read(generated):
    for name in "low", "high":
        (generated / name / f".opforge/schema/{name}.yaml").write_text("]")
    sets = Sets(folders=[generated])
    high, low = sets.find("high"), sets.find("low")
    mode, inner = high.structs["HighAttrs"].fields
    assert inner.type.struct is low.structs["LowAttrs"]
    assert mode.type.enum is low.groups["Mode"].fields[0].type.enum


def test_a_package_is_read_again_when_a_set_that_it_uses_has_changed(workspace, generated):
    workspace.write("low.yaml", LOW.replace("{Mode: {", "{Mode: {new: {type: int, doc: D.}, "))
    workspace.run("generate", "low.yaml", "-o", "out")
    fields = Sets(folders=[generated]).find("high").structs["HighAttrs"].fields
    assert [field.name for field in fields] == ["new", "mode", "inner"]


def test_reading_a_model_runs_no_code(generated):
    class Touch:
        def __reduce__(self):
            return open, ("touched", "w")

    (generated / "low/.opforge/model.pickle").write_bytes(pickle.dumps(Touch()))
    assert list(Sets().model(SetPaths([generated / "low"])).ops) == ["low.f"]
    assert not Path("touched").exists()


def test_a_search_for_schemas_passes_over_those_in_packages(workspace):
    workspace.write("low.yaml", LOW)
    for _ in range(2):
        assert workspace.run("generate", ".", "-o", "out").err == ""


def test_a_built_in_set_carries_its_examples():
    relay = load_installed("relay")
    assert relay.package == "opforge.relay"
    example = relay.ops["gather_nd"].examples[0]
    assert Path(example.location.source.path).is_file()
