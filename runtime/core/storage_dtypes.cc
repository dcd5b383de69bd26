#include "opforge/core/storage_dtypes.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace opforge {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// float8_e8m0fnu is only an exponent, with this bias, and all ones for NaN.
constexpr int kScaleBias = 127;
constexpr uint8_t kScaleNan = 0xFF;

// A sign, an exponent and a fraction, with no infinity. In the `fnuz` formats, what would be a
// negative zero is the one NaN.
struct Format {
  int fraction_bits;
  int bias;
  bool has_nan;
};

Format FormatOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat4E2M1Fn:
      return {1, 1, false};
    case DType::kFloat6E2M3Fn:
      return {3, 1, false};
    case DType::kFloat6E3M2Fn:
      return {2, 3, false};
    case DType::kFloat8E4M3Fnuz:
      return {3, 8, true};
    default:
      return {2, 16, true};
  }
}

int SignBit(DType dtype) { return 1 << (BitsOf(dtype) - 1); }

uint8_t EncodeScale(double value) {
  if (!(value > 0) || std::isinf(value)) return kScaleNan;
  const int exponent = std::ilogb(value);
  const int nearest = exponent + (std::scalbn(value, -exponent) >= 1.5 ? 1 : 0);
  return static_cast<uint8_t>(std::clamp(nearest + kScaleBias, 0, +kScaleNan));
}

}  // namespace

double DecodeStored(DType dtype, uint8_t bits) {
  if (dtype == DType::kFloat8E8M0Fnu) {
    return bits == kScaleNan ? kNan : std::scalbn(1.0, bits - kScaleBias);
  }
  const int sign = bits & SignBit(dtype);
  const int magnitude = bits & (SignBit(dtype) - 1);
  if (KindOf(dtype) == DTypeKind::kInt) return magnitude - sign;
  if (KindOf(dtype) == DTypeKind::kUInt) return magnitude + sign;
  const auto [fraction_bits, bias, has_nan] = FormatOf(dtype);
  if (has_nan && sign != 0 && magnitude == 0) return kNan;
  // A subnormal has the exponent of the least normal number, and no leading one.
  const int exponent = std::max(magnitude >> fraction_bits, 1);
  const int steps = magnitude - ((exponent - 1) << fraction_bits);
  return std::copysign(std::scalbn(steps, exponent - bias - fraction_bits), sign != 0 ? -1 : 1);
}

uint8_t EncodeStored(DType dtype, double value) {
  if (dtype == DType::kFloat8E8M0Fnu) return EncodeScale(value);
  const int sign_bit = SignBit(dtype);
  if (KindOf(dtype) != DTypeKind::kFloat) {
    const int wrapped = std::isfinite(value) ? static_cast<int>(std::fmod(value, 256)) : 0;
    return static_cast<uint8_t>(wrapped & (2 * sign_bit - 1));
  }
  const auto [fraction_bits, bias, has_nan] = FormatOf(dtype);
  if (std::isnan(value)) return has_nan || !std::signbit(value) ? sign_bit : 0;
  const double size = std::min(std::abs(value), 2 * HighestStored(dtype));
  const int exponent = size == 0 ? 1 : std::max(std::ilogb(size) + bias, 1);
  const double steps = std::scalbn(size, bias + fraction_bits - exponent);
  // Unlike rint, remainder sends a tie to the even number whatever the rounding mode.
  const int magnitude =
      ((exponent - 1) << fraction_bits) + static_cast<int>(steps - std::remainder(steps, 1.0));
  if (has_nan && magnitude >= sign_bit) return sign_bit;
  const bool negative = std::signbit(value) && !(has_nan && magnitude == 0);
  return static_cast<uint8_t>((negative ? sign_bit : 0) | std::min(magnitude, sign_bit - 1));
}

double LowestStored(DType dtype) {
  if (KindOf(dtype) == DTypeKind::kInt) return -SignBit(dtype);
  const bool is_unsigned = KindOf(dtype) == DTypeKind::kUInt || dtype == DType::kFloat8E8M0Fnu;
  return is_unsigned ? DecodeStored(dtype, 0) : -HighestStored(dtype);
}

double HighestStored(DType dtype) {
  if (dtype == DType::kFloat8E8M0Fnu) return DecodeStored(dtype, kScaleNan - 1);
  return DecodeStored(dtype, KindOf(dtype) == DTypeKind::kUInt ? 0xFF : SignBit(dtype) - 1);
}

}  // namespace opforge
