#include "absl/status/status.h"
#include "onnx/image/sampling.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/image/sampling.h"
#include "ops/onnx/adapter.h"
#include "ops/onnx/nn/windows.h"

namespace opforge::onnx::kernels {

absl::Status GridSample(const Tensor& x, const Tensor& grid, const GridSampleAttrs& attrs,
                        Results& results) {
  OPFORGE_RETURN_IF_ERROR(RequireFewSpatialAxes(x));
  using enum GridSampleAttrs::Mode;
  using enum GridSampleAttrs::PaddingMode;
  const Interpolation blend =
      attrs.mode == kLinear ? Interpolation::kLinear : Interpolation::kCubic;
  const Border beyond = attrs.padding_mode == kBorder ? Border::kEdge : Border::kReflection;
  return SampleGrid(x, grid,
                    {.layout = ChannelsFirst(x.rank() - 2),
                     .method = attrs.mode == kNearest ? Interpolation::kNearest : blend,
                     .border = attrs.padding_mode == kZeros ? Border::kZeros : beyond,
                     .align_corners = attrs.align_corners,
                     .coordinates_last = true},
                    results[0]);
}

absl::Status AffineGrid(const Tensor& theta, const Tensor& /*size*/, const AffineGridAttrs& attrs,
                        Results& results) {
  return MakeAffineGrid(theta, attrs.align_corners, /*coordinates_last=*/true, results[0]);
}

}  // namespace opforge::onnx::kernels
