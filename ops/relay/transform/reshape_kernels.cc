// Kernels that keep the elements in their order. The result is a view of the input.

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/reshape.decl.h"
#include "relay/transform/axes.decl.h"
#include "relay/transform/reshape.decl.h"

namespace opforge::relay::kernels {

absl::Status Reshape(const Tensor& data, const ReshapeAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

absl::Status ReshapeLike(const Tensor& data, const Tensor& /*shape_like*/,
                         const ReshapeLikeAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

absl::Status ExpandDims(const Tensor& data, const ExpandDimsAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

absl::Status Squeeze(const Tensor& data, const SqueezeAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

absl::Status DynReshape(const Tensor& data, const Tensor& /*newshape*/,
                        const ReshapeAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

absl::Status DynExpandDims(const Tensor& data, const Tensor& /*axis*/,
                           const DynExpandDimsAttrs& /*attrs*/, Results& results) {
  return results.Share(0, data);
}

absl::Status DynSqueeze(const Tensor& data, const Tensor& /*axes*/, const SqueezeAttrs& /*attrs*/,
                        Results& results) {
  return results.Share(0, data);
}

}  // namespace opforge::relay::kernels
