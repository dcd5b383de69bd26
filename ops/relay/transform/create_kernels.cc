// Kernels that make a tensor from a few numbers.

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/progression.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/create.decl.h"
#include "relay/transform/create.decl.h"

namespace opforge::relay::kernels {

absl::Status ZerosLike(const Tensor& /*data*/, Results& results) {
  return FillWithZeros(results[0]);
}

absl::Status OnesLike(const Tensor& /*data*/, Results& results) {
  constexpr int32_t kOne = 1;
  FillWith(Element(&kOne, DType::kInt32, results[0].dtype()), results[0]);
  return absl::OkStatus();
}

absl::Status FullLike(const Tensor& /*data*/, const Tensor& fill_value, Results& results) {
  FillWith(Element(fill_value, results[0].dtype()), results[0]);
  return absl::OkStatus();
}

// The rule has given the result its type, so these differ from the three above only in name.

absl::Status Zeros(const InitOpAttrs& /*attrs*/, Results& results) {
  return ZerosLike(results[0], results);
}

absl::Status Ones(const InitOpAttrs& /*attrs*/, Results& results) {
  return OnesLike(results[0], results);
}

absl::Status Full(const Tensor& fill_value, const InitOpAttrs& /*attrs*/, Results& results) {
  return FullLike(results[0], fill_value, results);
}

absl::Status DynZeros(const Tensor& /*shape*/, const InitOpAttrs& attrs, Results& results) {
  return Zeros(attrs, results);
}

absl::Status DynOnes(const Tensor& /*shape*/, const InitOpAttrs& attrs, Results& results) {
  return Ones(attrs, results);
}

absl::Status DynFull(const Tensor& fill_value, const Tensor& /*shape*/, const InitOpAttrs& attrs,
                     Results& results) {
  return Full(fill_value, attrs, results);
}

absl::Status Arange(const Tensor& start, const Tensor& /*stop*/, const Tensor& step,
                    const ArangeAttrs& /*attrs*/, Results& results) {
  return FillProgression(start, step, results[0]);
}

}  // namespace opforge::relay::kernels
