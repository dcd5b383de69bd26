#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "onnx/nn/convolution.decl.h"
#include "onnx/quantize/products.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/nn/convolution.h"
#include "ops/onnx/adapter.h"
#include "ops/onnx/nn/windows.h"

namespace opforge::onnx::kernels {
namespace {

// `transposed` weights have their input channels first.
Convolution ConvolutionOf(const Stepping& stepping, int64_t groups, const Tensor* bias,
                          bool transposed = false) {
  constexpr std::string_view kWeightLayouts[2][3] = {{"OIW", "OIHW", "OIDHW"},
                                                     {"IOW", "IOHW", "IODHW"}};
  const int rank = stepping.steps().rank();
  return {.steps = stepping.steps(),
          .groups = groups,
          .data_layout = ChannelsFirst(rank),
          .kernel_layout = kWeightLayouts[transposed ? 1 : 0][rank - 1],
          .out_layout = ChannelsFirst(rank),
          .bias = bias};
}

}  // namespace

absl::Status Conv(const Tensor& x, const Tensor& w, const Tensor* b, const ConvAttrs& attrs,
                  Results& results) {
  OPFORGE_RETURN_IF_ERROR(RequireFewSpatialAxes(x));
  const Stepping stepping = SlidingOver(x, attrs, w.shape(), results[0]);
  return Convolve(x, w, ConvolutionOf(stepping, attrs.group, b), results[0]);
}

absl::Status ConvInteger(const Tensor& x, const Tensor& w, const Tensor* x_zero_point,
                         const Tensor* w_zero_point, const ConvAttrs& attrs, Results& results) {
  OPFORGE_RETURN_IF_ERROR(RequireFewSpatialAxes(x));
  const Stepping stepping = SlidingOver(x, attrs, w.shape(), results[0]);
  Convolution convolution = ConvolutionOf(stepping, attrs.group, nullptr);
  convolution.data_zero = x_zero_point;
  convolution.weight_zeros = w_zero_point;
  return Convolve(x, w, convolution, results[0]);
}

absl::Status ConvTranspose(const Tensor& x, const Tensor& w, const Tensor* b,
                           const ConvTransposeAttrs& attrs, Results& results) {
  OPFORGE_RETURN_IF_ERROR(RequireFewSpatialAxes(x));
  using enum ConvTransposeAttrs::AutoPad;
  Stepping stepping(attrs, x.rank() - 2);
  const bool sized = attrs.output_shape && !attrs.output_shape->empty();
  if (sized || attrs.auto_pad == kSAMEUPPER || attrs.auto_pad == kSAMELOWER) {
    stepping.PadToFit(results[0].shape(), x.shape(), w.shape(), attrs.auto_pad == kSAMEUPPER,
                      ListOr(attrs.output_padding, x.rank() - 2, 0));
  }
  return ConvolveTransposed(x, w, ConvolutionOf(stepping, attrs.group, b, /*transposed=*/true),
                            results[0]);
}

absl::Status DeformConv(const Tensor& x, const Tensor& w, const Tensor& offset, const Tensor* b,
                        const Tensor* mask, const DeformConvAttrs& attrs, Results& results) {
  OPFORGE_RETURN_IF_ERROR(RequireFewSpatialAxes(x));
  const Stepping stepping(attrs, x.rank() - 2);
  return ConvolveDeformed(x, w, ConvolutionOf(stepping, attrs.group, b),
                          {offset, mask, attrs.offset_group}, results[0]);
}

absl::Status Col2Im(const Tensor& input, const Tensor& /*image_shape*/, const Tensor& block_shape,
                    const Col2ImAttrs& attrs, Results& results) {
  OPFORGE_RETURN_IF_ERROR(RequireFewSpatialAxes(results[0]));
  const Extents sizes = IntegersOf(block_shape);
  Window window =
      MakeWindow(Stepping(attrs, sizes.size()).steps(), results[0].shape(), sizes, sizes);
  // No tensor has the number of windows along an axis as an extent.
  for (WindowAxis& axis : window) {
    axis.count = (axis.extent + axis.after - axis.Position(0, axis.size - 1) - 1) / axis.stride + 1;
  }
  return FoldColumns(input, window, results[0]);
}

}  // namespace opforge::onnx::kernels
