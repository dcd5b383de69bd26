"""Runs the C++ compiler."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opforge_codegen.conventions import LINK_FLAGS
from opforge_codegen.diagnostics import UsageError

_COMPILERS = ("c++", "g++", "clang++")
_COMPILE_FLAGS = (
    "-std=c++20",
    "-O2",
    "-DNDEBUG",
    "-fPIC",
    "-fno-semantic-interposition",
    "-fvisibility-inlines-hidden",
)
_LINK_FLAGS = ("-shared", *LINK_FLAGS)
_MAKE_WORD = re.compile(r"(?:\\[ #]|\S)+")
_MAKE_ESCAPE = re.compile(r"\\([ #])|\$(\$)")


@dataclass(frozen=True)
class Toolchain:
    """A compiler, with the user's own options for it."""

    command: tuple[str, ...]
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]

    @classmethod
    def from_environment(cls) -> Toolchain:
        """Reads CXX, CXXFLAGS and LDFLAGS."""
        chosen = _words("CXX")
        program = next(filter(None, map(shutil.which, chosen[:1] or _COMPILERS)), None)
        if program is None and chosen:
            raise UsageError(f"CXX names '{chosen[0]}', which is not a program")
        if program is None:
            raise UsageError("no C++ compiler was found; install g++ 12 or clang, or set CXX")
        return cls((program, *chosen[1:]), _words("CXXFLAGS"), _words("LDFLAGS"))

    def compile(self, source: Path, output: Path, flags: Sequence[str]) -> list[Path]:
        """Returns the files that were read, other than system headers."""
        rule = output.with_suffix(".d")
        outputs = ["-MMD", "-MF", str(rule), "-MT", "object", "-o", str(output)]
        arguments = [*_COMPILE_FLAGS, *flags, *self.compile_flags, *outputs, "-c", str(source)]
        self._run(arguments, f"{source.name} did not compile")
        words = _MAKE_WORD.findall(os.fsdecode(rule.read_bytes()).replace("\\\n", " "))
        rule.unlink()
        return [Path(_MAKE_ESCAPE.sub(r"\1\2", word)).absolute() for word in words[1:]]

    def link(self, inputs: Sequence[Path], output: Path, flags: Sequence[str]) -> None:
        arguments = [*_LINK_FLAGS, f"-Wl,-soname,{output.name}", *flags, "-o", str(output)]
        self._run(
            [*self.compile_flags, *arguments, *map(str, inputs), *self.link_flags],
            f"{output.name} did not link; is the source file of each kernel and C++ rule given?",
        )

    def _run(self, arguments: Sequence[str], failure: str) -> None:
        # The output is collected so that the messages of parallel runs do not mix.
        result = subprocess.run(
            [*self.command, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        sys.stderr.write(result.stdout.decode(errors="replace"))
        if result.returncode:
            raise UsageError(failure)


def _words(variable: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(os.environ.get(variable, "")))
    except ValueError as error:
        raise UsageError(f"cannot split {variable} into words: {error}") from None
