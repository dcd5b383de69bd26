// Interval: bounds on an integer, either of which may be infinite.

#ifndef OPFORGE_CORE_INTERVAL_H_
#define OPFORGE_CORE_INTERVAL_H_

#include <algorithm>
#include <cstdint>

namespace opforge {

class Interval {
 public:
  // Wide enough for the product of two bounds.
  using Bound = __int128_t;
  static constexpr Bound kInfinity = Bound{1} << 63;

  // Bounds that do not fit are loosened, so the result of every operation holds the true one.
  constexpr Interval(Bound low, Bound high)
      : low_(std::clamp(low, -kInfinity, kInfinity - 1)),
        high_(std::clamp(high, 1 - kInfinity, kInfinity)) {}
  static constexpr Interval Point(int64_t value) { return {value, value}; }
  static constexpr Interval Everything() { return {-kInfinity, kInfinity}; }

  Bound low() const { return low_; }
  Bound high() const { return high_; }
  bool is_finite() const { return low_ != -kInfinity && high_ != kInfinity; }

  friend Interval operator+(const Interval& a, const Interval& b) {
    return {std::min(a.low_, b.low_) == -kInfinity ? -kInfinity : a.low_ + b.low_,
            std::max(a.high_, b.high_) == kInfinity ? kInfinity : a.high_ + b.high_};
  }

  friend Interval operator*(const Interval& a, const Interval& b) {
    const auto [low, high] =
        std::minmax({a.low_ * b.low_, a.low_ * b.high_, a.high_ * b.low_, a.high_ * b.high_});
    return {low, high};
  }

  // Requires divisor > 0.
  Interval FloorDiv(int64_t divisor) const {
    const auto divide = [divisor](Bound bound) {
      if (bound == kInfinity || bound == -kInfinity) return bound;
      return bound / divisor - (bound % divisor < 0 ? 1 : 0);
    };
    return {divide(low_), divide(high_)};
  }

 private:
  Bound low_;
  Bound high_;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_INTERVAL_H_
