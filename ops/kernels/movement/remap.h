// Copies in which each axis of the result picks its elements from the same axis of the data:
// padding, cropping, dilation and nearest-neighbour resizing. They work by element size.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_REMAP_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_REMAP_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Stands for the fill value where an index into the data is expected.
inline constexpr int64_t kFill = -1;

// result[i, j, ...] = data[source(0, i), source(1, j), ...], or the one element of `fill` if any of
// those is kFill. All three have one dtype; `fill` may be null if it is never needed.
absl::Status Remap(const Tensor& data, absl::FunctionRef<int64_t(int, int64_t)> source,
                   const Tensor& fill, const Tensor& result);

// What lies beyond the ends of an axis. A reflection repeats the edge only if it is symmetric.
enum class Outside : uint8_t { kConstant, kEdge, kReflect, kSymmetric, kWrap };

// The index that a padded axis has at `position`, or kFill. Padding and cropping may both be near
// the limits of 64 bits, so `position` takes more.
int64_t SourceOf(absl::int128 position, int64_t extent, Outside outside);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_REMAP_H_
