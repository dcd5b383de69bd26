#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/channels.h"
#include "ops/kernels/nn/rows.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/nn/activation.decl.h"

namespace opforge::relay::kernels {

absl::Status Relu(const Tensor& data, Results& results) { return Rectify(data, results[0]); }

absl::Status LeakyRelu(const Tensor& data, const LeakyReluAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor slope, ScalarOf(attrs.alpha, DType::kFloat64));
  return RectifyLeakily(data, slope, /*axis=*/0, results[0]);
}

absl::Status Prelu(const Tensor& data, const Tensor& alpha, const PReluAttrs& attrs,
                   Results& results) {
  return RectifyLeakily(data, alpha, attrs.axis, results[0]);
}

absl::Status Softmax(const Tensor& data, const SoftmaxAttrs& attrs, Results& results) {
  return SoftmaxRows(data, RowsAlong(data, attrs.axis), results[0]);
}

absl::Status LogSoftmax(const Tensor& data, const SoftmaxAttrs& attrs, Results& results) {
  return LogSoftmaxRows(data, RowsAlong(data, attrs.axis), results[0]);
}

}  // namespace opforge::relay::kernels
