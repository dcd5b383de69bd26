#include "ops/kernels/nn/interpolation.h"

#include <cmath>
#include <cstdint>

namespace opforge::kernels {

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

Taps Normalized(const Taps& taps) {
  double total = 0;
  for (const Tap& tap : taps) total += tap.weight;
  Taps scaled;
  for (const Tap& tap : taps) scaled.Add(tap.index, tap.weight / total);
  return scaled;
}

}  // namespace opforge::kernels
