"""Schemas as people write and save them, and input that is no schema at all."""

import codecs
import os
import random
import resource
import subprocess
import sys

import pytest

from opforge_codegen import emit
from opforge_codegen.diagnostics import SchemaError

CLEAN = """\
attrs:
  A:
    doc: Größe, 大きさ, حجم.
    fields:
      a: {type: int, default: 1, doc: A number.}
      b: {type: int, default: 2, doc: A number.}
ops:
  f:
    doc: An op.
    attrs: A
    inputs: {x: {doc: A tensor.}}
    traits: {TOpPattern: opaque}
    rule: |
      assert a > 0, "a must be positive"
      return Tensor([a, b], x.dtype)
    examples:
      - call: f(int8[n], a=3)
        result: int8[3, 2]
"""
MERGED = CLEAN.replace("a: {", "a: &a {").replace(
    "{type: int, default: 2, doc: A number.}", "{default: 2, <<: *a}"
)


def model_of(workspace, content):
    return emit.render(workspace.checked(content), ["json"])


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        MERGED.encode(),
        f"%YAML 1.2\n---\n{CLEAN}...\n".encode(),
        CLEAN.replace("ops:", "---\n---\nops:").encode(),
        CLEAN.rstrip().encode(),
    ],
    ids=["bom", "utf-16", "crlf", "cr", "merge", "directive", "documents", "no last newline"],
)
def test_same_result_as_a_clean_file(workspace, content):
    assert model_of(workspace, content) == model_of(workspace, CLEAN)


def test_folder_with_empty_hidden_and_other_files(workspace):
    files = {"my ops/a.yml": CLEAN, "b.yaml": "", "c.yaml": "# Soon.", ".#d.yaml": "[", "e.md": "["}
    op_set = workspace.load(files)
    assert [file.origin.stem for file in op_set.files] == ["b", "c", "my ops/a"]
    assert list(op_set.ops) == ["f"]


