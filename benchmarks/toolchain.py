"""The generator, the compiler and the build: what it costs to define ops."""

from __future__ import annotations

import re
import tempfile
import time
from pathlib import Path

from harness import ROOT, Row, best, once, opforge, print_rows, run, size
from synthetic import write_dialect, write_schemas

_LLVM = Path("/usr/lib/llvm-19")
_OPS = 100


def _compile(sources: list[Path], *includes: str | Path) -> tuple[float, int]:
    """The time for one file after another, and the bytes of code and data in their objects."""
    flags = ["-std=c++20", "-O2", "-DNDEBUG", "-fPIC", *(f"-I{folder}" for folder in includes)]
    elapsed = once(lambda: [run("g++", *flags, "-c", s, "-o", f"{s}.o") for s in sources])
    total = run("size", "--totals", *(f"{source}.o" for source in sources)).splitlines()[-1]
    return elapsed, int(total.split()[3])


def _compile_ours(work: Path, files: int) -> tuple[float, int]:
    schemas = write_schemas(work / "schemas", _OPS, files)
    opforge("generate", schemas, "--name", "bench", "--emit", "cpp", "-o", work)
    sources = sorted(work.glob("cpp/bench/part*.cc"))
    return _compile(sources, work / "cpp", opforge("path", "include").strip())


def _compile_mlir(work: Path) -> tuple[float, int]:
    write_dialect(work, _OPS)
    for part in ("op-decls", "op-defs"):
        tool, output = _LLVM / "bin/mlir-tblgen", work / f"{part}.inc"
        run(tool, f"-gen-{part}", f"-I{_LLVM}/include", work / "ops.td", "-o", output)
    return _compile([work / "ops.cc"], _LLVM / "include")


def compile_main() -> None:
    """Generated C++ beside MLIR's, which is too slow to be compiled as shards too."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        one, twenty = _compile_ours(work / "one", 1), _compile_ours(work / "twenty", 20)
        has_mlir = (_LLVM / "bin/mlir-tblgen").exists() and (_LLVM / "include/mlir").exists()
        mlir = _compile_mlir(work / "mlir") if has_mlir else None
    times, sizes = ({"MLIR ODS": mlir[0]}, {"MLIR ODS": float(mlir[1])}) if mlir else ({}, {})
    print_rows(
        [
            Row(f"compile {_OPS} ops from one file", one[0], times, {"MLIR ODS": 10}),
            Row("their object code", one[1], sizes, {"MLIR ODS": 10}, unit=size),
            Row("compile them as 20 shards, one after another", twenty[0]),
            Row("their object code", twenty[1], unit=size),
        ]
    )


def _generate(schemas: Path, name: str, work: Path) -> None:
    """Into a new folder, so that every file is written."""
    opforge("generate", schemas, "--name", name, "-o", tempfile.mkdtemp(dir=work))


def _scaling_rows(ops: int, work: Path) -> list[Row]:
    schemas = write_schemas(work / f"schemas{ops}", ops, ops // 5)
    return [
        Row(f"check {ops} made-up ops", once(lambda: opforge("check", schemas, "--name", "bench"))),
        Row(f"generate {ops} made-up ops", once(lambda: _generate(schemas, "bench", work))),
    ]


def generator_main() -> None:
    """The `opforge` command, on the built-in set and on a user's."""
    schema, accel = ROOT / "schema/relay", ROOT / "examples/accel"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        build = ("build", accel, accel / "kernels.cc", "--name", "accel", "-o", work / "out")
        rows = [
            Row("check schema/relay", best(lambda: opforge("check", schema), 2), limit=1),
            Row(
                "generate schema/relay", best(lambda: _generate(schema, "relay", work), 3), limit=2
            ),
            *_scaling_rows(300, work),
            *_scaling_rows(3000, work),
            Row(
                "compat, schema/relay with itself", once(lambda: opforge("compat", schema, schema))
            ),
            Row("show nn.conv2d", best(lambda: opforge("show", "nn.conv2d"))),
            Row("build examples/accel", once(lambda: opforge(*build)), limit=10),
            Row("build it again, unchanged", best(lambda: opforge(*build)), limit=1),
            Row("test it", once(lambda: opforge("test", *build[1:]))),
            Row("test schema/relay", once(lambda: opforge("test", schema, "--no-build"))),
        ]
    print_rows(rows)


def rebuild_main() -> None:
    """Edits one field of a schema in this checkout, builds, and puts the file back."""
    build = ("sh", "-c", 'cd "$0" && ./bazelw build //ops/...', ROOT)
    field_doc = re.compile(
        r"^  GatherNDAttrs:.*?batch_dims:.*?doc: (?:[|>]-?\s+|[\"'])?", re.M | re.S
    )
    path = next(
        path for path in ROOT.glob("schema/relay/**/*.yaml") if field_doc.search(path.read_text())
    )
    original = path.read_text()
    run(*build)
    try:
        # A text that no cache has seen. It reaches both the header and the source of the shard.
        path.write_text(field_doc.sub(rf"\g<0>Edit {time.time_ns()}. ", original, count=1))
        start = time.perf_counter()
        run(*build)
        elapsed = time.perf_counter() - start
    finally:
        path.write_text(original)
    run(*build)
    print_rows([Row("change one field, then build //ops/...", elapsed, limit=10)])
