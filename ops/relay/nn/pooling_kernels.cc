#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "ops/kernels/nn/pooling.h"
#include "ops/relay/adapter.h"
#include "relay/nn/adaptive_pooling.decl.h"
#include "relay/nn/gradients.decl.h"
#include "relay/nn/pooling.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename Attrs>
Pooling PoolingOf(const Attrs& attrs) {
  Pooled pooled = Pooled::kMax;
  if constexpr (requires { attrs.count_include_pad; }) {
    pooled = attrs.count_include_pad ? Pooled::kMeanWithPadding : Pooled::kMean;
  }
  static constexpr int64_t kUndilated[] = {1, 1};
  std::span<const int64_t> dilation = attrs.dilation;
  if (dilation.empty()) dilation = kUndilated;
  return {.pooled = pooled,
          .layout = attrs.layout,
          .size = attrs.pool_size,
          .steps = {attrs.strides, dilation, attrs.padding}};
}

}  // namespace

absl::Status MaxPool1d(const Tensor& data, const MaxPool1DAttrs& attrs, Results& results) {
  return Pool(data, PoolingOf(attrs), results[0]);
}

absl::Status MaxPool2d(const Tensor& data, const MaxPool2DAttrs& attrs, Results& results) {
  return Pool(data, PoolingOf(attrs), results[0]);
}

absl::Status MaxPool3d(const Tensor& data, const MaxPool3DAttrs& attrs, Results& results) {
  return Pool(data, PoolingOf(attrs), results[0]);
}

absl::Status AvgPool1d(const Tensor& data, const AvgPool1DAttrs& attrs, Results& results) {
  return Pool(data, PoolingOf(attrs), results[0]);
}

absl::Status AvgPool2d(const Tensor& data, const AvgPool2DAttrs& attrs, Results& results) {
  return Pool(data, PoolingOf(attrs), results[0]);
}

absl::Status AvgPool3d(const Tensor& data, const AvgPool3DAttrs& attrs, Results& results) {
  return Pool(data, PoolingOf(attrs), results[0]);
}

absl::Status AdaptiveMaxPool1d(const Tensor& data, const AdaptivePool1DAttrs& attrs,
                               Results& results) {
  return PoolAdaptively(data, Pooled::kMax, attrs.layout, results[0]);
}

absl::Status AdaptiveMaxPool2d(const Tensor& data, const AdaptivePool2DAttrs& attrs,
                               Results& results) {
  return PoolAdaptively(data, Pooled::kMax, attrs.layout, results[0]);
}

absl::Status AdaptiveMaxPool3d(const Tensor& data, const AdaptivePool3DAttrs& attrs,
                               Results& results) {
  return PoolAdaptively(data, Pooled::kMax, attrs.layout, results[0]);
}

absl::Status GlobalMaxPool2d(const Tensor& data, const GlobalPool2DAttrs& attrs, Results& results) {
  return PoolAdaptively(data, Pooled::kMax, attrs.layout, results[0]);
}

absl::Status AdaptiveAvgPool1d(const Tensor& data, const AdaptivePool1DAttrs& attrs,
                               Results& results) {
  return PoolAdaptively(data, Pooled::kMean, attrs.layout, results[0]);
}

absl::Status AdaptiveAvgPool2d(const Tensor& data, const AdaptivePool2DAttrs& attrs,
                               Results& results) {
  return PoolAdaptively(data, Pooled::kMean, attrs.layout, results[0]);
}

absl::Status AdaptiveAvgPool3d(const Tensor& data, const AdaptivePool3DAttrs& attrs,
                               Results& results) {
  return PoolAdaptively(data, Pooled::kMean, attrs.layout, results[0]);
}

absl::Status GlobalAvgPool2d(const Tensor& data, const GlobalPool2DAttrs& attrs, Results& results) {
  return PoolAdaptively(data, Pooled::kMean, attrs.layout, results[0]);
}

absl::Status MaxPool2dGrad(const Tensor& out_grad, const Tensor& data, const MaxPool2DAttrs& attrs,
                           Results& results) {
  return PoolGradient(out_grad, data, PoolingOf(attrs), results[0]);
}

absl::Status AvgPool2dGrad(const Tensor& out_grad, const Tensor& data, const AvgPool2DAttrs& attrs,
                           Results& results) {
  return PoolGradient(out_grad, data, PoolingOf(attrs), results[0]);
}

}  // namespace opforge::relay::kernels
