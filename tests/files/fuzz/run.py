"""Builds the fuzzers and runs one.

    ./bazelw exec python tests/files/fuzz/run.py text -max_total_time=900

Arguments after the target go to libFuzzer; a file among them is run once instead of fuzzing. Only
the runtime and Relay's readers are compiled with Clang and instrumented. The op sets are Bazel's
ordinary build.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PREFIX = Path(sys.prefix)
INSTALLED = ROOT / "bazel-bin/ops/opforge.site/opforge"
ONNX_MESSAGES = ROOT / "bazel-bin/ops/onnx/files"
OP_SETS = {"relay": "ops", "onnx": "ops", "sample": "tests/files", "aged": "tests/files"}
CLANG = [
    *(PREFIX / "bin/clang++-21", f"--gcc-toolchain={PREFIX}", "-std=c++20", "-O1", "-g1", "-fPIC"),
    # Abseil is prebuilt with GCC. These keep its layout of hash tables and its names of templates.
    "-fclang-abi-compat=17",
    *("-DNDEBUG", "-DNDEBUG_SANITIZER", "-D_GLIBCXX_ASSERTIONS", "-isystem", PREFIX / "include"),
    *("-isystem", PREFIX / "include/eigen3"),
    *("-isystem", PREFIX / "include/onnxruntime/core/session"),
    *("-fsanitize=address,undefined", "-fno-sanitize=function,vptr", "-fno-sanitize-recover=all"),
]


def compile_source(source, work):
    """Returns the object file, which is made unless it is newer than all that it came from."""
    output = work / "objects" / source.relative_to(ROOT).with_suffix(".o")
    if output.exists():
        inputs = map(Path, output.with_suffix(".d").read_text().replace("\\\n", "").split()[1:])
        if all(path.exists() and path.stat().st_mtime < output.stat().st_mtime for path in inputs):
            return output
    print(f"compiling {source.relative_to(ROOT)}", flush=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    options = ["-fsanitize=fuzzer-no-link", "-MMD", "-I", ROOT, "-I", work / "include"]
    options += ["-I", INSTALLED / "include"]  # For the headers that are generated, or a set's.
    options += ["-isystem", ONNX_MESSAGES]
    subprocess.run([*CLANG, *options, "-c", source, "-o", output], check=True)
    return output


def build(work, jobs):
    # Bazel would leave in its cache the files that are no target's output, and some are used here.
    seeds = ["bazel", "run", "--remote_download_all", "//tests/files/fuzz:seeds", work / "seeds"]
    subprocess.run(seeds, cwd=ROOT, check=True)
    include = work / "include/opforge"
    include.parent.mkdir(exist_ok=True)
    include.unlink(missing_ok=True)
    include.symlink_to(ROOT / "runtime")
    # These readers register their formats before the copies in the sets' libraries can.
    sources = [Path(__file__).resolve().with_name("fuzzer.cc"), *ROOT.glob("runtime/**/*.cc")]
    sources += ROOT.glob("ops/relay/files/*.cc")
    # An op can be registered only once, so that file is left to the set's library.
    sources += (path for path in ROOT.glob("ops/onnx/files/*.cc") if path.stem != "foreign")
    with ThreadPoolExecutor(jobs) as pool:
        main, *runtime = pool.map(lambda source: compile_source(source, work), sources)
    runtime += [ONNX_MESSAGES / "_objs/wire_format/onnx-ml.upb_minitable.pic.o"]
    runtime += [PREFIX / "lib/libupb.a", PREFIX / "lib/libutf8_range.so"]

    libraries = [*PREFIX.glob("lib/libabsl_*.so"), *PREFIX.glob("lib/libsimd*.so")]
    link = [*CLANG, f"-Wl,-rpath-link,{PREFIX}/lib:{INSTALLED}/lib", "-Wl,--as-needed"]
    shared = work / "libopforge.so"
    subprocess.run(
        [*link, "-shared", "-Wl,-soname,libopforge.so", *runtime, *libraries, "-o", shared],
        check=True,
    )
    # The op sets ask for the runtime by name, and so get the one that is already loaded.
    op_sets = [work / f"lib{name}_ops.so" for name in OP_SETS]
    for copy, folder in zip(op_sets, OP_SETS.values(), strict=True):
        copy.unlink(missing_ok=True)
        copy.write_bytes((ROOT / "bazel-bin" / folder / copy.name).read_bytes())
    inputs = [main, shared, *libraries, "-Wl,--no-as-needed", *op_sets]
    subprocess.run([*link, "-fsanitize=fuzzer", *inputs, "-o", work / "fuzzer"], check=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache/opforge/fuzz")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers at once")
    parser.add_argument("--no-build", action="store_true", help="run the last build")
    parser.add_argument("target", choices=("text", "json", "relay_json", "params", "onnx"))
    parser.add_argument("rest", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    work = args.work.resolve()
    corpus = work / "corpus" / args.target
    corpus.mkdir(parents=True, exist_ok=True)
    if not args.no_build:
        build(work, args.jobs)
    options = [
        "-max_len=8192",
        "-timeout=20",
        "-print_funcs=0",
        # Caches hold dims by tagged pointers, so leaks can only be told at the exit.
        "-detect_leaks=0",
        f"-artifact_prefix={work}/{args.target}-",
    ]
    replays = any(not argument.startswith("-") for argument in args.rest)
    folders = [] if replays else [corpus, work / "seeds" / args.target]
    os.environ["LD_LIBRARY_PATH"] = f"{work}:{PREFIX}/lib:{INSTALLED}/lib"
    os.execv(work / "fuzzer", ["fuzzer", f"--target={args.target}", *options, *args.rest, *folders])


if __name__ == "__main__":
    main()
