// Kernels whose results are indices.

#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/distinct.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/positions.h"
#include "ops/relay/adapter.h"
#include "relay/transform/indices.decl.h"

namespace opforge::relay::kernels {

absl::Status Argwhere(const Tensor& condition, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor found, NonzeroCoordinates(condition));
  return results.Set(0, std::move(found));
}

absl::Status Unique(const Tensor& data, const UniqueAttrs& attrs, Results& results) {
  const DistinctValues distinct{
      .values = results[0].mutable_data(),
      .first = results[1].mutable_data<int32_t>(),
      .inverse = results[2].mutable_data<int32_t>(),
      .count = results[3].mutable_data<int32_t>(),
      .counts = attrs.return_counts ? results[4].mutable_data<int32_t>() : nullptr};
  return FindDistinct(data, attrs.sorted, distinct);
}

absl::Status UnravelIndex(const Tensor& data, const Tensor& shape, Results& results) {
  return Unravel(data, IntegersOf(shape), results[0]);
}

absl::Status InvertPermutation(const Tensor& data, Results& results) {
  return Invert(data, results[0]);
}

}  // namespace opforge::relay::kernels
