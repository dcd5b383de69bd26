"""Runs clang-tidy on each C++ source that Bazel compiles, or on those that are named.

Usage, in the build environment, at the top of a workspace that is built: tidy.py [FILE...]
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
_VALUE_FLAGS = ("-iquote", "-isystem", "-I", "-D")


def _bazel(*arguments: str) -> str:
    return subprocess.check_output(
        [_ROOT / "bazelw", *arguments], text=True, stderr=subprocess.DEVNULL
    )


def _compile_flags() -> dict[str, list[str]]:
    """The include paths and definitions of each source in the repository."""
    query = _bazel("aquery", "--output=jsonproto", "mnemonic(CppCompile, //...)")
    flags = {}
    for action in json.loads(query)["actions"]:
        words = action["arguments"]
        source = words[words.index("-c") + 1]
        if not source.startswith(("bazel-out/", "external/")):
            flags[source] = [
                word
                for previous, word in pairwise(words)
                if word.startswith(_VALUE_FLAGS) or previous in _VALUE_FLAGS
            ]
    return flags


def main(files: list[str]) -> int:
    flags = _compile_flags()
    if unknown := sorted(set(files) - set(flags)):
        sys.exit(f"Bazel does not compile {', '.join(unknown)}")
    root = _bazel("info", "execution_root").strip()
    # Clang must read the standard library that the build uses, not the system's.
    target = "x86_64-conda-linux-gnu"
    common = ["-std=c++20", f"--target={target}", f"--gcc-toolchain={sys.prefix}"]
    common.append(f"--sysroot={sys.prefix}/{target}/sysroot")
    tidy = subprocess.check_output(
        [_ROOT / "bazelw", "exec", "which", "clang-tidy"],
        env=os.environ | {"OPFORGE_ENVIRONMENT": str(_ROOT / ".ci/tidy.yml")},
        text=True,
    )
    command = [tidy.strip(), "--quiet", f"--config-file={_ROOT}/.clang-tidy"]

    def check(source: str) -> bool:
        arguments = [*command, source, "--", *common, *flags[source]]
        result = subprocess.run(arguments, cwd=root, capture_output=True, text=True)
        if result.returncode:
            print(result.stdout + result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, files or sorted(flags)))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
