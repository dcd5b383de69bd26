// Reductions over any set of axes, in any dtype.
//
//   OPFORGE_RETURN_IF_ERROR(Reduce(Reduction::kMean, data, AxisBit(2) | AxisBit(3), results[0]));
//
// Results do not depend on the number of threads.

#ifndef OPFORGE_OPS_KERNELS_MATH_REDUCE_H_
#define OPFORGE_OPS_KERNELS_MATH_REDUCE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/reduction.h"

namespace opforge::kernels {

// A set of axes, one bit each.
using AxisSet = uint64_t;
constexpr AxisSet AxisBit(int64_t axis) { return AxisSet{1} << axis; }

// Fills `result` in row-major order of the axes that are kept. Only its size matters, so it may
// keep the reduced axes or not. It is converted if its dtype is not that of `data`.
absl::Status Reduce(Reduction reduction, const Tensor& data, AxisSet axes, const Tensor& result);

// Like Reduce with kSum, but divides each sum before it is rounded. `data` holds floats.
absl::Status SumAndDivide(const Tensor& data, AxisSet axes, int64_t divisor, const Tensor& result);

// Sums the squared distances of `data` from `centre`, which broadcasts to it, and divides each sum.
// All three have one dtype. Integers are computed in double.
absl::Status MeasureSpread(const Tensor& data, const Tensor& centre, AxisSet axes, int64_t divisor,
                           const Tensor& result);

// Like Reduce with kMax or kMin, but gives the positions of the extremes, counted over the reduced
// axes in row-major order. `result` is int32, and the reduced axes are not empty.
absl::Status FindExtremes(Reduction reduction, const Tensor& data, AxisSet axes, bool last_of_ties,
                          const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_REDUCE_H_
