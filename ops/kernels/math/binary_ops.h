// The binary operators that C++ lacks or leaves undefined for some operands. Each does what the op
// of its name documents.

#ifndef OPFORGE_OPS_KERNELS_MATH_BINARY_OPS_H_
#define OPFORGE_OPS_KERNELS_MATH_BINARY_OPS_H_

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {

struct Quotient {
  template <typename T>
  T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return a / b;
    } else {
      const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
      const T divisor = (b == 0) | negates ? T{1} : b;
      // CPUs have no vector division of integers. That of a wide enough float truncates exactly.
      using Exact =
          std::conditional_t<sizeof(T) <= 2, float, std::conditional_t<sizeof(T) == 4, double, T>>;
      const auto quotient = static_cast<T>(static_cast<Exact>(a) / static_cast<Exact>(divisor));
      const T result = negates ? Minus()(T{0}, a) : quotient;
      return b == 0 ? T{0} : result;
    }
  }
};

struct TruncQuotient {
  template <typename T>
  T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) return std::trunc(a / b);
    return Quotient()(a, b);
  }
};

struct TruncRemainder {
  template <typename T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      const T remainder = Minus()(a, Times()(Quotient()(a, b), b));
      return b == 0 ? T{0} : remainder;
    } else {
      return std::fmod(a, b);
    }
  }
};

// Whether truncating a quotient rounded it up, given the remainder that was left.
template <typename T>
bool RoundedUp(T remainder, T divisor) {
  if constexpr (std::is_unsigned_v<T>) {
    return false;
  } else {
    return (remainder != 0) & ((remainder < 0) != (divisor < 0));
  }
}

// This and the next may be given the TruncRemainder of their operands.
struct FloorRemainder {
  template <typename T>
  T operator()(T a, T b) const {
    return (*this)(a, b, TruncRemainder()(a, b));
  }

  template <typename T>
  T operator()(T /*a*/, T b, T remainder) const {
    const T result = Plus()(remainder, RoundedUp(remainder, b) ? b : T{0});
    if constexpr (std::is_floating_point_v<T>) return std::copysign(result, b);
    return result;
  }
};

struct FloorQuotient {
  template <typename T>
  T operator()(T a, T b) const {
    return (*this)(a, b, TruncRemainder()(a, b));
  }

  template <typename T>
  T operator()(T a, T b, T remainder) const {
    const T excess = RoundedUp(remainder, b) ? T{1} : T{0};
    if constexpr (std::is_floating_point_v<T>) {
      // floor(a / b) would be one too large where the division rounds up to a whole number.
      return b == 0 ? a / b : std::copysign(std::nearbyint((a - remainder) / b) - excess, a / b);
    } else {
      return Minus()(Quotient()(a, b), excess);
    }
  }
};

struct IntegerPower {
  template <typename T>
  T operator()(T base, T exponent) const {
    if constexpr (std::is_signed_v<T>) {
      if (exponent < 0 && base != 1 && base != -1) return 0;
    }
    // The bits of a negative exponent have its parity, which is all that matters to 1 and -1.
    T result = 1;
    for (auto bits = static_cast<std::make_unsigned_t<T>>(exponent); bits != 0; bits >>= 1) {
      if ((bits & 1) != 0) result = Times()(result, base);
      base = Times()(base, base);
    }
    return result;
  }
};

struct ShiftLeft {
  template <typename T>
  T operator()(T value, T count) const {
    constexpr Wrapping<T> kBits = 8 * sizeof(T);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative count is to be out of range.
    const auto bits = static_cast<Wrapping<T>>(count);
    const auto shifted = static_cast<T>(static_cast<Wrapping<T>>(value) << (bits % kBits));
    return bits < kBits ? shifted : T{0};
  }
};

struct ShiftRight {
  template <typename T>
  T operator()(T value, T count) const {
    constexpr Wrapping<T> kBits = 8 * sizeof(T);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative count is to be out of range.
    const auto bits = static_cast<Wrapping<T>>(count);
    const auto shifted = static_cast<T>(value >> (bits < kBits ? bits : kBits - 1));
    return std::is_signed_v<T> || bits < kBits ? shifted : T{0};
  }
};

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_BINARY_OPS_H_
