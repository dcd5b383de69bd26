// The kernels of the elementwise ops with one operand.

#include <cstdint>

#include "ops/kernels/math/unary_loops.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/vector_math.h"
#include "ops/relay/adapter.h"
#include "relay/math/bitwise.decl.h"
#include "relay/math/cast.decl.h"
#include "relay/math/classification.decl.h"
#include "relay/math/exponential.decl.h"
#include "relay/math/hyperbolic.decl.h"
#include "relay/math/rounding.decl.h"
#include "relay/math/sign.decl.h"
#include "relay/math/special.decl.h"
#include "relay/math/trigonometric.decl.h"

namespace opforge::relay::kernels {
namespace {

bool IsFloat(const Tensor& data) { return KindOf(data.dtype()) == DTypeKind::kFloat; }

absl::Status UnaryAs(DType dtype, UnaryOp op, const Tensor& data, Results& results) {
  Map({{data, dtype}}, UnaryLoop(op, dtype), results[0]);
  return absl::OkStatus();
}

absl::Status Unary(UnaryOp op, const Tensor& data, Results& results) {
  return UnaryAs(ComputeDType(data.dtype()), op, data, results);
}

absl::Status Rounding(UnaryOp op, const Tensor& data, Results& results) {
  return IsFloat(data) ? Unary(op, data, results) : results.Share(0, data);
}

// Every integer is finite as a float32 too.
absl::Status Classification(UnaryOp op, const Tensor& data, Results& results) {
  return UnaryAs(IsFloat(data) ? ComputeDType(data.dtype()) : DType::kFloat32, op, data, results);
}

template <typename T>
void MathLoop(const void* const* inputs, void* output, int64_t count, const void* function) {
  ApplyMath(*static_cast<const MathFunction*>(function), static_cast<const T*>(inputs[0]),
            static_cast<T*>(output), count);
}

absl::Status Math(MathFunction function, const Tensor& data, Results& results) {
  const DType dtype = ComputeDType(data.dtype());
  const MapFunction loop = DispatchFloat(dtype, []<typename T>() { return &MathLoop<T>; });
  Map({{data, dtype}}, {.run = loop, .output = dtype, .context = &function, .cost = 4}, results[0]);
  return absl::OkStatus();
}

void CastLoop(const void* const* inputs, void* output, int64_t count, const void* context) {
  const auto* dtypes = static_cast<const DType*>(context);
  Convert(inputs[0], dtypes[0], output, dtypes[1], count);
}

absl::Status CastToResult(const Tensor& data, Results& results) {
  if (data.dtype() == results[0].dtype()) return results.Share(0, data);
  const DType dtypes[] = {data.dtype(), results[0].dtype()};
  Map({{data, dtypes[0]}}, {CastLoop, dtypes[1], dtypes}, results[0]);
  return absl::OkStatus();
}

}  // namespace

#define OPFORGE_UNARY_KERNEL(Name, Run, Enum)               \
  absl::Status Name(const Tensor& data, Results& results) { \
    return Run(Enum::k##Name, data, results);               \
  }

OPFORGE_UNARY_KERNEL(Abs, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(Negative, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(Sign, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(BitwiseNot, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(Sqrt, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(Rsqrt, Unary, UnaryOp)

OPFORGE_UNARY_KERNEL(Floor, Rounding, UnaryOp)
OPFORGE_UNARY_KERNEL(Ceil, Rounding, UnaryOp)
OPFORGE_UNARY_KERNEL(Trunc, Rounding, UnaryOp)
OPFORGE_UNARY_KERNEL(Round, Rounding, UnaryOp)

OPFORGE_UNARY_KERNEL(IsNan, Classification, UnaryOp)
OPFORGE_UNARY_KERNEL(IsInf, Classification, UnaryOp)
OPFORGE_UNARY_KERNEL(IsFinite, Classification, UnaryOp)

OPFORGE_UNARY_KERNEL(Exp, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Log, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Log2, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Log10, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Sigmoid, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Erf, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Sin, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Cos, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Tan, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Asin, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Acos, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Atan, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Sinh, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Cosh, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Tanh, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Asinh, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Acosh, Math, MathFunction)
OPFORGE_UNARY_KERNEL(Atanh, Math, MathFunction)

absl::Status Cast(const Tensor& data, const CastAttrs& /*attrs*/, Results& results) {
  return CastToResult(data, results);
}

absl::Status CastLike(const Tensor& data, const Tensor& /*dtype_like*/, Results& results) {
  return CastToResult(data, results);
}

}  // namespace opforge::relay::kernels
