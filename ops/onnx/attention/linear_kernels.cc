#include <cmath>

#include "absl/status/status.h"
#include "onnx/attention/linear.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/linear_attention.h"
#include "ops/kernels/nn/products.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {

absl::Status LinearAttention(const Tensor& query, const Tensor& key, const Tensor& value,
                             const Tensor* past_state, const Tensor* decay, const Tensor* beta,
                             const LinearAttentionAttrs& attrs, Results& results) {
  const double scale = attrs.scale != 0 ? attrs.scale : 1 / std::sqrt(results[1].dim(2));
  return AttendLinearly({query, key, value, past_state, decay, beta, scale}, results[0], results[1],
                        results.has(2) ? results[2] : Tensor());
}

absl::Status GroupedMatMul(const Tensor& input, const Tensor& weights, const Tensor& group_indices,
                           const Tensor* bias, const GroupedMatMulAttrs& attrs, Results& results) {
  return MultiplyByChosen(input, weights, attrs.transB, group_indices, bias, results[0]);
}

}  // namespace opforge::onnx::kernels
