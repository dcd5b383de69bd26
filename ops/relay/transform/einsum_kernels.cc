#include <span>

#include "ops/kernels/math/einsum.h"
#include "ops/kernels/math/einsum_type.h"
#include "ops/relay/adapter.h"
#include "relay/transform/einsum.decl.h"

namespace opforge::relay::kernels {

absl::Status Einsum(std::span<const Tensor> data, const EinsumAttrs& attrs, Results& results) {
  return Contract(attrs.equation, data, results[0]);
}

}  // namespace opforge::relay::kernels

namespace opforge::relay::rules {

absl::StatusOr<Type> Einsum(std::span<const TensorType* const> data, const EinsumAttrs& attrs) {
  return ContractedType(attrs.equation, data);
}

}  // namespace opforge::relay::rules
