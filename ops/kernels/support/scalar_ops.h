// Arithmetic on single elements that is defined for every value, and free of branches so that
// loops over it vectorise. Integers wrap around, and NaN spreads.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_SCALAR_OPS_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_SCALAR_OPS_H_

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace opforge::kernels {

// A type in which arithmetic on T cannot overflow. Narrow unsigned types would be promoted to int.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>, T>;

template <typename T>
constexpr bool IsNanValue(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

// Each operator's kIdentity<T> leaves the other operand as it is.

struct Plus {
  template <typename T>
  static constexpr T kIdentity = 0;

  template <typename T>
  constexpr T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
  }
};

struct Minus {
  template <typename T>
  constexpr T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
  }
};

struct Times {
  template <typename T>
  static constexpr T kIdentity = 1;

  template <typename T>
  constexpr T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
  }
};

struct Larger {
  template <typename T>
  static constexpr T kIdentity = std::is_integral_v<T> ? std::numeric_limits<T>::lowest()
                                                       : -std::numeric_limits<T>::infinity();

  template <typename T>
  constexpr T operator()(T a, T b) const {
    const T larger = b > a ? b : a;
    return IsNanValue(b) ? b : larger;
  }
};

struct Smaller {
  template <typename T>
  static constexpr T kIdentity =
      std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

  template <typename T>
  constexpr T operator()(T a, T b) const {
    const T smaller = b < a ? b : a;
    return IsNanValue(b) ? b : smaller;
  }
};

template <typename Op, typename T>
inline constexpr bool kIsFloatSum = std::is_same_v<Op, Plus> && std::is_floating_point_v<T>;

// The type that holds a running total. Floats are added in double, so long sums stay accurate.
template <typename Op, typename T>
using Total = std::conditional_t<kIsFloatSum<Op, T>, double, T>;

// std::round, which compilers do not vectorise. Adding a full half would round the largest value
// below 0.5 up to 1.
template <typename T>
T RoundHalfAway(T value) {
  constexpr T kAlmostHalf = T{0.5} - std::numeric_limits<T>::epsilon() / 4;
  return std::trunc(value + std::copysign(kAlmostHalf, value));
}

// What the op `cast` does. From a float to an integer it saturates, and NaN becomes 0.
template <typename To, typename From>
constexpr To CastValue(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    // Both bounds are exact as floats, and Limits::max() itself may not be.
    constexpr auto kLowest = static_cast<From>(Limits::lowest());
    constexpr From kBeyond = 2 * static_cast<From>((Limits::max() >> 1) + 1);
    const From above = value < kLowest ? kLowest : value;
    const auto inside = static_cast<To>(above < kBeyond ? above : 0);
    return value >= kBeyond ? Limits::max() : inside;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_SCALAR_OPS_H_
