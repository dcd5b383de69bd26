// Copies in which each axis of the result picks its elements from the same axis of the data:
// padding, cropping, dilation and nearest-neighbour resizing. They work by element size.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_REMAP_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_REMAP_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Stands for the fill value where an index into the data is expected.
inline constexpr int64_t kFill = -1;

// result[i, j, ...] = data[source(0, i), source(1, j), ...], or the one element of `fill` if any of
// those is kFill. All three have one dtype; `fill` may be null if it is never needed.
absl::Status Remap(const Tensor& data, absl::FunctionRef<int64_t(int, int64_t)> source,
                   const Tensor& fill, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_REMAP_H_
