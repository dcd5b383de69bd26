// Kernels that read or write a regularly spaced part of a tensor.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/reshape.decl.h"
#include "relay/transform/slice.decl.h"

namespace opforge::relay::kernels {
namespace {

using Numbers = std::span<const int64_t>;

struct View {
  int64_t start = 0;
  Extents strides;
};

Numbers OrEmpty(const std::optional<std::vector<int64_t>>& list) {
  return list ? Numbers(*list) : Numbers();
}

// Where a slice of `whole` lies. The rule has found its shape, which is that of `part` and is not
// empty, so where it ends does not matter here. No `axes` means the leading ones.
View Locate(const Tensor& whole, const Tensor& part, Numbers begin, Numbers steps, Numbers axes) {
  View view{.strides = DenseStrides(whole.shape())};
  for (size_t i = 0; i < std::max(begin.size(), steps.size()); ++i) {
    const size_t axis = axes.empty() ? i : AxisIndex(axes[i], whole.rank());
    const int64_t extent = whole.shape()[axis];
    const int64_t step = i < steps.size() ? steps[i] : 1;
    int64_t first = step > 0 ? 0 : extent - 1;
    if (i < begin.size()) first = begin[i] < 0 ? begin[i] + extent : begin[i];
    view.start += std::clamp<int64_t>(first, 0, extent - 1) * view.strides[axis];
    // A step that is never taken may be large enough to overflow.
    if (part.shape()[axis] > 1) view.strides[axis] *= step;
  }
  return view;
}

absl::Status CopySlice(const Tensor& data, Numbers begin, Numbers steps, Numbers axes,
                       StridedSliceAttrs::SliceMode mode, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  if (mode == StridedSliceAttrs::SliceMode::kSize) steps = {};
  const View view = Locate(data, result, begin, steps, axes);
  CopyToDense(result.shape(), At(data, view.start), view.strides, result.mutable_data(),
              ElementSize(data));
  return absl::OkStatus();
}

}  // namespace

absl::Status StridedSlice(const Tensor& data, const StridedSliceAttrs& attrs, Results& results) {
  return CopySlice(data, OrEmpty(attrs.begin), OrEmpty(attrs.strides), OrEmpty(attrs.axes),
                   attrs.slice_mode, results[0]);
}

absl::Status DynStridedSlice(const Tensor& data, const Tensor& begin, const Tensor& /*end*/,
                             const Tensor& strides, const StridedSliceAttrs& attrs,
                             Results& results) {
  return CopySlice(data, IntegersOf(begin), IntegersOf(strides), {}, attrs.slice_mode, results[0]);
}

absl::Status SliceLike(const Tensor& data, const Tensor& /*shape_like*/,
                       const SliceLikeAttrs& /*attrs*/, Results& results) {
  return CopySlice(data, {}, {}, {}, StridedSliceAttrs::SliceMode::kEnd, results[0]);
}

absl::Status StridedSet(const Tensor& data, const Tensor& v, const Tensor& begin,
                        const Tensor& /*end*/, const Tensor& strides, Results& results) {
  CopyElements(data, results[0]);
  if (v.size() == 0) return absl::OkStatus();
  const View view = Locate(data, v, IntegersOf(begin), IntegersOf(strides), {});
  CopyStrided(v.shape(), v.data(), DenseStrides(v.shape()), MutableAt(results[0], view.start),
              view.strides, ElementSize(data));
  return absl::OkStatus();
}

absl::Status SlidingWindow(const Tensor& data, const SlidingWindowAttrs& attrs, Results& results) {
  const size_t first = AxisIndex(attrs.axis, data.rank());
  Extents strides = DenseStrides(data.shape());
  for (size_t i = 0; i < attrs.strides.size(); ++i) {
    const int64_t within_window = strides[first + i];
    strides.push_back(within_window);
    if (results[0].shape()[first + i] > 1) strides[first + i] *= attrs.strides[i];
  }
  CopyToDense(results[0].shape(), data.data(), strides, results[0].mutable_data(),
              ElementSize(data));
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
