// Evenly spaced numbers.

#ifndef OPFORGE_OPS_KERNELS_MATH_PROGRESSION_H_
#define OPFORGE_OPS_KERNELS_MATH_PROGRESSION_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Sets element i to `start + i * step`. Those two have one element each, in the dtype of `result`.
absl::Status FillProgression(const Tensor& start, const Tensor& step, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_PROGRESSION_H_
