// The loops of the elementwise ops with one operand, and of clip and where.

#ifndef OPFORGE_OPS_KERNELS_MATH_UNARY_LOOPS_H_
#define OPFORGE_OPS_KERNELS_MATH_UNARY_LOOPS_H_

#include <cstdint>

#include "opforge/core/dtype.h"
#include "ops/kernels/support/map.h"

namespace opforge::kernels {

enum class UnaryOp : uint8_t {
  kAbs,
  kNegative,
  kSign,
  kBitwiseNot,
  // Its context is two elements: the lower bound and the upper.
  kClip,
  // Its inputs are a bool and two choices, of any dtype.
  kWhere,
  // The rest take floats only.
  kFloor,
  kCeil,
  kTrunc,
  // A half goes away from zero.
  kRound,
  kRoundEven,
  kSqrt,
  kRsqrt,
  // For float32 alone, whose cube is computed in double.
  kCube,
  kIsNan,
  kIsInf,
  kIsFinite,
};

// `dtype` is one that the op's rule accepts. Only kAbs, kNegative and kWhere take a narrow float.
MapLoop UnaryLoop(UnaryOp op, DType dtype);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_UNARY_LOOPS_H_
