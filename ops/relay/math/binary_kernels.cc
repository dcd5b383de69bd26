// The kernels of the elementwise ops with two operands.

#include "ops/kernels/math/elementwise.h"
#include "ops/relay/adapter.h"
#include "relay/math/arithmetic.decl.h"
#include "relay/math/bitwise.decl.h"
#include "relay/math/comparison.decl.h"
#include "relay/math/division.decl.h"

namespace opforge::relay::kernels {

#define OPFORGE_BINARY_KERNEL(Name)                                           \
  absl::Status Name(const Tensor& lhs, const Tensor& rhs, Results& results) { \
    return MapBinary(BinaryOp::k##Name, lhs, rhs, results[0]);                \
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
  return MapBinary(BinaryOp::kLess, rhs, lhs, results[0]);
}

absl::Status GreaterEqual(const Tensor& lhs, const Tensor& rhs, Results& results) {
  return MapBinary(BinaryOp::kLessEqual, rhs, lhs, results[0]);
}

absl::Status Power(const Tensor& lhs, const Tensor& rhs, Results& results) {
  return MapPower(lhs, rhs, results[0]);
}

}  // namespace opforge::relay::kernels
