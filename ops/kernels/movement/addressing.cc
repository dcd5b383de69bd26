#include "ops/kernels/movement/addressing.h"

#include <cstddef>
#include <cstdint>

#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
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

Addressing ByTuples(const Tensor& data, const Tensor& indices, size_t batch_dims) {
  const auto length = static_cast<size_t>(indices.dim(0));
  const auto points = indices.shape().subspan(1);
  const Extents strides = DenseStrides(data.shape());
  Addressing addressing{.sizes = Extents(points.begin(), points.end()),
                        .strides = Extents(strides.begin(), strides.begin() + batch_dims),
                        .run = Volume(data.shape().subspan(batch_dims + length))};
  addressing.strides.resize(points.size(), 0);
  for (size_t i = 0; i < length; ++i) {
    const std::byte* row = indices.data<std::byte>() + indices.byte_size() / length * i;
    addressing.indices.push_back({row, indices.dtype(), DenseStrides(points),
                                  data.shape()[batch_dims + i], strides[batch_dims + i]});
  }
  return addressing;
}

}  // namespace opforge::kernels
