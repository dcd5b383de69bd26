#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/status/status.h"
#include "onnx/image/resize.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/image/resample.h"
#include "ops/kernels/movement/elements.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

CoordinateMapping MappingOf(ResizeAttrs::CoordinateTransformationMode mode) {
  using enum ResizeAttrs::CoordinateTransformationMode;
  if (mode == kHalfPixel) return CoordinateMapping::kHalfPixel;
  if (mode == kHalfPixelSymmetric) return CoordinateMapping::kHalfPixelSymmetric;
  if (mode == kPytorchHalfPixel) return CoordinateMapping::kPytorchHalfPixel;
  if (mode == kAlignCorners) return CoordinateMapping::kAlignWholeCorners;
  if (mode == kAsymmetric) return CoordinateMapping::kAsymmetric;
  return mode == kTfHalfPixelForNn ? CoordinateMapping::kTfHalfPixel : CoordinateMapping::kCrop;
}

NearestRounding RoundingOf(ResizeAttrs::NearestMode mode) {
  using enum ResizeAttrs::NearestMode;
  if (mode == kRoundPreferFloor) return NearestRounding::kPreferFloor;
  if (mode == kRoundPreferCeil) return NearestRounding::kPreferCeil;
  return mode == kFloor ? NearestRounding::kFloor : NearestRounding::kCeil;
}

// The size of each of `axes` in the result, before it was made a whole number.
std::vector<double> ExactSizes(const Tensor& x, const Extents& axes, const Tensor* scales,
                               const Tensor* sizes, ResizeAttrs::KeepAspectRatioPolicy policy) {
  using enum ResizeAttrs::KeepAspectRatioPolicy;
  const bool sized = sizes != nullptr && sizes->size() > 0;
  std::vector<double> exact;
  std::vector<double> ratios;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const auto extent = static_cast<double>(x.shape()[axes[i]]);
    exact.push_back(sized ? ElementAs<double>(*sizes, i) : extent * ElementAs<double>(*scales, i));
    ratios.push_back(exact.back() / extent);
  }
  if (!sized || policy == kStretch) return exact;
  const double ratio = policy == kNotLarger ? std::ranges::min(ratios) : std::ranges::max(ratios);
  for (size_t i = 0; i < axes.size(); ++i)
    exact[i] = ratio * static_cast<double>(x.shape()[axes[i]]);
  return exact;
}

}  // namespace

absl::Status Resize(const Tensor& x, const Tensor* roi, const Tensor* scales, const Tensor* sizes,
                    const ResizeAttrs& attrs, Results& results) {
  Extents axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  if (attrs.axes && !attrs.axes->empty()) {
    axes.clear();
    for (const int64_t axis : *attrs.axes)
      axes.push_back(static_cast<int64_t>(AxisIndex(axis, x.rank())));
  }
  Resampling resampling = {.axes = {},
                           .method = Interpolation::kNearest,
                           .mapping = MappingOf(attrs.coordinate_transformation_mode),
                           .rounding = RoundingOf(attrs.nearest_mode),
                           .cubic_alpha = attrs.cubic_coeff_a,
                           .cubic_exclude = attrs.exclude_outside,
                           .extrapolation_value = attrs.extrapolation_value,
                           .antialias = attrs.antialias,
                           .round_integers = true};
  if (attrs.mode == ResizeAttrs::Mode::kLinear) resampling.method = Interpolation::kLinear;
  if (attrs.mode == ResizeAttrs::Mode::kCubic) resampling.method = Interpolation::kCubic;
  const bool crops = resampling.mapping == CoordinateMapping::kCrop;
  const std::vector<double> exact =
      ExactSizes(x, axes, scales, sizes, attrs.keep_aspect_ratio_policy);
  std::vector<double> changed;
  std::vector<double> region;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const double start = crops ? ElementAs<double>(*roi, i) : 0;
    const double end = crops ? ElementAs<double>(*roi, std::ssize(axes) + i) : 1;
    if (exact[i] == static_cast<double>(x.shape()[axes[i]]) && start == 0 && end == 1) continue;
    region.insert(region.begin() + std::ssize(changed), start);
    region.push_back(end);
    const bool at_start = resampling.mapping == CoordinateMapping::kPytorchHalfPixel &&
                          results[0].shape()[axes[i]] == 1;
    changed.push_back(at_start ? std::min(exact[i], 1.0) : exact[i]);
    resampling.axes.push_back(static_cast<int>(axes[i]));
  }
  resampling.sizes = changed;
  resampling.roi = region;
  return Resample(x, resampling, results[0]);
}

absl::Status Resize11(const Tensor& x, const Tensor& roi, const Tensor& scales, const Tensor* sizes,
                      const ResizeAttrs& attrs, Results& results) {
  return Resize(x, &roi, &scales, sizes, attrs, results);
}

}  // namespace opforge::onnx::kernels
