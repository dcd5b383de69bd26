"""Runs the code blocks of one page of the manual, in order, in the current folder.

Usage: run_page.py PAGE

| block | what happens |
| --- | --- |
| any with `title="FILE"` | It is written to that file. |
| `python` | It is run. The blocks of a page share their variables. |
| `pycon` | Likewise, as a doctest. |
| `console` | Each `$ command` is run, and must print what follows it, if anything does. |
| `cpp` with `int main` | It is compiled and run. |
| other `cpp` | A page's are joined in a function that returns absl::Status, which is run. |

In expected output, `...` stands for any text. Other languages, such as `sh` and `py`, are not run.
"""

import doctest
import importlib
import os
import re
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from opforge_codegen.installed import opforge_folder

FENCE = re.compile(r"^( *)(`{3,})([^\s`]*)([^\n`]*)\n(.*?)^\1\2 *$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

FRAGMENTS = """
#include <cassert>
#include <iostream>
#include "absl/status/status.h"
{includes}
absl::Status Page() {{
{body}
  return absl::OkStatus();
}}
int main() {{
  const absl::Status status = Page();
  std::cerr << status;
  return status.ok() ? 0 : 1;
}}
"""


@dataclass
class Block:
    language: str
    title: str | None
    text: str
    line: int


def read_blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in FENCE.finditer(text):
        title = re.search(r'title="([^"]+)"', match[4])
        line = text.count("\n", 0, match.start(5)) + 1
        yield Block(match[3], title and title[1], textwrap.dedent(match[5]), line)


def run_console(text, place):
    opforge = f'opforge() {{ {shlex.quote(sys.executable)} -m opforge_codegen "$@"; }}\n'
    for command, expected in COMMAND.findall(text):
        result = subprocess.run(
            ["bash", "-c", opforge + command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        may_fail = re.search(r"error|[1-9]\d* failed", expected)
        matches = doctest.OutputChecker().check_output(expected, result.stdout, OPTIONS)
        if (result.returncode and not may_fail) or (expected.strip() and not matches):
            sys.exit(f"{place}: `{command}` exited with {result.returncode}:\n{result.stdout}")
    importlib.invalidate_caches()


def run_cpp(source, place):
    Path("page.cc").write_text(source, encoding="utf-8")
    root = opforge_folder()
    libraries = [root / "lib/librelay_ops.so", root / "lib/libopforge.so"]
    libraries += Path("out").absolute().glob("*/lib*_ops.so")
    command = ["c++", "-std=c++20", "page.cc", "-o", "page", "-Wl,--no-as-needed"]
    for library in libraries:
        command += [library, f"-Wl,-rpath,{library.parent}", f"-I{library.parent}/include"]
    command += [f"-I{root}/include", f"-L{root}/lib", root / "lib/dependencies.ld"]
    if subprocess.run(command).returncode or subprocess.run(["./page"]).returncode:
        sys.exit(f"{place}: the C++ failed")


def run_page(page):
    variables = {"__name__": "__main__"}
    fragments = []
    for block in read_blocks(page):
        place = f"{page}:{block.line}"
        numbered = f'#line {block.line} "{page}"\n{block.text}'
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            exec(compile("\n" * (block.line - 1) + block.text, page, "exec"), variables)
        elif block.language == "pycon":
            test = doctest.DocTestParser().get_doctest(block.text, {}, place, page, block.line - 1)
            test.globs = variables
            if doctest.DocTestRunner(optionflags=OPTIONS).run(test, clear_globs=False).failed:
                sys.exit(f"{place}: the session printed something else")
        elif block.language == "console":
            run_console(block.text, place)
        elif block.language == "cpp" and "int main" in block.text:
            run_cpp(numbered, place)
        elif block.language == "cpp":
            fragments.append(numbered)
    if fragments:
        text = "".join(fragments)
        includes = "\n".join(INCLUDE.findall(text))
        run_cpp(FRAGMENTS.format(includes=includes, body=INCLUDE.sub("", text)), page)


if __name__ == "__main__":
    sys.path[:0] = [os.getcwd(), os.path.abspath("out")]
    run_page(Path(sys.argv[1]))
