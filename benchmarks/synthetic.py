"""The same made-up ops, with three attrs each, for opforge and for MLIR's ODS."""

from __future__ import annotations

from pathlib import Path


def write_schemas(folder: Path, ops: int, files: int) -> Path:
    """Each op has a rule of its own that reads all three fields."""
    folder.mkdir(parents=True)
    for file in range(files):
        numbers = range(file, ops, files)
        structs = "".join(
            f"""
  Op{i}Attrs:
    doc: Options of op {i}.
    fields:
      axis: {{type: int, default: 0, doc: The axis to widen.}}
      pads: {{type: "list[int]", length: 2, min: 0, doc: What to add before and after.}}
      scale: {{type: float, default: 1.0, doc: A factor.}}"""
            for i in numbers
        )
        entries = "".join(
            f"""
  bench.op{i}:
    doc: Op {i}.
    attrs: Op{i}Attrs
    inputs:
      data: {{dtype: float, doc: The input.}}
    rule: |
      assert scale > 0, "scale must be positive"
      shape = data.shape
      shape[wrap_axis(axis, data.ndim)] += pads[0] + pads[1] + {i}
      return Tensor(shape, data.dtype)"""
            for i in numbers
        )
        (folder / f"part{file}.yaml").write_text(f"attrs:{structs}\nops:{entries}\n")
    return folder


def write_dialect(folder: Path, ops: int) -> None:
    """Writes ops.td and ops.cc. ODS has no rules, so these ops infer no types."""
    folder.mkdir(parents=True)
    definitions = "".join(
        f"""
def Bench_Op{i}Op : Op<Bench_Dialect, "op{i}"> {{
  let summary = "Op {i}.";
  let arguments = (ins TensorOf<[AnyFloat]>:$data, DefaultValuedAttr<I64Attr, "0">:$axis,
                       DenseI64ArrayAttr:$pads, DefaultValuedAttr<F64Attr, "1.0">:$scale);
  let results = (outs AnyTensor:$result);
}}"""
        for i in range(ops)
    )
    (folder / "ops.td").write_text(
        'include "mlir/IR/OpBase.td"\n'
        'def Bench_Dialect : Dialect { let name = "bench"; let cppNamespace = "::bench"; }'
        f"{definitions}\n"
    )
    (folder / "ops.cc").write_text("""
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#define GET_OP_CLASSES
#include "op-decls.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"
""")
