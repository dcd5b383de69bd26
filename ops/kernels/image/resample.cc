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

  bool IsAntialiased() const { return resampling_.antialias && Scale() < 1; }

  // The taps of a filter that is wider by as much as the axis shrinks.
  std::vector<Tap> StretchedTapsOf(int64_t index) const {
    const bool linear = resampling_.method == Interpolation::kLinear;
    // Beyond the ends the value is extrapolated anyway.
    const double position = IsExtrapolated(index) ? 0 : Position(index);
    const double reach = (linear ? 1 : 2) / Scale();
    std::vector<Tap> taps;
    double total = 0;
    for (int64_t i = FloorIndex(position - reach) + 1; i <= FloorIndex(position + reach); ++i) {
      if (resampling_.cubic_exclude && (i < 0 || i >= extent_)) continue;
      const double distance = std::abs(static_cast<double>(i) - position) * Scale();
      const double weight = linear ? 1 - distance : CubicWeight(distance, resampling_.cubic_alpha);
      if (weight != 0) taps.push_back({std::clamp<int64_t>(i, 0, extent_ - 1), weight});
      total += weight;
    }
    for (Tap& tap : taps) tap.weight /= total;
    return taps;
  }

  // From the first to the last element that a blend reads.
  IndexRange Reach(int64_t index) const {
    const auto hull = [](const auto& taps) -> IndexRange {
      if (taps.size() == 0) return {0, 0};
      return {taps.begin()->index, (taps.end() - 1)->index + 1};
    };
    return IsAntialiased() ? hull(StretchedTapsOf(index)) : hull(TapsOf(index));
  }

 private:
  double Scale() const { return size_ / static_cast<double>(extent_); }

  // From a distance in the result to one in the data. Dividing last makes a position halfway
  // between two elements exact.
  double Unscaled(double distance) const {
    const double exact = distance * static_cast<double>(extent_) / size_;
    if (size_ == static_cast<double>(count_)) return exact;
    // The size then comes from a float32, whose error must not tip a position over to the next
    // element.
    const double half = std::round(2 * exact) / 2;
    return static_cast<float>(exact) == static_cast<float>(half) ? half : exact;
  }

  double Position(int64_t index) const {
    const auto i = static_cast<double>(index);
    const auto n = static_cast<double>(extent_);
    const auto whole = static_cast<double>(count_);
    switch (resampling_.mapping) {
      case CoordinateMapping::kHalfPixel:
        return Unscaled(i + 0.5) - 0.5;
      case CoordinateMapping::kHalfPixelSymmetric:
        return Unscaled(i + 0.5 - whole / 2) + (n - 1) / 2;
      case CoordinateMapping::kAlignCorners:
        return size_ <= 1 ? 0 : i * (n - 1) / (size_ - 1);
      case CoordinateMapping::kAlignWholeCorners:
        return count_ == 1 ? 0 : i * (n - 1) / (whole - 1);
      case CoordinateMapping::kAsymmetric:
        return Unscaled(i);
      case CoordinateMapping::kPytorchHalfPixel:
        return size_ <= 1 ? 0 : Unscaled(i + 0.5) - 0.5;
      case CoordinateMapping::kTfHalfPixel:
        return Unscaled(i + 0.5);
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

// Blends along one axis. `from` and `to` start at the slices `source` and `target` of the whole.
template <typename T, typename TapsOf>
void BlendSlices(const Tensor& from, int axis, const Tensor& to, int64_t source, int64_t target,
                 const TapsOf& taps_of) {
  CombineSlices<T>(
      from, axis, to, [&](int64_t index) { return taps_of(index + target); },
      [source](const auto& taps, const T* in, int64_t inner, T* __restrict out) {
        for (int64_t j = 0; j < inner; ++j) out[j] = 0;
        for (const Tap& tap : taps) {
          const auto weight = static_cast<T>(tap.weight);
          const T* slice = in + (tap.index - source) * inner;
          for (int64_t j = 0; j < inner; ++j) out[j] += weight * slice[j];
        }
      });
}

// `band` is cut along axes[cut].
template <typename T>
absl::Status InterpolateAs(const Tensor& data, const Resampling& resampling,
                           std::span<const AxisMap> maps, int cut, const Band& band,
                           const Tensor& result) {
  const std::span<const int> axes = resampling.axes;
  OPFORGE_RETURN_IF_ERROR(
      RunPasses(data, axes, result, [&](int i, const Tensor& from, const Tensor& to) {
        const Band start = i == cut ? band : Band{};
        if (maps[i].IsAntialiased()) {
          BlendSlices<T>(from, axes[i], to, start.source, start.target,
                         [&](int64_t index) { return maps[i].StretchedTapsOf(index); });
        } else {
          BlendSlices<T>(from, axes[i], to, start.source, start.target,
                         [&](int64_t index) { return maps[i].TapsOf(index); });
        }
      }));
  if (resampling.mapping != CoordinateMapping::kCrop) return absl::OkStatus();
  // After all passes, so that none blends this value with others.
  const auto value = static_cast<T>(resampling.extrapolation_value);
  for (int i = 0; i < std::ssize(axes); ++i) {
    const int64_t first = i == cut ? band.target : 0;
    CombineSlices<T>(
        result, axes[i], result,
        [&](int64_t index) { return int{maps[i].IsExtrapolated(first + index)}; },
        [&](int outside, const T*, int64_t inner, T* out) {
          if (outside != 0) std::fill_n(out, inner, value);
        });
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Resample(const Tensor& data, const Resampling& resampling, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  if (data.size() == 0) return ValueError("an empty axis cannot be resized to have elements");
  const std::span<const int> axes = resampling.axes;
  std::vector<AxisMap> maps;
  maps.reserve(axes.size());
  for (int i = 0; i < std::ssize(axes); ++i) {
    maps.emplace_back(resampling, i, data.dim(axes[i]), result.dim(axes[i]));
  }
  if (resampling.method == Interpolation::kNearest || axes.empty()) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, result.dtype()));
    Tensor fill;
    if (resampling.mapping == CoordinateMapping::kCrop) {
      OPFORGE_ASSIGN_OR_RETURN(fill, ScalarOf(resampling.extrapolation_value, result.dtype()));
    }
    const auto source = [&](int axis, int64_t index) {
      const auto found = std::ranges::find(axes, axis);
      return found == axes.end() ? index : maps[found - axes.begin()].Nearest(index);
    };
    return Remap(in, source, fill, result);
  }
  const DType dtype = RealDType(result.dtype());
  const auto cut = static_cast<int>(std::ranges::min_element(axes) - axes.begin());
  const auto interpolate = [&](const Tensor& in, const Tensor& out, const Band& band) {
    OPFORGE_RETURN_IF_ERROR(DispatchFloat(dtype, [&]<typename T>() {
      return InterpolateAs<T>(in, resampling, maps, cut, band, out);
    }));
    if (KindOf(result.dtype()) == DTypeKind::kFloat) return absl::OkStatus();
    for (double& value : std::span(out.mutable_data<double>(), out.size())) {
      value = resampling.round_integers ? std::nearbyint(value) : SnapToInteger(value);
    }
    return absl::OkStatus();
  };
  return InBands(
      data, axes[cut], dtype, result, [&](int64_t index) { return maps[cut].Reach(index); },
      interpolate);
}

double CropPosition(int64_t index, int64_t count, double start, double end, int64_t extent) {
  const double share =
      count == 1 ? 0.5 : static_cast<double>(index) / static_cast<double>(count - 1);
  // std::lerp is exact at both ends, so a region that ends at 1 stays inside.
  const auto last = static_cast<double>(extent - 1);
  return std::lerp(start * last, end * last, share);
}

double SnapToInteger(double value) {
  const double whole = std::round(value);
  return std::abs(value - whole) <= std::max(1e-9, 1e-12 * std::abs(whole)) ? whole : value;
}

}  // namespace opforge::kernels
