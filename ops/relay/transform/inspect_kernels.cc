// Kernels that report on a tensor's type, or keep its bits.

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/transform/inspect.decl.h"

namespace opforge::relay::kernels {

absl::Status ShapeOf(const Tensor& data, const ShapeOfAttrs& /*attrs*/, Results& results) {
  Convert(data.shape().data(), DType::kInt64, results[0].mutable_data(), results[0].dtype(),
          data.rank());
  return absl::OkStatus();
}

absl::Status FromDims(const FromDimsAttrs& attrs, Results& results) {
  std::vector<int64_t> numbers;
  numbers.reserve(attrs.dims.size());
  for (const Dim& dim : attrs.dims) numbers.push_back(dim.number());
  Convert(numbers.data(), DType::kInt64, results[0].mutable_data(), results[0].dtype(),
          std::ssize(numbers));
  return absl::OkStatus();
}

absl::Status NdarraySize(const Tensor& data, const NdarraySizeAttrs& /*attrs*/, Results& results) {
  const int64_t size = data.size();
  Convert(&size, DType::kInt64, results[0].mutable_data(), results[0].dtype(), 1);
  return absl::OkStatus();
}

absl::Status Copy(const Tensor& data, Results& results) {
  CopyElements(data, results[0]);
  return absl::OkStatus();
}

absl::Status Reinterpret(const Tensor& data, const CastAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

}  // namespace opforge::relay::kernels
