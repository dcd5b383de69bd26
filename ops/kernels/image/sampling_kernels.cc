#include "absl/status/status.h"
#include "opforge/eval/kernel.h"
#include "ops/kernels/image/sampling.h"
#include "relay/image/sampling.decl.h"

namespace opforge::relay::kernels {

absl::Status CropAndResize(const Tensor& data, const Tensor& boxes, const Tensor& box_indices,
                           const CropAndResizeAttrs& attrs, Results& results) {
  const bool linear = attrs.method == CropAndResizeAttrs::Method::kBilinear;
  return image::CropBoxes(data, boxes, box_indices,
                          {.layout = attrs.layout,
                           .method = linear ? image::Method::kLinear : image::Method::kNearest,
                           .extrapolation_value = attrs.extrapolation_value},
                          results[0]);
}

absl::Status AffineGrid(const Tensor& data, const AffineGridAttrs& /*attrs*/, Results& results) {
  return image::MakeAffineGrid(data, results[0]);
}

absl::Status GridSample(const Tensor& data, const Tensor& grid, const GridSampleAttrs& attrs,
                        Results& results) {
  using enum GridSampleAttrs::Method;
  using enum GridSampleAttrs::PaddingMode;
  image::GridSampling sampling = {.layout = attrs.layout,
                                  .method = image::Method::kLinear,
                                  .border = image::Border::kZeros,
                                  .align_corners = attrs.align_corners};
  if (attrs.method == kNearest) sampling.method = image::Method::kNearest;
  if (attrs.method == kBicubic) sampling.method = image::Method::kCubic;
  if (attrs.padding_mode == kBorder) sampling.border = image::Border::kEdge;
  if (attrs.padding_mode == kReflection) sampling.border = image::Border::kReflection;
  return image::SampleGrid(data, grid, sampling, results[0]);
}

}  // namespace opforge::relay::kernels
