// Shapes and strides of dense tensors.

#ifndef OPS_KERNELS_MOVEMENT_EXTENTS_H_
#define OPS_KERNELS_MOVEMENT_EXTENTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"

namespace opforge::kernels {

// One number per axis. Usual ranks need no heap.
using Extents = absl::InlinedVector<int64_t, 8>;

// The product of `sizes`. Only part of an empty tensor's shape can overflow, and then it wraps.
inline int64_t Volume(std::span<const int64_t> sizes) {
  uint64_t volume = 1;
  for (const int64_t size : sizes) volume *= static_cast<uint64_t>(size);
  return static_cast<int64_t>(volume);
}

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

}  // namespace opforge::kernels

#endif  // OPS_KERNELS_MOVEMENT_EXTENTS_H_
