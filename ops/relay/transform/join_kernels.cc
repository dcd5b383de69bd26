// Kernels that join tensors and cut them apart.

#include <cstddef>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/copies.h"
#include "ops/relay/adapter.h"
#include "relay/transform/join.decl.h"

namespace opforge::relay::kernels {

absl::Status Concatenate(std::span<const Tensor> data, const ConcatenateAttrs& attrs,
                         Results& results) {
  return JoinParts(data, attrs.axis, results[0]);
}

absl::Status Stack(std::span<const Tensor> data, const StackAttrs& attrs, Results& results) {
  return JoinParts(data, attrs.axis, results[0]);
}

absl::Status Split(const Tensor& data, const SplitAttrs& attrs, Results& results) {
  return CutParts(data, attrs.axis, results.size(),
                  [&](size_t i) -> const Tensor& { return results[i]; });
}

}  // namespace opforge::relay::kernels