def run_apart(workspace, *arguments, **variables):
    """Runs the command in a process of its own, with little memory and time."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-m", "opforge_codegen", *arguments, "--builtin", workspace.builtin]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    return subprocess.run(command, env=environment, preexec_fn=limit, capture_output=True)


def test_c_locale(workspace, tmp_path):
    workspace.write("größe.yaml", CLEAN)
    c_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        run_apart(workspace, "generate", "größe.yaml", "--name=s", "-o=c", **c_locale).stderr == b""
    )
    workspace.run("generate", "größe.yaml", "--name=s", "-o=utf8")
    c, utf8 = ((tmp_path / f"work/{name}/cpp/s/größe.cc").read_bytes() for name in ("c", "utf8"))
    assert c == utf8
    assert "大きさ".encode() in run_apart(workspace, "show", "A", "größe.yaml", **c_locale).stdout


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("    doc: An", "\tdoc: An", "9:1: a tab cannot indent YAML; use spaces"),
        ("      return", "\treturn", "15:1: a tab cannot indent YAML; use spaces"),
        ("a: {type: int", "a: {type: list[int]", "5:21: inside braces, a value with brackets"),
        ("rule: |", "rule: >", "13:11: '>' folds the lines of this code into one; write '|'"),
        ("rule: |", "rule:", "14:7: YAML folds the lines of this code into one; start it with"),
        ("A tensor.", "A tensor, any", "11:33: unknown key 'any' in input 'x'; inside braces a"),
        ("doc: An", "doc:\xa0An", "9:9: YAML needs an ordinary space here"),
        ("attrs:\n", "```yaml\nattrs:\n", "1:1: this line is the fence of a Markdown code block"),
        ("a: {type: int", "a: {type: ｉｎｔ", "5:17: unknown type 'ｉｎｔ'"),
        ("An op.", "Note: an op.", "9:14: a value that holds ': ' needs quotes or a '|' block"),
        ("An op.", "`f` is an op.", "9:10: a value that starts with '`' needs quotes"),
        ("An op.", "*Bold* op.", "9:10: text that starts with '*' needs quotes"),
        ("An op.", "[0, 1) holds it.", "9:10: text that starts with '[' needs quotes"),
        ("An op.", "[A link](f.md).", "9:10: text that starts with '[' needs quotes"),
        ("An op.", '"Same" pads.', "9:10: text that starts with '\"' needs quotes"),
        ("rule: |", "rule:\n      if a:\n        pass", "13:10: start this code with '|'"),
        ("rule: |", "rule:\n      b = a\n      if a:\n        pass", "13:10: start this code with"),
        ("An op.", "!include f.md", "9:10: the tag '!include' has no meaning here"),
        ("An op.", "An \x07op.", "9:13: YAML does not allow the control character U+0007"),
        ("An op.", "&a [*a]", "9:14: the alias *a is inside its own anchor"),
    ],
)
def test_the_message_names_the_cause(workspace, old, new, error):
    assert workspace.error(CLEAN.replace(old, new).encode()).startswith(f"s.yaml:{error}")


def test_another_encoding(workspace):
    assert workspace.error("attrs:\n  A: {doc: Größe.}".encode("latin-1")) == (
        "s.yaml:2:14: byte 0xF6 is not valid UTF-8; save the file as UTF-8 text"
    )


def test_the_caret_is_under_the_mistake_in_a_block(workspace):
    workspace.write("s.yaml", CLEAN.replace('a > 0, "a', '"大" == "大" and zz > 0, "a'))
    heading, line, caret = workspace.run("check", "s.yaml").err.splitlines()[:3]
    assert heading.startswith("s.yaml:14:29: error: ")
    assert len(caret) - 1 == line.index("zz") + 2  # Each of the two wide characters takes two.


def laughs():
    levels = (f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]" for i in range(30))
    return "a0: &a0 [x]\n" + "\n".join(levels)


def chain_of_structs():
    links = (
        f"  A{i}: {{doc: D., fields: {{a: {{type: A{i + 1}, doc: D.}}}}}}" for i in range(2000)
    )
    return "attrs:\n  A2000: {doc: D.}\n" + "\n".join(links)


def wide_structs():
    def fields(level):
        return ", ".join(f"{name}: {{type: A{level + 1}, doc: D.}}" for name in "abcdefghij")

    levels = (f"  A{i}: {{doc: D., fields: {{{fields(i)}}}}}" for i in range(15))
    return "attrs:\n  A15: {doc: D.}\n" + "\n".join(levels)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "ops: " + "[" * 1_000_000, "YAML may be nested 64 levels deep at most"),
        (laughs, "aliases expand this file by more than 4,000,000 characters"),
        (lambda: "#" * (17 << 20), "a file may hold 16 MiB at most"),
        (wide_structs, "a struct may have 4,096 fields at most"),
        (chain_of_structs, "structs may be nested 16 levels deep at most"),
        (lambda: CLEAN.replace("type: int", f"type: '{'list[' * 9999}'"), "nested 16 levels deep"),
        (lambda: CLEAN.replace("[n]", f"[{'n+' * 20000}n]"), "nested"),
        (lambda: CLEAN.replace("a=3", "a=" + "-" * 50000 + "3"), "nested"),
        (lambda: CLEAN.replace("default: 1", "default: " + "9" * 10**6), "must be an int"),
    ],
    ids=["depth", "aliases", "size", "fields", "structs", "type", "dim", "example", "number"],
)
def test_limits(workspace, make, message):
    workspace.write("s.yaml", make())
    result = run_apart(workspace, "check", "s.yaml")
    assert result.returncode == 1
    assert message in result.stderr.decode()
    assert b"Traceback" not in result.stderr


def test_damaged_schemas_are_refused_or_generated(workspace):
    """Any exception but SchemaError fails this."""
    rng = random.Random(1)
    pieces = [*"[]{}:,-&*!|>'\"#\n\t 0", "null", "<<", "---", "[]", "{}", "A", "f", "\\", "é"]
    refused = 0
    for _ in range(600):
        text = MERGED
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 3, 8]) :]
        try:
            emit.render(workspace.checked(text.encode()), emit.EMITTERS)
        except SchemaError as error:
            assert str(error).startswith("s.yaml:")
            refused += 1
    assert 300 < refused < 600
