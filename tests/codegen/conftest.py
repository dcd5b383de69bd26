import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from opforge_codegen import cli
from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.diagnostics import SchemaError

# Stands in for the built-in set, so that these tests do not depend on its ops.
BUILTIN = """
name: relay
functions: |
  def twice(size: Dim) -> Dim:
      return 2 * size
traits:
  TOpPattern: {type: enum, choices: [elemwise, opaque], doc: How it fuses.}
groups:
  Rounding:
    rounding: {type: enum, choices: [up, down], default: up, doc: Which way.}
attrs:
  AxisAttrs:
    doc: One axis.
    fields:
      axis: {type: int, default: 0, doc: The axis.}
ops:
  negative:
    doc: Negate.
    inputs: {data: {doc: Any tensor.}}
    rule: return Tensor(data.shape, data.dtype)
"""


@dataclass
class Result:
    status: int
    out: str
    err: str


class Workspace:
    """A current folder to write schemas into. Text is dedented and loses its first line break."""

    def __init__(self, builtin, capsys):
        self.builtin = builtin
        self._capsys = capsys

    def write(self, name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def checked(self, files):
        """`files` is the text of s.yaml, or a dict of the files of the folder `set`."""
        if isinstance(files, dict):
            for name, content in files.items():
                self.write(f"set/{name}", content)
        path = Path("set") if isinstance(files, dict) else self.write("s.yaml", files)
        return load_checked(SetPaths([path]), builtin=self.builtin)

    def load(self, files):
        return self.checked(files).model

    def errors(self, files):
        with pytest.raises(SchemaError) as raised:
            self.checked(files)
        return [f"{error.location}: {error.message}" for error in raised.value.diagnostics]

    def error(self, files):
        (only,) = self.errors(files)
        return only

    def run(self, *arguments):
        status = cli.main([*map(str, arguments), f"--builtin={self.builtin}"])
        return Result(status, *self._capsys.readouterr())


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys):
    (tmp_path / "builtin").mkdir()
    (tmp_path / "builtin/base.yaml").write_text(BUILTIN)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return Workspace(tmp_path / "builtin", capsys)
