#include <string_view>

#include "absl/status/status.h"
#include "ops/kernels/nn/convolution.h"
#include "ops/kernels/nn/correlation.h"
#include "ops/relay/adapter.h"
#include "relay/nn/convolution.decl.h"
#include "relay/nn/gradients.decl.h"
#include "relay/nn/motion.decl.h"
#include "relay/nn/transposed_convolution.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename Attrs>
Convolution ConvolutionOf(const Attrs& attrs) {
  return {.steps = {attrs.strides, attrs.dilation, attrs.padding},
          .groups = attrs.groups,
          .data_layout = attrs.data_layout,
          .kernel_layout = attrs.kernel_layout,
          .out_layout = attrs.out_layout.empty() ? attrs.data_layout : attrs.out_layout};
}

}  // namespace

absl::Status Conv1d(const Tensor& data, const Tensor& weight, const Conv1DAttrs& attrs,
                    Results& results) {
  return Convolve(data, weight, ConvolutionOf(attrs), results[0]);
}

absl::Status Conv2d(const Tensor& data, const Tensor& weight, const Conv2DAttrs& attrs,
                    Results& results) {
  return Convolve(data, weight, ConvolutionOf(attrs), results[0]);
}

absl::Status Conv3d(const Tensor& data, const Tensor& weight, const Conv3DAttrs& attrs,
                    Results& results) {
  return Convolve(data, weight, ConvolutionOf(attrs), results[0]);
}

absl::Status Conv1dTranspose(const Tensor& data, const Tensor& weight,
                             const Conv1DTransposeAttrs& attrs, Results& results) {
  return ConvolveTransposed(data, weight, ConvolutionOf(attrs), results[0]);
}

absl::Status Conv2dTranspose(const Tensor& data, const Tensor& weight,
                             const Conv2DTransposeAttrs& attrs, Results& results) {
  return ConvolveTransposed(data, weight, ConvolutionOf(attrs), results[0]);
}

absl::Status Conv3dTranspose(const Tensor& data, const Tensor& weight,
                             const Conv3DTransposeAttrs& attrs, Results& results) {
  return ConvolveTransposed(data, weight, ConvolutionOf(attrs), results[0]);
}

absl::Status DeformableConv2d(const Tensor& data, const Tensor& offset, const Tensor& weight,
                              const DeformableConv2DAttrs& attrs, Results& results) {
  return ConvolveDeformed(
      data, weight, ConvolutionOf(attrs),
      {.offsets = offset, .groups = attrs.deformable_groups, .cut_at_start = true}, results[0]);
}

absl::Status Conv2dBackwardWeight(const Tensor& grad, const Tensor& data, const Conv2DAttrs& attrs,
                                  Results& results) {
  Convolution convolution = ConvolutionOf(attrs);
  if (attrs.kernel_layout.find('N') != std::string_view::npos) {  // Relay's way to name them.
    convolution.data_layout = attrs.kernel_layout;
    convolution.kernel_layout = attrs.out_layout;
    if (attrs.out_layout.empty()) convolution.kernel_layout = "OIHW";
    convolution.out_layout = attrs.data_layout;
  }
  return ConvolveForWeights(grad, data, convolution, results[0]);
}

absl::Status Correlation(const Tensor& data1, const Tensor& data2, const CorrelationAttrs& attrs,
                         Results& results) {
  return Correlate(data1, data2,
                   {.patch_size = attrs.kernel_size,
                    .patch_stride = attrs.stride1,
                    .max_shift = attrs.max_displacement,
                    .shift_stride = attrs.stride2,
                    .padding = attrs.padding,
                    .multiply = attrs.is_multiply,
                    .layout = attrs.layout},
                   results[0]);
}

}  // namespace opforge::relay::kernels
