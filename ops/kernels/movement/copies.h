// Copies of whole tensors, in any dtype, whose elements come from regularly spaced places.
//
// `result` has the type that the op's rule gave, and a negative axis counts from the end. None of
// these fails: they return a status so that a kernel can end with one.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_COPIES_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_COPIES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {

// Lays as many copies of `data` along each axis as the result has room for. Broadcasting is the
// case in which only axes of size 1 are copied.
absl::Status LayCopies(const Tensor& data, const Tensor& result);

// Axis i of `result` is axis `order[i]` of `data`. With no order, the axes are reversed.
absl::Status PermuteAxes(const Tensor& data, std::span<const int64_t> order, const Tensor& result);

// Reverses the elements along one axis, or along all.
absl::Status Flip(const Tensor& data, std::optional<int64_t> axis, const Tensor& result);

// Puts `parts` end to end along an axis of `result`, which they may lack.
absl::Status JoinParts(std::span<const Tensor> parts, int64_t axis, const Tensor& result);

// The reverse, which fills each of the parts.
using PartAt = absl::FunctionRef<const Tensor&(size_t)>;
absl::Status CutParts(const Tensor& whole, int64_t axis, size_t num_parts, PartAt part);

struct SliceView {
  int64_t start = 0;
  Extents strides;
};

// Where a slice of `whole` lies. The rule has found its shape, which is that of `part` and is not
// empty, so where it ends does not matter here. No `axes` means the leading ones.
SliceView LocateSlice(const Tensor& whole, const Tensor& part, std::span<const int64_t> begin,
                      std::span<const int64_t> steps, std::span<const int64_t> axes);

absl::Status CopySlice(const Tensor& data, std::span<const int64_t> begin,
                       std::span<const int64_t> steps, std::span<const int64_t> axes,
                       const Tensor& result);

// Keeps what is on the diagonal `k` above the main one, and above or below it. The rest is zero.
absl::Status KeepTriangle(const Tensor& data, double k, bool upper, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_COPIES_H_
