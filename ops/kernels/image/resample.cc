#include "ops/kernels/image/resample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "opforge/core/errors.h"
#include "ops/kernels/movement/remap.h"
#include "ops/kernels/nn/interpolation.h"
#include "ops/kernels/nn/separable.h"
#include "ops/kernels/nn/staging.h"

namespace opforge::kernels {
namespace {

// One spatial axis, of `extent` elements in the data and `count` in the result.
class AxisMap {
 public:
  AxisMap(const Resampling& resampling, int number, int64_t extent, int64_t count)
      : resampling_(resampling),
        extent_(extent),
        count_(count),
        size_(resampling.sizes.empty() ? static_cast<double>(count) : resampling.sizes[number]) {
    if (resampling.roi.empty()) return;
    start_ = resampling.roi[number];
    end_ = resampling.roi[resampling.roi.size() / 2 + number];
  }

  bool IsExtrapolated(int64_t index) const {
    return resampling_.mapping == CoordinateMapping::kCrop && !IsInside(Position(index), extent_);
  }

  int64_t Nearest(int64_t index) const {
    if (IsExtrapolated(index)) return kFill;
    return std::clamp<int64_t>(FloorIndex(Rounded(Position(index))), 0, extent_ - 1);
  }

  Taps TapsOf(int64_t index) const {
    const double position = Position(index);
    if (resampling_.method == Interpolation::kLinear) {
      return ClampInside(LinearTaps(position), extent_);
    }
    const Taps taps = CubicTaps(position, resampling_.cubic_alpha);
    if (resampling_.cubic_exclude) return Normalized(DropOutside(taps, extent_));
    return ClampInside(taps, extent_);
  }

 private:
  // Each formula divides last, so that a position halfway between two elements is exact.
  double Position(int64_t index) const {
    const auto i = static_cast<double>(index);
    const auto n = static_cast<double>(extent_);
    const double m = size_;
    switch (resampling_.mapping) {
      case CoordinateMapping::kHalfPixel:
        return (i + 0.5) * n / m - 0.5;
      case CoordinateMapping::kAlignCorners:
        return m <= 1 ? 0 : i * (n - 1) / (m - 1);
      case CoordinateMapping::kAsymmetric:
        return i * n / m;
      case CoordinateMapping::kPytorchHalfPixel:
        return m <= 1 ? 0 : (i + 0.5) * n / m - 0.5;
      case CoordinateMapping::kTfHalfPixel:
        return (i + 0.5) * n / m;
      case CoordinateMapping::kCrop:
        break;
    }
    return CropPosition(index, count_, start_, end_, extent_);
  }

  double Rounded(double position) const {
    // Forgives a region or a size that, in float32, only just misses an element.
    const bool is_exact =
        resampling_.mapping != CoordinateMapping::kCrop && size_ == static_cast<double>(count_);
    const double slack = is_exact ? 0 : 1e-5;
    NearestRounding rounding = resampling_.rounding;
    if (rounding == NearestRounding::kByMapping &&
        resampling_.mapping == CoordinateMapping::kAlignCorners) {
      rounding = NearestRounding::kRound;
    }
    switch (rounding) {
      case NearestRounding::kRound:
        return std::round(position);
      case NearestRounding::kPreferFloor:
        return std::ceil(position - 0.5);
      case NearestRounding::kPreferCeil:
        return std::floor(position + 0.5);
      case NearestRounding::kCeil:
        return std::ceil(position - slack);
      case NearestRounding::kByMapping:
      case NearestRounding::kFloor:
        break;
    }
    return std::floor(position + slack);
  }

  const Resampling& resampling_;
  int64_t extent_;
  int64_t count_;
  double size_;
  double start_ = 0;
  double end_ = 1;
};

template <typename T>
void Blend(const Taps& taps, const T* in, int64_t inner, T* __restrict out) {
  for (int64_t j = 0; j < inner; ++j) out[j] = 0;
  for (const Tap& tap : taps) {
    const auto weight = static_cast<T>(tap.weight);
    for (int64_t j = 0; j < inner; ++j) out[j] += weight * in[tap.index * inner + j];
  }
}

template <typename T>
absl::Status InterpolateAs(const Tensor& data, const Resampling& resampling,
                           std::span<const int> axes, std::span<const AxisMap> maps,
                           const Tensor& result) {
  OPFORGE_RETURN_IF_ERROR(
      RunPasses(data, axes, result, [&](int i, const Tensor& from, const Tensor& to) {
        CombineSlices<T>(
            from, axes[i], to, [&](int64_t index) { return maps[i].TapsOf(index); },
            [](const Taps& taps, const T* in, int64_t inner, T* out) {
              Blend(taps, in, inner, out);
            });
      }));
  if (resampling.mapping != CoordinateMapping::kCrop) return absl::OkStatus();
  // After all passes, so that none blends this value with others.
  const auto value = static_cast<T>(resampling.extrapolation_value);
  for (size_t i = 0; i < axes.size(); ++i) {
    CombineSlices<T>(
        result, axes[i], result, [&](int64_t index) { return int{maps[i].IsExtrapolated(index)}; },
        [&](int outside, const T*, int64_t inner, T* out) {
          if (outside != 0) std::fill_n(out, inner, value);
        });
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Resample(const Tensor& data, const Resampling& resampling, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const std::vector<int> axes = SpatialAxes(resampling.layout);
  std::vector<AxisMap> maps;
  maps.reserve(axes.size());
  for (int i = 0; i < std::ssize(axes); ++i) {
    maps.emplace_back(resampling, i, data.dim(axes[i]), result.dim(axes[i]));
  }

  if (resampling.method == Interpolation::kNearest) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, result.dtype()));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor fill,
                             ScalarOf(resampling.extrapolation_value, result.dtype()));
    const auto source = [&](int axis, int64_t index) {
      const auto found = std::ranges::find(axes, axis);
      return found == axes.end() ? index : maps[found - axes.begin()].Nearest(index);
    };
    return Remap(in, source, fill, result);
  }

  const DType dtype = RealDType(result.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
  return Produce(result, dtype, {}, [&](const Tensor& out) {
    OPFORGE_RETURN_IF_ERROR(DispatchFloat(
        dtype, [&]<typename T>() { return InterpolateAs<T>(in, resampling, axes, maps, out); }));
    if (KindOf(result.dtype()) != DTypeKind::kFloat) SnapToIntegers(out);
    return absl::OkStatus();
  });
}

double CropPosition(int64_t index, int64_t count, double start, double end, int64_t extent) {
  const double share =
      count == 1 ? 0.5 : static_cast<double>(index) / static_cast<double>(count - 1);
  // std::lerp is exact at both ends, so a region that ends at 1 stays inside.
  const auto last = static_cast<double>(extent - 1);
  return std::lerp(start * last, end * last, share);
}

void SnapToIntegers(const Tensor& values) {
  for (double& value : std::span(values.mutable_data<double>(), values.size())) {
    const double whole = std::round(value);
    if (std::abs(value - whole) <= 1e-12 * std::max(1.0, std::abs(whole))) value = whole;
  }
}

}  // namespace opforge::kernels
