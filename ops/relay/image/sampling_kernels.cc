#include "absl/status/status.h"
#include "ops/kernels/image/sampling.h"
#include "ops/relay/adapter.h"
#include "relay/image/sampling.decl.h"

namespace opforge::relay::kernels {

absl::Status CropAndResize(const Tensor& data, const Tensor& boxes, const Tensor& box_indices,
                           const CropAndResizeAttrs& attrs, Results& results) {
  const bool linear = attrs.method == CropAndResizeAttrs::Method::kBilinear;
  return CropBoxes(data, boxes, box_indices,
                   {.layout = attrs.layout,
                    .method = linear ? Interpolation::kLinear : Interpolation::kNearest,
                    .extrapolation_value = attrs.extrapolation_value},
                   results[0]);
}

absl::Status AffineGrid(const Tensor& data, const AffineGridAttrs& /*attrs*/, Results& results) {
  return MakeAffineGrid(data, /*align_corners=*/true, /*coordinates_last=*/false, results[0]);
}

absl::Status GridSample(const Tensor& data, const Tensor& grid, const GridSampleAttrs& attrs,
                        Results& results) {
  using enum GridSampleAttrs::Method;
  using enum GridSampleAttrs::PaddingMode;
  GridSampling sampling = {.layout = attrs.layout,
                           .method = Interpolation::kLinear,
                           .border = Border::kZeros,
                           .align_corners = attrs.align_corners};
  if (attrs.method == kNearest) sampling.method = Interpolation::kNearest;
  if (attrs.method == kBicubic) sampling.method = Interpolation::kCubic;
  if (attrs.padding_mode == kBorder) sampling.border = Border::kEdge;
  if (attrs.padding_mode == kReflection) sampling.border = Border::kReflection;
  return SampleGrid(data, grid, sampling, results[0]);
}

}  // namespace opforge::relay::kernels
