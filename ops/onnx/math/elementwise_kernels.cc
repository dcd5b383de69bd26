// The kernels of the ops that compute each element from those at the same position.

#include <limits>
#include <span>
#include <utility>

#include "onnx/math/activation.decl.h"
#include "onnx/math/arithmetic.decl.h"
#include "onnx/math/logic.decl.h"
#include "onnx/math/selection.decl.h"
#include "onnx/math/trigonometric.decl.h"
#include "onnx/math/unary.decl.h"
#include "ops/kernels/math/elementwise.h"
#include "ops/kernels/nn/activations.h"
#include "ops/kernels/nn/channels.h"
#include "ops/kernels/nn/staging.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

absl::Status Fold(BinaryOp op, std::span<const Tensor> operands, Results& results) {
  if (operands.size() == 1) return results.Share(0, operands[0]);
  Tensor total = operands[0];
  for (const Tensor& operand : operands.subspan(1, operands.size() - 2)) {
    OPFORGE_ASSIGN_OR_RETURN(Tensor next, Tensor::Allocate(results[0].type()));
    OPFORGE_RETURN_IF_ERROR(MapBinary(op, total, operand, next));
    total = std::move(next);
  }
  return MapBinary(op, total, operands.back(), results[0]);
}

}  // namespace

#define OPFORGE_ONE_OPERAND(Name, Run, op) \
  absl::Status Name(const Tensor& x, Results& results) { return Run(op, x, results[0]); }

OPFORGE_ONE_OPERAND(Abs, MapUnary, UnaryOp::kAbs)
OPFORGE_ONE_OPERAND(Neg, MapUnary, UnaryOp::kNegative)
OPFORGE_ONE_OPERAND(Sign, MapUnary, UnaryOp::kSign)
OPFORGE_ONE_OPERAND(Not, MapUnary, UnaryOp::kBitwiseNot)
OPFORGE_ONE_OPERAND(Floor, MapUnary, UnaryOp::kFloor)
OPFORGE_ONE_OPERAND(Ceil, MapUnary, UnaryOp::kCeil)
OPFORGE_ONE_OPERAND(Round, MapUnary, UnaryOp::kRoundEven)
OPFORGE_ONE_OPERAND(Sqrt, MapUnary, UnaryOp::kSqrt)
OPFORGE_ONE_OPERAND(IsNan, MapUnary, UnaryOp::kIsNan)

#define OPFORGE_FUNCTION(Name) OPFORGE_ONE_OPERAND(Name, MapMath, MathFunction::k##Name)

OPFORGE_FUNCTION(Exp)
OPFORGE_FUNCTION(Expm1)
OPFORGE_FUNCTION(Log)
OPFORGE_FUNCTION(Log1p)
OPFORGE_FUNCTION(Sigmoid)
OPFORGE_FUNCTION(Erf)
OPFORGE_FUNCTION(Sin)
OPFORGE_FUNCTION(Cos)
OPFORGE_FUNCTION(Tan)
OPFORGE_FUNCTION(Asin)
OPFORGE_FUNCTION(Acos)
OPFORGE_FUNCTION(Atan)
OPFORGE_FUNCTION(Sinh)
OPFORGE_FUNCTION(Cosh)
OPFORGE_FUNCTION(Tanh)
OPFORGE_FUNCTION(Asinh)
OPFORGE_FUNCTION(Acosh)
OPFORGE_FUNCTION(Atanh)

#define OPFORGE_TWO_OPERANDS(Name, op, lhs, rhs)                          \
  absl::Status Name(const Tensor& a, const Tensor& b, Results& results) { \
    return MapBinary(BinaryOp::op, lhs, rhs, results[0]);                 \
  }

OPFORGE_TWO_OPERANDS(Add, kAdd, a, b)
OPFORGE_TWO_OPERANDS(Sub, kSubtract, a, b)
OPFORGE_TWO_OPERANDS(Mul, kMultiply, a, b)
OPFORGE_TWO_OPERANDS(Div, kDivide, a, b)
OPFORGE_TWO_OPERANDS(Equal, kEqual, a, b)
OPFORGE_TWO_OPERANDS(Less, kLess, a, b)
OPFORGE_TWO_OPERANDS(LessOrEqual, kLessEqual, a, b)
OPFORGE_TWO_OPERANDS(Greater, kLess, b, a)
OPFORGE_TWO_OPERANDS(GreaterOrEqual, kLessEqual, b, a)
OPFORGE_TWO_OPERANDS(And, kBitwiseAnd, a, b)
OPFORGE_TWO_OPERANDS(Or, kBitwiseOr, a, b)
OPFORGE_TWO_OPERANDS(Xor, kBitwiseXor, a, b)

