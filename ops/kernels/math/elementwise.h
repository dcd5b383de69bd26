// Elementwise arithmetic on whole tensors.
//
//   return MapBinary(BinaryOp::kAdd, lhs, rhs, results[0]);
//
// The operands broadcast to `result`, which overlaps none of them, and what is computed is
// converted to its dtype. None of these fails: they return a status so that a kernel can end with
// one.

#ifndef OPFORGE_OPS_KERNELS_MATH_ELEMENTWISE_H_
#define OPFORGE_OPS_KERNELS_MATH_ELEMENTWISE_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/binary_loops.h"
#include "ops/kernels/math/unary_loops.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/vector_math.h"

namespace opforge::kernels {

// The tests for NaN and infinity take any real dtype.
absl::Status MapUnary(UnaryOp op, const Tensor& data, const Tensor& result);

// Integers are computed in float64.
absl::Status MapMath(MathFunction function, const Tensor& data, const Tensor& result);

// `rhs` is converted to the dtype in which `lhs` is computed.
absl::Status MapBinary(BinaryOp op, const Tensor& lhs, const Tensor& rhs, const Tensor& result);

// The two dtypes may differ.
absl::Status MapPower(const Tensor& base, const Tensor& exponent, const Tensor& result);

// The bounds have the ComputeDType of `data`. `high` wins if it is the lower one.
absl::Status MapClip(const Tensor& data, const Element& low, const Element& high,
                     const Tensor& result);

absl::Status MapWhere(const Tensor& condition, const Tensor& x, const Tensor& y,
                      const Tensor& result);

absl::Status MapCast(const Tensor& data, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_ELEMENTWISE_H_
