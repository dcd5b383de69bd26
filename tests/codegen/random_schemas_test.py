"""Whatever `opforge check` accepts compiles, imports, and holds the defaults of its schema."""

import ast
import importlib
import itertools
import os
import re
import subprocess
from pathlib import Path

from random_schemas import RandomSet, dump

import opforge
from opforge_codegen import cli, emit, names
from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.diagnostics import SchemaError
from opforge_codegen.model import Kind, StructValue
from opforge_codegen.output import write_tree

FIRST_SEED = int(os.environ.get("OPFORGE_TEST_SEED", "0"))
INCLUDE = Path(opforge.__file__).parent / "include"

# Beside the random files: ops that use built-in structs, and what C++ must make of them.
PLAIN = """
attrs:
  Holder:
    doc: Holds a built-in struct.
    fields: {inner: {type: GatherNDAttrs, default: {batch_dims: 1}, doc: The struct.}}
ops:
  odd.hold: {doc: Own attrs., attrs: Holder, rule: 'return Tensor([inner.batch_dims], "int8")'}
  odd.borrow: {doc: Built-in attrs., attrs: GatherNDAttrs, rule: 'return Tensor([], "int8")'}
"""
ONLY_ITS_OWN_ATTRS = """
static_assert(std::is_invocable_v<decltype(opforge::odd::ops::Hold), opforge::odd::Holder>);
static_assert(!std::is_invocable_v<decltype(opforge::odd::ops::Borrow), opforge::odd::Holder>);
"""


def first_accepted_set(folder):
    write_tree(folder, {"plain": {"plain.yaml": PLAIN}})
    for seed in itertools.count(FIRST_SEED):
        files = RandomSet(seed, file_count=3, struct_count=30, op_count=30).files
        write_tree(folder, {"schemas": {path: dump(document) for path, document in files.items()}})
        try:
            return load_checked(SetPaths([folder], "odd"))
        except SchemaError as error:
            assert all(" are both " in item.message for item in error.diagnostics), error


def hand_written_part(files):
    """Includes every header, and defines each function that they declare. None is ever called."""
    headers = {path: text for path, text in files.items() if path.endswith(".h")}
    lines = [f'#include "{path.removeprefix("cpp/")}"' for path in headers]
    for namespace in ("kernels", "rules"):
        blocks = re.findall(
            rf"^namespace {namespace} {{(.*?)^}}", "".join(headers.values()), re.DOTALL | re.M
        )
        prototypes = re.sub(r"//.*", "", "".join(blocks)).split(";")[:-1]
        by_signature = {re.sub(r"\s|\w+(?=[,)])", "", text): text for text in prototypes}
        definitions = [f"{text} {{ __builtin_trap(); }}" for text in by_signature.values()]
        lines += [f"namespace opforge::odd::{namespace} {{", *definitions, "}"]
    return "\n".join(lines) + ONLY_ITS_OWN_ATTRS


def assert_holds(actual, expected, type_):
    leaf = type_.innermost
    if isinstance(expected, tuple):
        for item, expected_item in zip(actual, expected, strict=True):
            assert_holds(item, expected_item, leaf)
    elif isinstance(expected, StructValue):
        given = dict(expected.items)
        for field in leaf.struct.fields:
            value = getattr(actual, names.python_name(field.name))
            assert_holds(value, given.get(field.name, field.default), field.type)
    elif leaf.kind is Kind.DIM and expected == "?":
        assert actual == opforge.UNKNOWN
    elif leaf.kind is Kind.DTYPE and expected:
        assert str(actual) == expected
    else:
        assert repr(actual) == repr(expected)


def test_an_awkward_set_goes_through_every_layer(tmp_path, monkeypatch):
    checked = first_accepted_set(tmp_path / "schemas")
    files = emit.render(checked, emit.EMITTERS)
    for path, text in files.items():
        if path.endswith(".pyi"):
            compile(ast.parse(text), path, "exec")
    (tmp_path / "by_hand.cc").write_text(hand_written_part(files), encoding="utf-8")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CXXFLAGS", "-O0 -Wall -Werror")
    assert cli.main(["build", "schemas", "by_hand.cc", "--name=odd", "-o", "out"]) == 0
    monkeypatch.syspath_prepend(tmp_path / "out")
    odd = importlib.import_module("odd")
    assert odd.ops.hold().checked_type == opforge.TensorType([1], "int8")

    for struct in checked.model.structs.values():
        fields = getattr(odd.attrs, names.python_name(struct.name)).fields()
        for found, field in zip(fields, struct.fields, strict=True):
            assert (found.name, found.doc, found.required) == (
                field.name,
                field.doc,
                field.required,
            )
            if not field.required:
                assert_holds(found.default, field.default, field.type)
    for op in checked.model.ops.values():
        builder = odd.ops
        for part in names.python_builder(op):
            builder = getattr(builder, part)
        assert callable(builder)
        assert opforge.Op.get(op.name).description == op.doc


def test_no_macro_of_the_headers_can_be_a_name():
    headers = ("ir/builder.h", "eval/kernel.h", "rule/rule.h")
    macros = subprocess.run(
        ["g++", "-std=gnu++20", "-dM", "-E", "-xc++", f"-I{INCLUDE}", "-"],
        input="".join(f'#include "opforge/{header}"\n' for header in headers),
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    # A macro with parameters only replaces a name that is called, which a member never is.
    plain = set(re.findall(r"^#define ([A-Za-z]\w*)(?: |$)", macros, re.MULTILINE))
    assert len(plain) > 1000
    assert sorted(name for name in plain if names.cpp_name(name) == name) == []
