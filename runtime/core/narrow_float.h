// The floats narrower than float32, as bits.
//
//   uint16_t bits = Float16::FromFloat(0.1f);
//   float value = Float16::ToFloat(bits);

#ifndef OPFORGE_CORE_NARROW_FLOAT_H_
#define OPFORGE_CORE_NARROW_FLOAT_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "opforge/core/dtype.h"

namespace opforge {

// A format without infinity has one NaN per sign, which is all ones. There are no branches, so
// that loops over these functions vectorise.
template <typename Storage, int kFractionBits, bool kHasInfinity>
class NarrowFloat {
 public:
  using Bits = Storage;

  // Exact.
  static constexpr float ToFloat(Bits bits) {
    const uint32_t magnitude = bits & kMagnitudeMask;
    const uint32_t sign = (bits ^ magnitude) << (32 - kWidth);
    const uint32_t shifted = magnitude << kDroppedBits;
    if constexpr (kRebias == 0) return std::bit_cast<float>(sign | shifted);
    const float tiny = std::bit_cast<float>(kSubnormalScale + magnitude) - Scale();
    const uint32_t finite =
        magnitude >> kFractionBits == 0 ? std::bit_cast<uint32_t>(tiny) : shifted + kRebias;
    return std::bit_cast<float>(sign | (magnitude >= kOverflow ? shifted | kInfinity32 : finite));
  }

  // Rounds to the nearest, with ties to even. What is too large becomes infinity, or else NaN.
  static constexpr Bits FromFloat(float value) {
    const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7FFF'FFFF;
    const uint32_t sign = (std::bit_cast<uint32_t>(value) ^ magnitude) >> (32 - kWidth);
    const uint32_t half = (1U << (kDroppedBits - 1)) - 1 + ((magnitude >> kDroppedBits) & 1);
    uint32_t bits = std::min((magnitude - kRebias + half) >> kDroppedBits, +kOverflow);
    if constexpr (kRebias != 0) {
      const uint32_t tiny =
          std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + Scale()) - kSubnormalScale;
      bits = magnitude < kRebias + (1U << 23) ? tiny : bits;
    }
    return static_cast<Bits>(sign | (magnitude > kInfinity32 ? kNan : bits));
  }

 private:
  static constexpr int kWidth = 8 * sizeof(Bits);
  static constexpr int kDroppedBits = 23 - kFractionBits;
  static constexpr uint32_t kBias = (1U << (kWidth - kFractionBits - 2)) - 1;
  static constexpr uint32_t kRebias = (127 - kBias) << 23;
  static constexpr uint32_t kMagnitudeMask = (1U << (kWidth - 1)) - 1;
  static constexpr uint32_t kOverflow =
      kHasInfinity ? kMagnitudeMask >> kFractionBits << kFractionBits : kMagnitudeMask;
  static constexpr uint32_t kNan = kOverflow | 1U << (kFractionBits - 1);
  static constexpr uint32_t kInfinity32 = 0x7F80'0000;

  // The float32 whose last bit is worth as much as this format's smallest subnormal. Adding it to
  // a small number makes the hardware round that number and line its bits up.
  static constexpr uint32_t kSubnormalScale = kRebias + ((kDroppedBits + 1U) << 23);
  static constexpr float Scale() { return std::bit_cast<float>(kSubnormalScale); }
};

using Float16 = NarrowFloat<uint16_t, 10, true>;
using BFloat16 = NarrowFloat<uint16_t, 7, true>;
using Float8E4M3Fn = NarrowFloat<uint8_t, 3, false>;
using Float8E5M2 = NarrowFloat<uint8_t, 2, true>;

// Returns `body.operator()<Format>()` for the format of `dtype`, which is a narrow float.
template <typename Body>
decltype(auto) DispatchNarrowFloat(DType dtype, Body&& body) {
  switch (dtype) {
    case DType::kFloat16:
      return body.template operator()<Float16>();
    case DType::kBFloat16:
      return body.template operator()<BFloat16>();
    case DType::kFloat8E4M3Fn:
      return body.template operator()<Float8E4M3Fn>();
    default:
      return body.template operator()<Float8E5M2>();
  }
}

}  // namespace opforge

#endif  // OPFORGE_CORE_NARROW_FLOAT_H_
