// Resizing over one, two or three spatial axes, in any layout that keeps them whole.

#ifndef OPFORGE_OPS_KERNELS_IMAGE_RESAMPLE_H_
#define OPFORGE_OPS_KERNELS_IMAGE_RESAMPLE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// The schema describes these three, as the choices of Resize2DAttrs.
enum class Interpolation : uint8_t { kNearest, kLinear, kCubic };
enum class CoordinateMapping : uint8_t {
  kHalfPixel,
  kAlignCorners,
  kAsymmetric,
  kPytorchHalfPixel,
  kTfHalfPixel,
  kCrop,
};
enum class NearestRounding : uint8_t {
  kByMapping,
  kRound,
  kPreferFloor,
  kPreferCeil,
  kFloor,
  kCeil
};

struct Resampling {
  std::string_view layout;
  Interpolation method;
  CoordinateMapping mapping;
  NearestRounding rounding = NearestRounding::kByMapping;
  // The starts and then the ends of the region that kCrop reads. Empty for all of the data.
  std::span<const double> roi = {};
  // The size of each spatial axis of the result before it was cut to a whole number. It decides the
  // positions that are read, for every mapping but kCrop. Empty if the sizes were whole.
  std::span<const double> sizes = {};
  double cubic_alpha = -0.5;
  bool cubic_exclude = false;
  double extrapolation_value = 0;
};

// Resizes `data` to the shape of `result`.
absl::Status Resample(const Tensor& data, const Resampling& resampling, const Tensor& result);

// Where element `index` of `count` lies, if they run evenly from `start` to `end` of an axis whose
// first element is at 0 and whose last is at 1.
double CropPosition(int64_t index, int64_t count, double start, double end, int64_t extent);

// Whether `position` lies between the first and last element of an axis.
inline bool IsInside(double position, int64_t extent) {
  return position >= 0 && position <= static_cast<double>(extent - 1);
}

// Rounds those float64 `values` that only just miss an integer, before all are truncated.
// Otherwise an even area of 255 could come out as 254.
void SnapToIntegers(const Tensor& values);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_IMAGE_RESAMPLE_H_