absl::Status Mod(const Tensor& a, const Tensor& b, const ModAttrs& attrs, Results& results) {
  return MapBinary(attrs.fmod ? BinaryOp::kTruncMod : BinaryOp::kFloorMod, a, b, results[0]);
}

absl::Status Pow(const Tensor& x, const Tensor& y, Results& results) {
  return MapPower(x, y, results[0]);
}

absl::Status BitShift(const Tensor& x, const Tensor& y, const BitShiftAttrs& attrs,
                      Results& results) {
  const bool left = attrs.direction == BitShiftAttrs::Direction::kLEFT;
  return MapBinary(left ? BinaryOp::kLeftShift : BinaryOp::kRightShift, x, y, results[0]);
}

absl::Status Max(std::span<const Tensor> data_0, Results& results) {
  return Fold(BinaryOp::kMaximum, data_0, results);
}

absl::Status Min(std::span<const Tensor> data_0, Results& results) {
  return Fold(BinaryOp::kMinimum, data_0, results);
}

absl::Status Reciprocal(const Tensor& x, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor one, ScalarOf(1, x.dtype()));
  return MapBinary(BinaryOp::kDivide, one, x, results[0]);
}

absl::Status IsInf(const Tensor& x, const IsInfAttrs& attrs, Results& results) {
  if (attrs.detect_negative == attrs.detect_positive) {
    return attrs.detect_positive ? MapUnary(UnaryOp::kIsInf, x, results[0])
                                 : FillWithZeros(results[0]);
  }
  OPFORGE_ASSIGN_OR_RETURN(
      const Tensor wanted,
      ScalarOf(attrs.detect_positive ? kInfinity : -kInfinity,
               x.dtype() == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32));
  return MapBinary(BinaryOp::kEqual, wanted, x, results[0]);
}

absl::Status Relu(const Tensor& x, Results& results) { return Rectify(x, results[0]); }

absl::Status LeakyRelu(const Tensor& x, const LeakyReluAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor slope, ScalarOf(attrs.alpha, DType::kFloat64));
  return RectifyLeakily(x, slope, /*axis=*/0, results[0]);
}

absl::Status Elu(const Tensor& x, const EluAttrs& attrs, Results& results) {
  return Activate({Curve::kElu, attrs.alpha, 1}, x, results[0]);
}

absl::Status Selu(const Tensor& x, const SeluAttrs& attrs, Results& results) {
  return Activate({Curve::kElu, attrs.alpha, attrs.gamma}, x, results[0]);
}

absl::Status HardSigmoid(const Tensor& x, const HardSigmoidAttrs& attrs, Results& results) {
  return Activate({Curve::kHardSigmoid, attrs.alpha, attrs.beta}, x, results[0]);
}

absl::Status HardSwish(const Tensor& x, Results& results) {
  return Activate({Curve::kHardSwish, 1.0 / 6, 0.5}, x, results[0]);
}

absl::Status Gelu(const Tensor& x, const GeluAttrs& attrs, Results& results) {
  const bool by_tanh = attrs.approximate == GeluAttrs::Approximate::kTanh;
  return Activate({by_tanh ? Curve::kGeluByTanh : Curve::kGelu}, x, results[0]);
}

absl::Status Softsign(const Tensor& input, Results& results) {
  return Activate({Curve::kSoftsign}, input, results[0]);
}

absl::Status Shrink(const Tensor& input, const ShrinkAttrs& attrs, Results& results) {
  return Activate({Curve::kShrink, attrs.lambd, attrs.bias}, input, results[0]);
}

absl::Status Where(const Tensor& condition, const Tensor& x, const Tensor& y, Results& results) {
  return MapWhere(condition, x, y, results[0]);
}

absl::Status Clip(const Tensor& input, const Tensor* min, const Tensor* max, Results& results) {
  const DType dtype = ComputeDType(input.dtype());
  const auto bound = [&](const Tensor* given, double none) {
    return given != nullptr ? Element(*given, dtype) : Element(&none, DType::kFloat64, dtype);
  };
  return MapClip(input, bound(min, -kInfinity), bound(max, kInfinity), results[0]);
}

}  // namespace opforge::onnx::kernels
