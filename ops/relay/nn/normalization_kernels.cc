#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/channels.h"
#include "ops/kernels/nn/rows.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/nn/normalization.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename Attrs>
ChannelScaling ScalingOf(const Tensor& gamma, const Tensor& beta, const Attrs& attrs) {
  return {.gamma = attrs.scale ? &gamma : nullptr, .beta = attrs.center ? &beta : nullptr};
}

// Each row has `parts` of the channels.
template <typename Attrs>
absl::Status Normalize(const Tensor& data, const Rows& rows, int64_t parts, const Tensor& gamma,
                       const Tensor& beta, const Attrs& attrs, const Tensor& result) {
  if (data.size() == 0) return absl::OkStatus();
  const ChannelScaling scaling = ScalingOf(gamma, beta, attrs);
  return StandardizeRows(data, rows,
                         {.epsilon = attrs.epsilon,
                          .gamma = scaling.gamma,
                          .beta = scaling.beta,
                          .period = SplitAt(data, attrs.axis).extent / parts,
                          .parts = parts},
                         result);
}

}  // namespace

absl::Status BatchNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                       const Tensor& moving_mean, const Tensor& moving_var,
                       const BatchNormAttrs& attrs, Results& results) {
  ChannelScaling scaling = ScalingOf(gamma, beta, attrs);
  scaling.mean = &moving_mean;
  scaling.variance = &moving_var;
  scaling.epsilon = attrs.epsilon;
  OPFORGE_RETURN_IF_ERROR(results.Share(1, moving_mean));
  OPFORGE_RETURN_IF_ERROR(results.Share(2, moving_var));
  return ScaleChannels(data, attrs.axis, scaling, results[0]);
}

absl::Status LayerNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                       const LayerNormAttrs& attrs, Results& results) {
  const Rows rows = RowsAlong(data, attrs.axis);
  return Normalize(data, rows, rows.major, gamma, beta, attrs, results[0]);
}

absl::Status InstanceNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                          const InstanceNormAttrs& attrs, Results& results) {
  if (data.size() == 0) return absl::OkStatus();
  const AxisSplit split = SplitAt(data, attrs.axis);
  const int64_t samples = attrs.axis % data.rank() == 0 ? 1 : data.dim(0);
  const Rows rows = {.outer = samples,
                     .major = split.outer / samples,
                     .inner = split.extent,
                     .minor = split.inner};
  return Normalize(data, rows, 1, gamma, beta, attrs, results[0]);
}

absl::Status GroupNorm(const Tensor& data, const Tensor& gamma, const Tensor& beta,
                       const GroupNormAttrs& attrs, Results& results) {
  if (data.size() == 0) return absl::OkStatus();
  const AxisSplit split = SplitAt(data, attrs.axis);
  const Rows rows = {.outer = split.outer,
                     .major = 1,
                     .inner = attrs.num_groups,
                     .minor = split.extent / attrs.num_groups * split.inner};
  return Normalize(data, rows, split.extent / attrs.num_groups, gamma, beta, attrs, results[0]);
}

absl::Status Lrn(const Tensor& data, const LRNAttrs& attrs, Results& results) {
  return DampRows(data, RowsAlong(data, attrs.axis),
                  {.size = attrs.size,
                   .before = attrs.size / 2,
                   .bias = attrs.bias,
                   .alpha = attrs.alpha,
                   .beta = attrs.beta},
                  results[0]);
}

}  // namespace opforge::relay::kernels
