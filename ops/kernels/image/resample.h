// Resizing along any of a tensor's axes.

#ifndef OPFORGE_OPS_KERNELS_IMAGE_RESAMPLE_H_
#define OPFORGE_OPS_KERNELS_IMAGE_RESAMPLE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// The schemas describe these three, as the choices of the ops that resize.
enum class Interpolation : uint8_t { kNearest, kLinear, kCubic };
enum class CoordinateMapping : uint8_t {
  kHalfPixel,
  kHalfPixelSymmetric,
  kAlignCorners,
  // Like kAlignCorners, but by the whole size of the result even if `sizes` has fractions.
  kAlignWholeCorners,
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
  std::vector<int> axes;
  Interpolation method;
  CoordinateMapping mapping;
  NearestRounding rounding = NearestRounding::kByMapping;
  // The starts and then the ends of the region that kCrop reads. Empty for all of the data.
  std::span<const double> roi = {};
  // The size of each of `axes` in the result before it was cut to a whole number. It decides the
  // positions that are read, for every mapping but kCrop. Empty if the sizes were whole.
  std::span<const double> sizes = {};
  double cubic_alpha = -0.5;
  bool cubic_exclude = false;
  double extrapolation_value = 0;
  // Whether the filter is stretched where an axis shrinks, so that every element has its share.
  bool antialias = false;
  // Whether a blend of integers is rounded to the nearest, or else toward zero.
  bool round_integers = false;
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

// Rounds a value that only just misses an integer, before it is truncated. Otherwise an even area
// of 255 could come out as 254.
double SnapToInteger(double value);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_IMAGE_RESAMPLE_H_
