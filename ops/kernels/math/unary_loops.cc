#include "ops/kernels/math/unary_loops.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/math/unary_loops.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

using enum UnaryOp;

template <UnaryOp kOp, typename T>
HWY_INLINE auto Apply(T x) {
  using Limits = std::numeric_limits<T>;
  constexpr bool kFloat = std::is_floating_point_v<T>;
  if constexpr (kOp == kAbs && kFloat) {
    return std::abs(x);
  } else if constexpr (kOp == kAbs) {
    return x > 0 || std::is_unsigned_v<T> ? x : Minus()(T{0}, x);
  } else if constexpr (kOp == kNegative) {
    return kFloat ? static_cast<T>(-x) : Minus()(T{0}, x);
  } else if constexpr (kOp == kSign) {
    const T magnitude = x == 0 ? T{0} : T{1};
    const T sign = x < T{0} ? static_cast<T>(-1) : magnitude;
    return IsNanValue(x) ? x : sign;
  } else if constexpr (kOp == kBitwiseNot) {
    return static_cast<T>(~x);
  } else if constexpr (kOp == kFloor) {
    return std::floor(x);
  } else if constexpr (kOp == kCeil) {
    return std::ceil(x);
  } else if constexpr (kOp == kTrunc) {
    return std::trunc(x);
  } else if constexpr (kOp == kRound) {
    return RoundHalfAway(x);
  } else if constexpr (kOp == kRoundEven) {
    return std::nearbyint(x);
  } else if constexpr (kOp == kSqrt) {
    return std::sqrt(x);
  } else if constexpr (kOp == kRsqrt) {
    return 1 / std::sqrt(x);
  } else if constexpr (kOp == kCube) {
    return static_cast<T>(double{x} * x * x);
  } else if constexpr (kOp == kIsNan) {
    return static_cast<uint8_t>(IsNanValue(x));
  } else if constexpr (kOp == kIsInf) {
    return static_cast<uint8_t>(std::abs(x) == Limits::infinity());
  } else {
    return static_cast<uint8_t>(std::abs(x) < Limits::infinity());
  }
}

template <UnaryOp kOp, typename T>
HWY_FLATTEN void Loop(const void* const* inputs, void* output, int64_t count,
                      const void* /*context*/) {
  const T* in = static_cast<const T*>(inputs[0]);
  auto* out = static_cast<decltype(Apply<kOp>(T{}))*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) out[i] = Apply<kOp>(in[i]);
}

// The sign of a narrow float is its highest bit, so it needs no conversion.
template <typename Bits, bool kClears>
void SignBitLoop(const void* const* inputs, void* output, int64_t count, const void* /*context*/) {
  constexpr Bits kSignBit = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto* in = static_cast<const Bits*>(inputs[0]);
  auto* out = static_cast<Bits*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) out[i] = kClears ? in[i] & ~kSignBit : in[i] ^ kSignBit;
}

void NotLoop(const void* const* inputs, void* output, int64_t count, const void* /*context*/) {
  const auto* in = static_cast<const uint8_t*>(inputs[0]);
  auto* out = static_cast<uint8_t*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) out[i] = in[i] ^ 1;
}

template <typename T>
void ClipLoop(const void* const* inputs, void* output, int64_t count, const void* context) {
  T bounds[2];
  std::memcpy(bounds, context, sizeof(bounds));
  const T low = bounds[0];
  const T high = bounds[1];
  const T* in = static_cast<const T*>(inputs[0]);
  T* out = static_cast<T*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) {
    const T value = in[i];
    const T raised = value < low ? low : value;
    out[i] = raised > high ? high : raised;
  }
}

template <typename T>
void WhereLoop(const void* const* inputs, void* output, int64_t count, const void* /*context*/) {
  const auto* condition = static_cast<const uint8_t*>(inputs[0]);
  const T* x = static_cast<const T*>(inputs[1]);
  const T* y = static_cast<const T*>(inputs[2]);
  T* out = static_cast<T*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_integral_v<T>) {
      // With a mask there is no branch to mispredict, even in the loop's scalar tail.
      const T mask = Minus()(T{0}, T{condition[i]});
      out[i] = (x[i] & mask) | (y[i] & ~mask);
    } else {
      out[i] = condition[i] != 0 ? x[i] : y[i];
    }
  }
}

template <UnaryOp kOp>
constexpr auto kLoop = []<typename T>() -> MapFunction { return Loop<kOp, T>; };

MapFunction FindUnaryLoop(UnaryOp op, DType dtype) {
  if (op == kBitwiseNot && dtype == DType::kBool) return NotLoop;
  if (IsNarrowFloat(dtype) && op <= kNegative) {
    if (SizeOf(dtype) == 1)
      return op == kAbs ? SignBitLoop<uint8_t, true> : SignBitLoop<uint8_t, false>;
    return op == kAbs ? SignBitLoop<uint16_t, true> : SignBitLoop<uint16_t, false>;
  }
  switch (op) {
      // clang-format off
    case kAbs: return DispatchNumber(dtype, kLoop<kAbs>);
    case kNegative: return DispatchWrapping(dtype, kLoop<kNegative>);
    case kSign: return DispatchNumber(dtype, kLoop<kSign>);
    case kBitwiseNot: return DispatchSize(ComputeDType(dtype), kLoop<kBitwiseNot>);
    case kClip: return DispatchNumber(dtype, []<typename T>() { return &ClipLoop<T>; });
    case kWhere: return DispatchElement(dtype, []<typename T>() { return &WhereLoop<T>; });
    case kFloor: return DispatchFloat(dtype, kLoop<kFloor>);
    case kCeil: return DispatchFloat(dtype, kLoop<kCeil>);
    case kTrunc: return DispatchFloat(dtype, kLoop<kTrunc>);
    case kRound: return DispatchFloat(dtype, kLoop<kRound>);
    case kRoundEven: return DispatchFloat(dtype, kLoop<kRoundEven>);
    case kSqrt: return DispatchFloat(dtype, kLoop<kSqrt>);
    case kRsqrt: return DispatchFloat(dtype, kLoop<kRsqrt>);
    case kCube: return Loop<kCube, float>;
    case kIsNan: return DispatchFloat(dtype, kLoop<kIsNan>);
    case kIsInf: return DispatchFloat(dtype, kLoop<kIsInf>);
    case kIsFinite: return DispatchFloat(dtype, kLoop<kIsFinite>);
      // clang-format on
  }
  HWY_UNREACHABLE;
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(FindUnaryLoop);

MapLoop UnaryLoop(UnaryOp op, DType dtype) {
  return {.run = HWY_DYNAMIC_DISPATCH(FindUnaryLoop)(op, dtype),
          .output = op >= UnaryOp::kIsNan ? DType::kBool : dtype};
}

}  // namespace opforge::kernels
#endif
