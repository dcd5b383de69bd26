#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "onnx/nn/batch_normalization.decl.h"
#include "onnx/nn/normalization.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/channels.h"
#include "ops/kernels/nn/rows.h"
#include "ops/kernels/nn/staging.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

// Sets element i of `result` to the double `value_at(i)`.
template <typename ValueAt>
absl::Status Tabulate(const Tensor& result, const ValueAt& value_at) {
  return Produce(result, DType::kFloat64, {}, [&](const Tensor& out) {
    for (int64_t i = 0; i < out.size(); ++i) out.mutable_data<double>()[i] = value_at(i);
    return absl::OkStatus();
  });
}

absl::Status NormalizeGroups(const Tensor& x, const Tensor& scale, const Tensor& bias,
                             int64_t groups, double epsilon, const Tensor& result) {
  if (x.size() == 0) return absl::OkStatus();
  const int64_t rows = x.dim(0) * groups;
  return StandardizeRows(x, {.outer = rows, .major = 1, .inner = 1, .minor = x.size() / rows},
                         {.epsilon = epsilon,
                          .gamma = &scale,
                          .beta = &bias,
                          .period = groups,
                          .parts = x.dim(1) / groups},
                         result);
}

// `parameter` broadcast to `shape`, or null if there is none.
absl::StatusOr<Tensor> Stretched(const Tensor* parameter, std::span<const int64_t> shape) {
  if (parameter == nullptr) return Tensor();
  if (parameter->size() == Volume(shape)) return *parameter;
  OPFORGE_ASSIGN_OR_RETURN(Tensor full, Tensor::Allocate(shape, parameter->dtype()));
  CopyToDense(shape, parameter->data(), StretchedStrides(parameter->shape(), shape.size()),
              full.mutable_data(), ElementSize(full));
  return full;
}

// Normalizes the axes from `axis` on. The scale and the bias may also vary along earlier ones.
absl::Status NormalizeLastAxes(const Tensor& x, int64_t axis, const Tensor& scale,
                               const Tensor* bias, Standardization options, const Tensor& result) {
  const size_t first = AxisIndex(axis, x.rank());
  const std::span<const int64_t> varying = x.shape().last(
      std::max<size_t>(x.rank() - first, std::max(scale.rank(), bias ? bias->rank() : 0)));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor gamma, Stretched(&scale, varying));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor beta, Stretched(bias, varying));
  options.gamma = &gamma;
  options.beta = beta ? &beta : nullptr;
  options.parts = Volume(x.shape().subspan(first));
  options.period = gamma.size() / std::max<int64_t>(options.parts, 1);
  return StandardizeRows(
      x, {.outer = Volume(x.shape().first(first)), .major = 1, .inner = 1, .minor = options.parts},
      options, result);
}

}  // namespace

absl::Status InstanceNormalization(const Tensor& input, const Tensor& scale, const Tensor& b,
                                   const InstanceNormalizationAttrs& attrs, Results& results) {
  return NormalizeGroups(input, scale, b, input.dim(1), attrs.epsilon, results[0]);
}

absl::Status GroupNormalization(const Tensor& x, const Tensor& scale, const Tensor& bias,
                                const GroupNormalizationAttrs& attrs, Results& results) {
  return NormalizeGroups(x, scale, bias, attrs.num_groups, attrs.epsilon, results[0]);
}

absl::Status LayerNormalization(const Tensor& x, const Tensor& scale, const Tensor* b,
                                const LayerNormalizationAttrs& attrs, Results& results) {
  std::vector<RowMoments> moments(results.has(1) ? results[1].size() : 0);
  OPFORGE_RETURN_IF_ERROR(NormalizeLastAxes(
      x, attrs.axis, scale, b, {.epsilon = attrs.epsilon, .moments = moments}, results[0]));
  if (results.has(1)) {
    OPFORGE_RETURN_IF_ERROR(Tabulate(results[1], [&](int64_t i) { return moments[i].mean; }));
  }
  if (!results.has(2)) return absl::OkStatus();
  return Tabulate(results[2],
                  [&](int64_t i) { return 1 / std::sqrt(moments[i].variance + attrs.epsilon); });
}

absl::Status RmsNormalization(const Tensor& x, const Tensor& scale,
                              const RMSNormalizationAttrs& attrs, Results& results) {
  return NormalizeLastAxes(x, attrs.axis, scale, nullptr,
                           {.epsilon = attrs.epsilon, .centered = false}, results[0]);
}

absl::Status BatchNormalization(const Tensor& x, const Tensor& scale, const Tensor& b,
                                const Tensor& input_mean, const Tensor& input_var,
                                const BatchNormalizationAttrs& attrs, Results& results) {
  const AxisSplit split = x.rank() == 1 ? AxisSplit{.inner = x.size()} : SplitAt(x, 1);
  if (!attrs.training_mode) {
    const int64_t shape[] = {split.outer, split.extent, split.inner};
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, x.rank() == 1 ? Reshaped(x, shape) : x);
    return ScaleChannels(in, 1, {&input_mean, &input_var, attrs.epsilon, &scale, &b}, results[0]);
  }
  std::vector<RowMoments> moments(split.extent);
  OPFORGE_RETURN_IF_ERROR(StandardizeRows(
      x, {.outer = 1, .major = split.outer, .inner = split.extent, .minor = split.inner},
      {.epsilon = attrs.epsilon,
       .gamma = &scale,
       .beta = &b,
       .period = split.extent,
       .moments = moments},
      results[0]));
  const auto update = [&](const Tensor& old, double RowMoments::* moment, const Tensor& result) {
    return Tabulate(result, [&](int64_t i) {
      return ElementAs<double>(old, i) * attrs.momentum + moments[i].*moment * (1 - attrs.momentum);
    });
  };
  OPFORGE_RETURN_IF_ERROR(update(input_mean, &RowMoments::mean, results[1]));
  return update(input_var, &RowMoments::variance, results[2]);
}

absl::Status Lrn(const Tensor& x, const LRNAttrs& attrs, Results& results) {
  return DampRows(x, RowsAlong(x, 1),
                  {.size = attrs.size,
                   .before = (attrs.size - 1) / 2,
                   .bias = attrs.bias,
                   .alpha = attrs.alpha,
                   .beta = attrs.beta},
                  results[0]);
}

}  // namespace opforge::onnx::kernels
