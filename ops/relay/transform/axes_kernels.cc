// Kernels that reorder axes, or the elements along one.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/strided.h"
#include "ops/relay/adapter.h"
#include "relay/transform/axes.decl.h"

namespace opforge::relay::kernels {

absl::Status Transpose(const Tensor& data, const TransposeAttrs& attrs, Results& results) {
  return PermuteAxes(data, attrs.axes ? *attrs.axes : std::span<const int64_t>(), results[0]);
}

absl::Status Reverse(const Tensor& data, const ReverseAttrs& attrs, Results& results) {
  return Flip(data, attrs.axis, results[0]);
}

absl::Status ReverseSequence(const Tensor& data, const Tensor& seq_lengths,
                             const ReverseSequenceAttrs& attrs, Results& results) {
  if (data.size() == 0) return absl::OkStatus();
  const size_t batch_axis = AxisIndex(attrs.batch_axis, data.rank());
  const size_t seq_axis = AxisIndex(attrs.seq_axis, data.rank());
  const Extents strides = DenseStrides(data.shape());
  const int64_t steps = data.shape()[seq_axis];
  const int64_t step = strides[seq_axis];
  const int64_t batch = seq_lengths.size();

  const auto reverse_some = [&](int64_t begin, int64_t end) {
    CopyAxes axes;
    for (size_t i = 0; i < strides.size(); ++i) {
      axes.push_back({i == batch_axis ? 1 : data.shape()[i], strides[i], strides[i]});
    }
    for (int64_t item = begin; item < end; ++item) {
      // A double holds every length that matters, whatever its dtype.
      const auto wanted = ElementAs<double>(seq_lengths, item);
      const auto length = static_cast<int64_t>(std::clamp<double>(wanted, 1, steps));
      const int64_t start = item * strides[batch_axis];
      axes[seq_axis] = {length, -step, step};
      CopyStrided(axes, At(data, start + (length - 1) * step), MutableAt(results[0], start),
                  ElementSize(data));
      if (length == steps) continue;
      const int64_t rest = start + length * step;
      axes[seq_axis] = {steps - length, step, step};
      CopyStrided(axes, At(data, rest), MutableAt(results[0], rest), ElementSize(data));
    }
  };
  ParallelFor(batch, (1 << 16) / (data.size() / batch) + 1, reverse_some);
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
