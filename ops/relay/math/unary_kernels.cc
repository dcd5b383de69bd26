// The kernels of the elementwise ops with one operand.

#include "ops/kernels/math/elementwise.h"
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

absl::Status Unary(UnaryOp op, const Tensor& data, Results& results) {
  return MapUnary(op, data, results[0]);
}

absl::Status Rounding(UnaryOp op, const Tensor& data, Results& results) {
  const bool is_whole = KindOf(data.dtype()) != DTypeKind::kFloat;
  return is_whole ? results.Share(0, data) : Unary(op, data, results);
}

absl::Status Math(MathFunction function, const Tensor& data, Results& results) {
  return MapMath(function, data, results[0]);
}

absl::Status CastToResult(const Tensor& data, Results& results) {
  return data.dtype() == results[0].dtype() ? results.Share(0, data) : MapCast(data, results[0]);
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

OPFORGE_UNARY_KERNEL(IsNan, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(IsInf, Unary, UnaryOp)
OPFORGE_UNARY_KERNEL(IsFinite, Unary, UnaryOp)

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
