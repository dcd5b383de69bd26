#include "ops/kernels/support/convert_loops.h"

#include <cstdint>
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

auto ChooseLoop(DType from, DType to) {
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
    const auto choose = []<typename To>() { return &Loop<From, To, CastValue<To, From>>; };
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
