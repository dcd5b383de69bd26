// Kernels that read at places given by tensors of indices.

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/addressing.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/indexed.h"
#include "ops/relay/adapter.h"
#include "relay/transform/gather.decl.h"

namespace opforge::relay::kernels {
namespace {

OutOfRange PolicyOf(TakeAttrs::Mode mode) {
  if (mode == TakeAttrs::Mode::kClip) return OutOfRange::kClip;
  return mode == TakeAttrs::Mode::kWrap ? OutOfRange::kWrap : OutOfRange::kFromEnd;
}

}  // namespace

absl::Status Take(const Tensor& data, const Tensor& indices, const TakeAttrs& attrs,
                  Results& results) {
  const AxisSplit parts = attrs.axis ? SplitAt(data, *attrs.axis) : AxisSplit{1, data.size(), 1};
  const int64_t batch = Volume(data.shape().first(AxisIndex(attrs.batch_dims, indices.rank())));
  return TakeSlices(data, parts, batch, indices, PolicyOf(attrs.mode), results[0]);
}

absl::Status Gather(const Tensor& data, const Tensor& indices, const GatherAttrs& attrs,
                    Results& results) {
  const size_t axis = AxisIndex(*attrs.axis, data.rank());
  return ReadAt(AlongAxis(data, indices, axis), data, results[0]);
}

absl::Status GatherND(const Tensor& data, const Tensor& indices, const GatherNDAttrs& attrs,
                      Results& results) {
  return ReadAt(ByTuples(data, indices, attrs.batch_dims), data, results[0]);
}

absl::Status AdvIndex(std::span<const Tensor> inputs, Results& results) {
  const Tensor& data = inputs[0];
  const auto indices = inputs.subspan(1);
  const auto kept = data.shape().subspan(indices.size());
  const auto points = results[0].shape().first(results[0].rank() - kept.size());
  const Extents strides = DenseStrides(data.shape());
  Addressing addressing{.sizes = Extents(points.begin(), points.end()),
                        .strides = Extents(points.size(), 0),
                        .run = Volume(kept)};
  for (size_t i = 0; i < indices.size(); ++i) {
    addressing.indices.push_back({indices[i].data(), indices[i].dtype(),
                                  StretchedStrides(indices[i].shape(), points.size()),
                                  data.shape()[i], strides[i]});
  }
  return ReadAt(addressing, data, results[0]);
}

}  // namespace opforge::relay::kernels
