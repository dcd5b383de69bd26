// Multiplication of integers by a fraction, without floating point.

#ifndef OPFORGE_OPS_KERNELS_MATH_FIXED_POINT_H_
#define OPFORGE_OPS_KERNELS_MATH_FIXED_POINT_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "opforge/core/dtype.h"

namespace opforge::kernels {

enum class Halves : uint8_t { kUpward, kAwayFromZero };

// value * multiplier * 2^(shift - 31), rounded to the nearest integer. `value` has at most 65 bits.
// A result beyond int64 may come out smaller, but is still beyond it.
inline __int128 ScaleFixedPoint(__int128 value, int32_t multiplier, int shift, Halves halves) {
  constexpr __int128 kOne = 1;
  const __int128 product = value * multiplier;
  if (shift >= 31) {
    return std::clamp(product, -(kOne << 63), kOne << 63) * (kOne << std::min(shift - 31, 63));
  }
  const int dropped = std::min(31 - shift, 100);
  const bool down = halves == Halves::kAwayFromZero && product < 0;
  return (product + (kOne << (dropped - 1)) - (down ? 1 : 0)) >> dropped;
}

// The values of an integer dtype other than uint64.
class IntegerRange {
 public:
  explicit IntegerRange(DType dtype)
      : high_(std::numeric_limits<int64_t>::max() >>
              (64 - BitsOf(dtype) - (KindOf(dtype) == DTypeKind::kInt ? 0 : 1))),
        low_(KindOf(dtype) == DTypeKind::kInt ? -high_ - 1 : 0) {}

  int64_t Clamp(__int128 value) const {
    return static_cast<int64_t>(std::clamp<__int128>(value, low_, high_));
  }

 private:
  int64_t high_;
  int64_t low_;
};

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_FIXED_POINT_H_
