#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "opforge/eval/kernel.h"
#include "ops/kernels/nn/channels.h"
#include "ops/kernels/nn/rows.h"
#include "ops/kernels/nn/staging.h"
#include "relay/nn/normalization.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename Attrs>
nn::ChannelScaling ScalingOf(const Tensor& gamma, const Tensor& beta, const Attrs& attrs) {
  return {.gamma = attrs.scale ? &gamma : nullptr, .beta = attrs.center ? &beta : nullptr};
}

template <typename Attrs>
absl::Status Normalize(const Tensor& data, const nn::Rows& rows, const Tensor& gamma,
                       const Tensor& beta, const Attrs& attrs, const Tensor& result) {
  // Both steps work in one wide dtype, so that narrow floats are rounded once.
  const DType dtype = nn::RealDType(data.dtype());
  return nn::Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, nn::Stage(data, dtype));
    OPFORGE_RETURN_IF_ERROR(nn::StandardizeRows(in, rows, attrs.epsilon, out));
    return nn::ScaleChannels(out, attrs.axis, ScalingOf(gamma, beta, attrs), out);
  });
}

}  // namespace

absl::Status BatchNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                       const Tensor& moving_mean, const Tensor& moving_var,
                       const BatchNormAttrs& attrs, Results& results) {
  nn::ChannelScaling scaling = ScalingOf(gamma, beta, attrs);
  scaling.mean = &moving_mean;
  scaling.variance = &moving_var;
  scaling.epsilon = attrs.epsilon;
  OPFORGE_RETURN_IF_ERROR(results.Share(1, moving_mean));
  OPFORGE_RETURN_IF_ERROR(results.Share(2, moving_var));
  return nn::ScaleChannels(data, attrs.axis, scaling, results[0]);
}

absl::Status LayerNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                       const LayerNormAttrs& attrs, Results& results) {
  return Normalize(data, nn::RowsAlong(data, attrs.axis), gamma, beta, attrs, results[0]);
}

absl::Status InstanceNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                          const InstanceNormAttrs& attrs, Results& results) {
  if (data.size() == 0) return absl::OkStatus();
  const nn::AxisSplit split = nn::SplitAt(data, attrs.axis);
  const int64_t samples = attrs.axis % data.rank() == 0 ? 1 : data.dim(0);
  const nn::Rows rows = {.outer = samples,
                         .major = split.outer / samples,
                         .inner = split.extent,
                         .minor = split.inner};
  return Normalize(data, rows, gamma, beta, attrs, results[0]);
}

absl::Status GroupNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                       const GroupNormAttrs& attrs, Results& results) {
  const nn::AxisSplit split = nn::SplitAt(data, attrs.axis);
  const nn::Rows rows = {.outer = split.outer,
                         .major = 1,
                         .inner = attrs.num_groups,
                         .minor = split.extent / attrs.num_groups * split.inner};
  return Normalize(data, rows, gamma, beta, attrs, results[0]);
}

absl::Status Lrn(const Tensor& data, const LRNAttrs& attrs, Results& results) {
  return nn::DampRows(
      data, nn::RowsAlong(data, attrs.axis),
      {.size = attrs.size, .bias = attrs.bias, .alpha = attrs.alpha, .beta = attrs.beta},
      results[0]);
}

}  // namespace opforge::relay::kernels
