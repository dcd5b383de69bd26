// The fields of the ops with sliding windows, in the form that the primitives take.

#ifndef OPFORGE_OPS_ONNX_NN_WINDOWS_H_
#define OPFORGE_OPS_ONNX_NN_WINDOWS_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/window.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {

inline Extents ListOr(const std::optional<std::vector<int64_t>>& list, size_t count,
                      int64_t fallback) {
  return list && !list->empty() ? Extents(list->begin(), list->end()) : Extents(count, fallback);
}

// For the primitives that have a loop for each spatial axis.
inline absl::Status RequireFewSpatialAxes(const Tensor& data) {
  if (data.rank() <= 5) return absl::OkStatus();
  return ValueError("it runs on at most 3 spatial axes, not ", data.rank() - 2);
}

class Stepping {
 public:
  template <typename Attrs>
  Stepping(const Attrs& attrs, size_t rank)
      : strides_(ListOr(attrs.strides, rank, 1)),
        dilation_(ListOr(attrs.dilations, rank, 1)),
        padding_(ListOr(attrs.pads, 2 * rank, 0)) {}

  // Sets the padding to what makes `counts` windows cover `extents`, with `added` more elements.
  // Each list ends with an entry for each spatial axis.
  void PadToFit(std::span<const int64_t> extents, std::span<const int64_t> counts,
                std::span<const int64_t> sizes, bool odd_at_end,
                std::span<const int64_t> added = {}) {
    const size_t rank = strides_.size();
    for (size_t i = 0; i < rank; ++i) {
      const int64_t covered =
          (counts.last(rank)[i] - 1) * strides_[i] + (sizes.last(rank)[i] - 1) * dilation_[i] + 1;
      const int64_t total =
          std::max<int64_t>(covered + (added.empty() ? 0 : added[i]) - extents.last(rank)[i], 0);
      padding_[i] = odd_at_end ? total / 2 : total - total / 2;
      padding_[rank + i] = total - padding_[i];
    }
  }

  // It is valid for as long as this object is.
  WindowSteps steps() const { return {strides_, dilation_, padding_}; }

 private:
  Extents strides_;
  Extents dilation_;
  Extents padding_;
};

// The steps of windows of `sizes` that slide over `data` to give `result`.
template <typename Attrs>
Stepping SlidingOver(const Tensor& data, const Attrs& attrs, std::span<const int64_t> sizes,
                     const Tensor& result) {
  Stepping stepping(attrs, data.rank() - 2);
  const bool upper = attrs.auto_pad == Attrs::AutoPad::kSAMEUPPER;
  if (upper || attrs.auto_pad == Attrs::AutoPad::kSAMELOWER) {
    stepping.PadToFit(data.shape(), result.shape(), sizes, upper);
  }
  return stepping;
}

}  // namespace opforge::onnx::kernels

#endif  // OPFORGE_OPS_ONNX_NN_WINDOWS_H_
