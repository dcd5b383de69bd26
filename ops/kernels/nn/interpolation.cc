#include "ops/kernels/nn/interpolation.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace opforge::kernels {
namespace {

double FractionOf(double position) {
  return std::isfinite(position) ? position - std::floor(position) : 0;
}

}  // namespace

int64_t FloorIndex(double position) {
  constexpr double kFar = 0x1p62;
  return static_cast<int64_t>(position > -kFar ? std::floor(std::min(position, kFar)) : -kFar);
}

Taps SingleTap(int64_t index) {
  Taps taps;
  taps.Add(index, 1);
  return taps;
}

Taps LinearTaps(double position) {
  const int64_t index = FloorIndex(position);
  const double fraction = FractionOf(position);
  Taps taps;
  taps.Add(index, 1 - fraction);
  taps.Add(index + 1, fraction);
  return taps;
}

double CubicWeight(double distance, double alpha) {
  if (distance < 1) return (distance - 1) * ((alpha + 2) * distance * distance - distance - 1);
  return alpha * (distance - 1) * (distance - 2) * (distance - 2);
}

Taps CubicTaps(double position, double alpha) {
  const int64_t index = FloorIndex(position);
  const double fraction = FractionOf(position);
  Taps taps;
  for (int i = -1; i <= 2; ++i) taps.Add(index + i, CubicWeight(std::abs(i - fraction), alpha));
  return taps;
}

Taps ClampInside(const Taps& taps, int64_t extent) {
  Taps inside;
  for (const Tap& tap : taps) inside.Add(std::clamp<int64_t>(tap.index, 0, extent - 1), tap.weight);
  return inside;
}

Taps DropOutside(const Taps& taps, int64_t extent) {
  Taps inside;
  for (const Tap& tap : taps) {
    if (tap.index >= 0 && tap.index < extent) inside.Add(tap.index, tap.weight);
  }
  return inside;
}

Taps Normalized(const Taps& taps) {
  double total = 0;
  for (const Tap& tap : taps) total += tap.weight;
  Taps scaled;
  for (const Tap& tap : taps) scaled.Add(tap.index, tap.weight / total);
  return scaled;
}

void Stencil::Extend(const Taps& taps, int64_t extent) {
  // From the back, so that no entry is overwritten before it is read.
  for (int i = size_ - 1; i >= 0; --i) {
    const Tap outer = taps_[i];
    int slot = i * taps.size();
    for (const Tap& tap : taps) {
      taps_[slot++] = {outer.index * extent + tap.index, outer.weight * tap.weight};
    }
  }
  size_ *= taps.size();
}

}  // namespace opforge::kernels
