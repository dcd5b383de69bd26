"""Follows the README: adds its op to schema/, builds and runs it, and then edits it.

Usage, in the build environment: edit.py
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

_LOG_ENTRY = re.compile(r"^\{$.*?^\}", re.DOTALL | re.MULTILINE)


def _build() -> set[str]:
    """Builds //ops/..., and returns the files that were compiled, by the compiler or a cache."""
    with tempfile.NamedTemporaryFile(suffix=".json") as log:
        command = ["./bazelw", "build", "//ops/...", f"--execution_log_json_file={log.name}"]
        subprocess.run(command, check=True)
        text = Path(log.name).read_text(encoding="utf-8").replace("}{", "}\n{")
    commands = [json.loads(entry)["commandArgs"] for entry in _LOG_ENTRY.findall(text)]
    return {
        Path(word).name
        for words in commands
        if "-c" in words
        for word in words
        if word.endswith(".cc")
    }


def main() -> None:
    readme = Path("README.md").read_text(encoding="utf-8")
    block = re.search(r'^```yaml title=".*?"\n(.*?)^```', readme, re.DOTALL | re.MULTILINE)
    assert block, "the README shows no schema"
    op = re.search(r"^ops:\n +([\w.]+):", block[1], re.MULTILINE)
    assert op, "the README's schema has no op"

    schema = Path("schema/relay/readme_example.yaml")
    with schema.open("x", encoding="utf-8") as file:
        file.write(block[1])
    try:
        _build()
        test = ["./bazelw", "test", "//ops:relay.examples", f"--test_arg=--op={op[1]}"]
        subprocess.run(test, check=True)

        schema.write_text(block[1].replace(op[0], f"{op[0]}\n    former_names: [old]"), "utf-8")
        compiled = _build()
        assert compiled == {"readme_example.cc"}, f"editing compiled {compiled}"
    finally:
        schema.unlink()


if __name__ == "__main__":
    main()
