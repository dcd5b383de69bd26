#include "ops/kernels/movement/addressing.h"

#include <cstddef>
#include <cstdint>

#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/indexed.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {

Addressing AlongAxis(const Tensor& data, const Tensor& indices, size_t axis) {
  Addressing addressing{.sizes = Extents(indices.shape().begin(), indices.shape().end()),
                        .strides = DenseStrides(data.shape())};
  addressing.indices.push_back({indices.data(), indices.dtype(), DenseStrides(indices.shape()),
                                data.shape()[axis], addressing.strides[axis]});
  addressing.strides[axis] = 0;
  return addressing;
}

Addressing ByTuples(const Tensor& data, const Tensor& indices, size_t batch_dims,
                    TupleAxis tuple_axis) {
  const bool last = tuple_axis == TupleAxis::kLast;
  const auto length = static_cast<size_t>(indices.dim(last ? -1 : 0));
  const auto points = indices.shape().subspan(last ? 0 : 1, indices.rank() - 1);
  const Extents strides = DenseStrides(data.shape());
  Addressing addressing{.sizes = Extents(points.begin(), points.end()),
                        .strides = Extents(strides.begin(), strides.begin() + batch_dims),
                        .run = Volume(data.shape().subspan(batch_dims + length))};
  addressing.strides.resize(points.size(), 0);
  Extents steps = DenseStrides(indices.shape());
  const auto along = last ? steps.end() - 1 : steps.begin();
  const int64_t pitch = *along;
  steps.erase(along);
  for (size_t i = 0; i < length; ++i) {
    const std::byte* row = At(indices, pitch * static_cast<int64_t>(i));
    addressing.indices.push_back(
        {row, indices.dtype(), steps, data.shape()[batch_dims + i], strides[batch_dims + i]});
  }
  return addressing;
}

absl::Status ReadAt(const Addressing& addressing, const Tensor& data, const Tensor& result) {
  return GatherRuns(addressing, data.data(), result.mutable_data(), ElementSize(data));
}

absl::Status TakeSlices(const Tensor& data, const AxisSplit& parts, int64_t batch,
                        const Tensor& indices, OutOfRange out_of_range, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const int64_t outer = parts.outer / batch;
  const int64_t picks = indices.size() / batch;
  const int64_t pitch = parts.extent * parts.inner;
  Addressing addressing{
      .sizes = {picks}, .strides = {0}, .run = parts.inner, .out_of_range = out_of_range};
  addressing.indices.push_back({indices.data(), indices.dtype(), {1}, parts.extent, parts.inner});
  if (batch == 1) {
    return GatherFromRows(addressing, outer, pitch, data.data(), result.mutable_data(),
                          ElementSize(data));
  }
  addressing.sizes = {batch, outer, picks};
  addressing.strides = {outer * pitch, pitch, 0};
  addressing.indices[0].strides = {picks, 0, 1};
  return ReadAt(addressing, data, result);
}

}  // namespace opforge::kernels
