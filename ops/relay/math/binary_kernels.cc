// The kernels of the elementwise ops with two operands.

#include "ops/kernels/math/binary_loops.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/relay/adapter.h"
#include "relay/math/arithmetic.decl.h"
#include "relay/math/bitwise.decl.h"
#include "relay/math/comparison.decl.h"
#include "relay/math/division.decl.h"

namespace opforge::relay::kernels {
namespace {

absl::Status Binary(BinaryOp op, const Tensor& lhs, const Tensor& rhs, Results& results) {
  const DType dtype = ComputeDType(lhs.dtype());
  Map({{lhs, dtype}, {rhs, dtype}}, BinaryLoop(op, dtype), results[0]);
  return absl::OkStatus();
}

}  // namespace

#define OPFORGE_BINARY_KERNEL(Name)                                           \
  absl::Status Name(const Tensor& lhs, const Tensor& rhs, Results& results) { \
    return Binary(BinaryOp::k##Name, lhs, rhs, results);                      \
  }

OPFORGE_BINARY_KERNEL(Add)
OPFORGE_BINARY_KERNEL(Subtract)
OPFORGE_BINARY_KERNEL(Multiply)
OPFORGE_BINARY_KERNEL(Maximum)
OPFORGE_BINARY_KERNEL(Minimum)
OPFORGE_BINARY_KERNEL(Divide)
OPFORGE_BINARY_KERNEL(FloorDivide)
OPFORGE_BINARY_KERNEL(TruncDivide)
OPFORGE_BINARY_KERNEL(FloorMod)
OPFORGE_BINARY_KERNEL(TruncMod)
OPFORGE_BINARY_KERNEL(Equal)
OPFORGE_BINARY_KERNEL(NotEqual)
OPFORGE_BINARY_KERNEL(Less)
OPFORGE_BINARY_KERNEL(LessEqual)
OPFORGE_BINARY_KERNEL(BitwiseAnd)
OPFORGE_BINARY_KERNEL(BitwiseOr)
OPFORGE_BINARY_KERNEL(BitwiseXor)
OPFORGE_BINARY_KERNEL(LeftShift)
OPFORGE_BINARY_KERNEL(RightShift)

absl::Status Greater(const Tensor& lhs, const Tensor& rhs, Results& results) {
  return Binary(BinaryOp::kLess, rhs, lhs, results);
}

absl::Status GreaterEqual(const Tensor& lhs, const Tensor& rhs, Results& results) {
  return Binary(BinaryOp::kLessEqual, rhs, lhs, results);
}

absl::Status Power(const Tensor& lhs, const Tensor& rhs, Results& results) {
  const bool squares = rhs.size() == 1 && ElementAs<double>(rhs) == 2;
  if (squares) return Binary(BinaryOp::kMultiply, lhs, lhs, results);
  return Binary(BinaryOp::kPower, lhs, rhs, results);
}

}  // namespace opforge::relay::kernels
