// The loops of the elementwise ops with two operands of one dtype.

#ifndef OPFORGE_OPS_KERNELS_MATH_BINARY_LOOPS_H_
#define OPFORGE_OPS_KERNELS_MATH_BINARY_LOOPS_H_

#include <cstdint>

#include "opforge/core/dtype.h"
#include "ops/kernels/support/map.h"

namespace opforge::kernels {

enum class BinaryOp : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kPower,
  kMaximum,
  kMinimum,
  kDivide,
  kFloorDivide,
  kTruncDivide,
  kFloorMod,
  kTruncMod,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kBitwiseAnd,
  kBitwiseOr,
  kBitwiseXor,
  kLeftShift,
  kRightShift,
};

// `dtype` is one that the op's rule accepts, and not a narrow float.
MapLoop BinaryLoop(BinaryOp op, DType dtype);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_BINARY_LOOPS_H_
