#include "ops/kernels/support/convert_loops.h"

#include <cstdint>
#include <limits>
#include <type_traits>

#include "opforge/core/narrow_float.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/support/convert_loops.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename From, typename To, To (*kConvert)(From)>
void Loop(const void* source, void* target, int64_t count) {
  const From* HWY_RESTRICT in = static_cast<const From*>(source);
  To* HWY_RESTRICT out = static_cast<To*>(target);
  for (int64_t i = 0; i < count; ++i) out[i] = kConvert(in[i]);
}

template <typename T>
uint8_t IsNonzero(T value) {
  return value != 0;
}

// To an integer of 8 or 16 bits. Compilers make slow vector code of CastValue for these.
template <typename From, typename To>
void Saturate(const void* source, void* target, int64_t count) {
  const auto* in = static_cast<const From*>(source);
  auto* out = static_cast<To*>(target);
  const hn::ScalableTag<From> d;
  const hn::Rebind<To, decltype(d)> narrow;
  const hn::Rebind<int32_t, decltype(d)> whole;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (; count >= lanes; count -= lanes, in += lanes, out += lanes) {
    auto x = hn::LoadU(d, in);
    x = hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(x), x), hn::Set(d, hwy::LimitsMin<To>()),
                  hn::Set(d, hwy::LimitsMax<To>()));
    if constexpr (std::is_same_v<From, float>) {
      hn::StoreU(hn::DemoteTo(narrow, hn::ConvertInRangeTo(whole, x)), narrow, out);
    } else {
      hn::StoreU(hn::DemoteTo(narrow, hn::DemoteInRangeTo(whole, x)), narrow, out);
    }
  }
  Loop<From, To, CastValue<To, From>>(in, out, count);
}

// These targets convert float16 in one instruction.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
using Singles = hn::ScalableTag<float>;
using Halves = hn::Rebind<hwy::float16_t, Singles>;
using HalfBits = hn::Rebind<uint16_t, Singles>;
constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(Singles()));

void WidenHalves(const void* source, void* target, int64_t count) {
  const auto* in = static_cast<const uint16_t*>(source);
  auto* out = static_cast<float*>(target);
  for (; count >= kLanes; count -= kLanes, in += kLanes, out += kLanes) {
    const auto halves = hn::BitCast(Halves(), hn::LoadU(HalfBits(), in));
    hn::StoreU(hn::PromoteTo(Singles(), halves), Singles(), out);
  }
  Loop<uint16_t, float, Float16::ToFloat>(in, out, count);
}

void NarrowToHalves(const void* source, void* target, int64_t count) {
  const auto* in = static_cast<const float*>(source);
  auto* out = static_cast<uint16_t*>(target);
  const auto nan = hn::Set(Singles(), std::numeric_limits<float>::quiet_NaN());
  for (; count >= kLanes; count -= kLanes, in += kLanes, out += kLanes) {
    auto x = hn::LoadU(Singles(), in);
    // Float16::FromFloat keeps only the sign of a NaN.
    x = hn::IfThenElse(hn::IsNaN(x), hn::CopySignToAbs(nan, x), x);
    hn::StoreU(hn::BitCast(HalfBits(), hn::DemoteTo(Halves(), x)), HalfBits(), out);
  }
  Loop<float, uint16_t, Float16::FromFloat>(in, out, count);
}
#endif

auto ChooseLoop(DType from, DType to) -> void (*)(const void*, void*, int64_t) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  if (from == DType::kFloat16) return WidenHalves;
  if (to == DType::kFloat16) return NarrowToHalves;
#endif
  if (IsNarrowFloat(from)) {
    return DispatchNarrowFloat(from, []<typename Format>() {
      return &Loop<typename Format::Bits, float, Format::ToFloat>;
    });
  }
  if (IsNarrowFloat(to)) {
    return DispatchNarrowFloat(to, []<typename Format>() {
      return &Loop<float, typename Format::Bits, Format::FromFloat>;
    });
  }
  if (to == DType::kBool) {
    return DispatchWrapping(from, []<typename T>() { return &Loop<T, uint8_t, IsNonzero<T>>; });
  }
  return DispatchNumber(from, [&]<typename From>() {
    const auto choose = []<typename To>() {
      if constexpr (std::is_floating_point_v<From> && sizeof(To) <= 2) {
        return &Saturate<From, To>;
      } else {
        return &Loop<From, To, CastValue<To, From>>;
      }
    };
    if constexpr (std::is_integral_v<From>) {
      return DispatchWrapping(to, choose);
    } else {
      return DispatchNumber(to, choose);
    }
  });
}

void RunConversion(const void* source, DType from, void* target, DType to, int64_t count) {
  ChooseLoop(from, to)(source, target, count);
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(RunConversion);

void ConvertDirectly(const void* source, DType from, void* target, DType to, int64_t count) {
  HWY_DYNAMIC_DISPATCH(RunConversion)(source, from, target, to, count);
}

}  // namespace opforge::kernels
#endif
