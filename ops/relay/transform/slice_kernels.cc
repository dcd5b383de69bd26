// Kernels that read or write a regularly spaced part of a tensor.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/reshape.decl.h"
#include "relay/transform/slice.decl.h"

namespace opforge::relay::kernels {
namespace {

using Numbers = std::span<const int64_t>;

Numbers OrEmpty(const std::optional<std::vector<int64_t>>& list) {
  return list ? Numbers(*list) : Numbers();
}

absl::Status CopyInMode(const Tensor& data, Numbers begin, Numbers steps, Numbers axes,
                        StridedSliceAttrs::SliceMode mode, const Tensor& result) {
  if (mode == StridedSliceAttrs::SliceMode::kSize) steps = {};
  return CopySlice(data, begin, steps, axes, result);
}

}  // namespace

absl::Status StridedSlice(const Tensor& data, const StridedSliceAttrs& attrs, Results& results) {
  std::vector<int64_t> begin;
  for (size_t i = 0; attrs.begin && i < attrs.begin->size(); ++i) {
    begin.push_back((*attrs.begin)[i].number());
  }
  return CopyInMode(data, begin, OrEmpty(attrs.strides), OrEmpty(attrs.axes), attrs.slice_mode,
                    results[0]);
}

absl::Status DynStridedSlice(const Tensor& data, const Tensor& begin, const Tensor& /*end*/,
                             const Tensor& strides, const StridedSliceAttrs& attrs,
                             Results& results) {
  return CopyInMode(data, IntegersOf(begin), IntegersOf(strides), {}, attrs.slice_mode, results[0]);
}

absl::Status SliceLike(const Tensor& data, const Tensor& /*shape_like*/,
                       const SliceLikeAttrs& /*attrs*/, Results& results) {
  return CopySlice(data, {}, {}, {}, results[0]);
}

absl::Status StridedSet(const Tensor& data, const Tensor& v, const Tensor& begin,
                        const Tensor& /*end*/, const Tensor& strides, Results& results) {
  CopyElements(data, results[0]);
  if (v.size() == 0) return absl::OkStatus();
  const SliceView view = LocateSlice(data, v, IntegersOf(begin), IntegersOf(strides), {});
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
