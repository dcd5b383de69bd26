// The vector loops of reduce.cc. Each runs on the calling thread.

#ifndef OPFORGE_OPS_KERNELS_MATH_REDUCE_LOOPS_H_
#define OPFORGE_OPS_KERNELS_MATH_REDUCE_LOOPS_H_

#include <cstdint>

#include "opforge/core/dtype.h"
#include "ops/kernels/math/reduction.h"

namespace opforge::kernels {

// The most columns that a ReduceBlock may have.
inline constexpr int64_t kMaxReduceWidth = 4096;

// Elements in[o * length * stride + i * stride + column], reduced over i < length into
// out[o * stride + column], for each o < outer and column < width.
struct ReduceBlock {
  const void* in = nullptr;
  void* out = nullptr;
  int64_t outer = 0;
  int64_t length = 0;
  int64_t stride = 0;
  int64_t width = 0;
  // What a sum of floats is divided by before it is rounded.
  double divisor = 1;
  bool last_of_ties = false;
};

using ReduceLoop = void (*)(const ReduceBlock& block);

// `dtype` is not a narrow float, and `reduction` is not kMean.
ReduceLoop ChooseReduceLoop(Reduction reduction, DType dtype);

// The loop writes int32 positions. `reduction` is kMax or kMin.
ReduceLoop ChoosePositionLoop(Reduction reduction, DType dtype);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_REDUCE_LOOPS_H_
