// Shapes and strides of dense tensors.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_EXTENTS_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_EXTENTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// One number per axis. Usual ranks need no heap.
using Extents = absl::InlinedVector<int64_t, 8>;

// The product of `sizes`. Only part of an empty tensor's shape can overflow, and then it wraps.
inline int64_t Volume(std::span<const int64_t> sizes) {
  uint64_t volume = 1;
  for (const int64_t size : sizes) volume *= static_cast<uint64_t>(size);
  return static_cast<int64_t>(volume);
}

// a / b, rounded up. `a` is not negative, and `b` is positive.
constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Row-major strides, in elements. They are all 0 if the shape is empty.
inline Extents DenseStrides(std::span<const int64_t> shape) {
  Extents strides(shape.size(), 0);
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return strides;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

// Strides that read a dense tensor of `shape` as if it were broadcast to `rank` axes.
inline Extents StretchedStrides(std::span<const int64_t> shape, size_t rank) {
  Extents strides = DenseStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

// An axis that a rule has accepted, counted from the front.
inline size_t AxisIndex(int64_t axis, int rank) { return axis < 0 ? axis + rank : axis; }

// A tensor seen as [outer, extent, inner]. A line runs along the middle axis, so its elements lie
// `inner` apart.
struct AxisSplit {
  int64_t outer = 1;
  int64_t extent = 1;
  int64_t inner = 1;

  int64_t num_lines() const { return outer * inner; }
  // Where the first element of a line is.
  int64_t line_start(int64_t line) const { return line / inner * extent * inner + line % inner; }
};

// A negative `axis` counts from the end. If the tensor is empty, only `extent` has a meaning.
inline AxisSplit SplitAt(const Tensor& tensor, int64_t axis) {
  const size_t at = AxisIndex(axis, tensor.rank());
  return {.outer = Volume(tensor.shape().first(at)),
          .extent = tensor.shape()[at],
          .inner = Volume(tensor.shape().subspan(at + 1))};
}

// The grain of a ParallelFor whose items each take about `work` simple operations.
inline int64_t GrainFor(int64_t work) {
  constexpr int64_t kWorkPerThread = 1 << 15;
  return kWorkPerThread / std::max<int64_t>(work, 1) + 1;
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_EXTENTS_H_
