#include <span>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/image/resample.h"
#include "ops/kernels/nn/separable.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/image/resize.decl.h"
#include "relay/nn/upsampling.decl.h"

namespace opforge::relay::kernels {
namespace {

// `Mode` is the enum of the resize ops or that of nn.upsampling3d, which cannot crop.
template <typename Mode>
CoordinateMapping MappingOf(Mode mode) {
  if (mode == Mode::kHalfPixel) return CoordinateMapping::kHalfPixel;
  if (mode == Mode::kAlignCorners) return CoordinateMapping::kAlignCorners;
  if (mode == Mode::kAsymmetric) return CoordinateMapping::kAsymmetric;
  if (mode == Mode::kPytorchHalfPixel) return CoordinateMapping::kPytorchHalfPixel;
  return mode == Mode::kTfHalfPixelForNn ? CoordinateMapping::kTfHalfPixel
                                         : CoordinateMapping::kCrop;
}

template <typename Choice>
Interpolation MethodOf(Choice method, Choice linear) {
  if (method == Choice::kNearestNeighbor) return Interpolation::kNearest;
  return method == linear ? Interpolation::kLinear : Interpolation::kCubic;
}

NearestRounding RoundingOf(Resize2DAttrs::RoundingMethod method) {
  using enum Resize2DAttrs::RoundingMethod;
  if (method == kRound) return NearestRounding::kRound;
  if (method == kRoundPreferFloor) return NearestRounding::kPreferFloor;
  if (method == kRoundPreferCeil) return NearestRounding::kPreferCeil;
  if (method == kFloor) return NearestRounding::kFloor;
  return method == kCeil ? NearestRounding::kCeil : NearestRounding::kByMapping;
}

template <typename Attrs>
Resampling ResamplingOf(const Attrs& attrs) {
  return {.axes = SpatialAxes(attrs.layout),
          .method = MethodOf(attrs.method, Attrs::Method::kLinear),
          .mapping = MappingOf(attrs.coordinate_transformation_mode),
          .rounding = RoundingOf(attrs.rounding_method),
          .roi = attrs.roi ? std::span<const double>(*attrs.roi) : std::span<const double>(),
          .cubic_alpha = attrs.cubic_alpha,
          .cubic_exclude = attrs.cubic_exclude != 0,
          .extrapolation_value = attrs.extrapolation_value};
}

}  // namespace

absl::Status Resize1d(const Tensor& data, const Resize1DAttrs& attrs, Results& results) {
  return Resample(data, ResamplingOf(attrs), results[0]);
}

absl::Status Resize2d(const Tensor& data, const Resize2DAttrs& attrs, Results& results) {
  return Resample(data, ResamplingOf(attrs), results[0]);
}

absl::Status Resize3d(const Tensor& data, const Resize3DAttrs& attrs, Results& results) {
  return Resample(data, ResamplingOf(attrs), results[0]);
}

absl::Status DynResize2d(const Tensor& data, const Tensor& size, const Tensor& roi,
                         const Resize2DAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor region, Stage(roi, DType::kFloat64));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor sizes, Stage(size, DType::kFloat64));
  Resampling resampling = ResamplingOf(attrs);
  resampling.sizes = std::span(sizes.data<double>(), sizes.size());
  resampling.roi = std::span(region.data<double>(), region.size());
  return Resample(data, resampling, results[0]);
}

absl::Status Upsampling(const Tensor& data, const UpSamplingAttrs& attrs, Results& results) {
  return Resample(data,
                  {.axes = SpatialAxes(attrs.layout),
                   .method = MethodOf(attrs.method, UpSamplingAttrs::Method::kBilinear),
                   .mapping = attrs.align_corners ? CoordinateMapping::kAlignCorners
                                                  : CoordinateMapping::kAsymmetric},
                  results[0]);
}

absl::Status Upsampling3d(const Tensor& data, const UpSampling3DAttrs& attrs, Results& results) {
  return Resample(data,
                  {.axes = SpatialAxes(attrs.layout),
                   .method = MethodOf(attrs.method, UpSampling3DAttrs::Method::kTrilinear),
                   .mapping = MappingOf(attrs.coordinate_transformation_mode)},
                  results[0]);
}

// The scales matter only to the rule, which has sized the result.
absl::Status DynUpsampling(const Tensor& data, const Tensor& /*scale_h*/, const Tensor& /*scale_w*/,
                           const UpSamplingAttrs& attrs, Results& results) {
  return Upsampling(data, attrs, results);
}

absl::Status DynUpsampling3d(const Tensor& data, const Tensor& /*scale_d*/,
                             const Tensor& /*scale_h*/, const Tensor& /*scale_w*/,
                             const UpSampling3DAttrs& attrs, Results& results) {
  return Upsampling3d(data, attrs, results);
}

}  // namespace opforge::relay::kernels
