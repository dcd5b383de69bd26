#include "absl/status/status.h"
#include "onnx/nn/pooling.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/pooling.h"
#include "ops/onnx/adapter.h"
#include "ops/onnx/nn/windows.h"

namespace opforge::onnx::kernels {

absl::Status MaxPool(const Tensor& x, const MaxPoolAttrs& attrs, Results& results) {
  const Stepping stepping = SlidingOver(x, attrs, attrs.kernel_shape, results[0]);
  const Pooling pooling = {Pooled::kMax, {}, attrs.kernel_shape, stepping.steps()};
  OPFORGE_RETURN_IF_ERROR(Pool(x, pooling, results[0]));
  if (!results.has(1)) return absl::OkStatus();
  return LocateMaxima(x, pooling, results[0], attrs.storage_order, results[1]);
}

absl::Status AveragePool(const Tensor& x, const AveragePoolAttrs& attrs, Results& results) {
  const Stepping stepping = SlidingOver(x, attrs, attrs.kernel_shape, results[0]);
  const Pooled pooled = attrs.count_include_pad ? Pooled::kMeanWithPadding : Pooled::kMean;
  return Pool(x, {pooled, {}, attrs.kernel_shape, stepping.steps()}, results[0]);
}

absl::Status LpPool(const Tensor& x, const LpPoolAttrs& attrs, Results& results) {
  const Stepping stepping = SlidingOver(x, attrs, attrs.kernel_shape, results[0]);
  return PoolNorms(x, {Pooled::kSum, {}, attrs.kernel_shape, stepping.steps()},
                   static_cast<double>(attrs.p), results[0]);
}

}  // namespace opforge::onnx::kernels
