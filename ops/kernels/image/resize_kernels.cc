#include <span>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "opforge/eval/kernel.h"
#include "ops/kernels/image/resample.h"
#include "ops/kernels/nn/staging.h"
#include "relay/image/resize.decl.h"
#include "relay/nn/upsampling.decl.h"

namespace opforge::relay::kernels {
namespace {

using image::Mapping;
using image::Method;
using image::Rounding;

// `Mode` is the enum of the resize ops or that of nn.upsampling3d, which cannot crop.
template <typename Mode>
Mapping MappingOf(Mode mode) {
  if (mode == Mode::kHalfPixel) return Mapping::kHalfPixel;
  if (mode == Mode::kAlignCorners) return Mapping::kAlignCorners;
  if (mode == Mode::kAsymmetric) return Mapping::kAsymmetric;
  if (mode == Mode::kPytorchHalfPixel) return Mapping::kPytorchHalfPixel;
  return mode == Mode::kTfHalfPixelForNn ? Mapping::kTfHalfPixel : Mapping::kCrop;
}

template <typename Choice>
Method MethodOf(Choice method, Choice linear) {
  if (method == Choice::kNearestNeighbor) return Method::kNearest;
  return method == linear ? Method::kLinear : Method::kCubic;
}

Rounding RoundingOf(Resize2DAttrs::RoundingMethod method) {
  using enum Resize2DAttrs::RoundingMethod;
  if (method == kRound) return Rounding::kRound;
  if (method == kRoundPreferFloor) return Rounding::kPreferFloor;
  if (method == kRoundPreferCeil) return Rounding::kPreferCeil;
  if (method == kFloor) return Rounding::kFloor;
  return method == kCeil ? Rounding::kCeil : Rounding::kByMapping;
}

template <typename Attrs>
image::Resampling ResamplingOf(const Attrs& attrs) {
  return {.layout = attrs.layout,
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
  return image::Resample(data, ResamplingOf(attrs), results[0]);
}

absl::Status Resize2d(const Tensor& data, const Resize2DAttrs& attrs, Results& results) {
  return image::Resample(data, ResamplingOf(attrs), results[0]);
}

absl::Status Resize3d(const Tensor& data, const Resize3DAttrs& attrs, Results& results) {
  return image::Resample(data, ResamplingOf(attrs), results[0]);
}

absl::Status DynResize2d(const Tensor& data, const Tensor& /*size*/, const Tensor& roi,
                         const Resize2DAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor region, nn::Stage(roi, DType::kFloat64));
  image::Resampling resampling = ResamplingOf(attrs);
  resampling.roi = std::span(region.data<double>(), region.size());
  return image::Resample(data, resampling, results[0]);
}

absl::Status Upsampling(const Tensor& data, const UpSamplingAttrs& attrs, Results& results) {
  return image::Resample(
      data,
      {.layout = attrs.layout,
       .method = MethodOf(attrs.method, UpSamplingAttrs::Method::kBilinear),
       .mapping = attrs.align_corners ? Mapping::kAlignCorners : Mapping::kAsymmetric},
      results[0]);
}

absl::Status Upsampling3d(const Tensor& data, const UpSampling3DAttrs& attrs, Results& results) {
  return image::Resample(data,
                         {.layout = attrs.layout,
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
