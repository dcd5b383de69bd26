#include "ops/kernels/nn/window_loops.h"

#include <cstdint>
#include <type_traits>

#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/window_loops.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Op, typename V>
HWY_INLINE V Apply(V a, V b) {
  if constexpr (std::is_same_v<Op, Plus>) {
    return hn::Add(a, b);
  } else if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    return hn::Max(a, b);
  } else {
    return hn::IfThenElse(hn::Or(hn::Gt(b, a), hn::IsNaN(b)), b, a);
  }
}

template <typename Op, typename T>
void Combine(Taps taps, const T* in, T* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto combine = [&](const T* first, const auto& load) HWY_ATTR {
    auto result = load(first);
    for (int64_t i = 1; i < taps.taps; ++i) {
      result = Apply<Op>(result, load(first + i * taps.tap_step));
    }
    return result;
  };
  const auto whole = [&](const T* at) HWY_ATTR { return hn::LoadU(d, at); };
  const auto part = [&](const T* first, int64_t count) HWY_ATTR {
    return combine(first, [&](const T* at) HWY_ATTR { return hn::LoadN(d, at, count); });
  };
  int64_t j = 0;
  if (taps.stride == 1) {
    for (; j + lanes <= taps.count; j += lanes) hn::StoreU(combine(in + j, whole), d, out + j);
    if (j < taps.count) hn::StoreN(part(in + j, taps.count - j), d, out + j, taps.count - j);
  } else if (taps.stride == 2) {
    for (; j + lanes < taps.count; j += lanes) {
      const auto far = combine(in + 2 * j + lanes, whole);
      hn::StoreU(hn::ConcatEven(d, far, combine(in + 2 * j, whole)), d, out + j);
    }
    const int64_t rest = 2 * (taps.count - j) - 1;
    const auto far = rest > lanes ? part(in + 2 * j + lanes, rest - lanes) : hn::Zero(d);
    hn::StoreN(hn::ConcatEven(d, far, part(in + 2 * j, rest)), d, out + j, taps.count - j);
  } else {
    for (; j < taps.count; ++j) {
      out[j] = CombineOnce<Op>(in + j * taps.stride, taps.taps, taps.tap_step);
    }
  }
}

template <typename T>
void Largest(const Taps& taps, const T* in, T* out) {
  Combine<Larger>(taps, in, out);
}

template <typename T>
void Sums(const Taps& taps, const T* in, T* out) {
  Combine<Plus>(taps, in, out);
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

template <typename Op, typename T>
void CombineTaps(const Taps& taps, const T* in, T* out) {
  if constexpr (std::is_same_v<Op, Plus>) {
    HWY_EXPORT_T(Loops, Sums<T>);
    HWY_DYNAMIC_DISPATCH_T(Loops)(taps, in, out);
  } else {
    HWY_EXPORT_T(Loops, Largest<T>);
    HWY_DYNAMIC_DISPATCH_T(Loops)(taps, in, out);
  }
}

template void CombineTaps<Plus>(const Taps&, const float*, float*);
template void CombineTaps<Plus>(const Taps&, const double*, double*);
template void CombineTaps<Plus>(const Taps&, const int64_t*, int64_t*);
template void CombineTaps<Plus>(const Taps&, const uint64_t*, uint64_t*);
template void CombineTaps<Larger>(const Taps&, const float*, float*);
template void CombineTaps<Larger>(const Taps&, const double*, double*);
template void CombineTaps<Larger>(const Taps&, const int8_t*, int8_t*);
template void CombineTaps<Larger>(const Taps&, const int16_t*, int16_t*);
template void CombineTaps<Larger>(const Taps&, const int32_t*, int32_t*);
template void CombineTaps<Larger>(const Taps&, const int64_t*, int64_t*);
template void CombineTaps<Larger>(const Taps&, const uint8_t*, uint8_t*);
template void CombineTaps<Larger>(const Taps&, const uint16_t*, uint16_t*);
template void CombineTaps<Larger>(const Taps&, const uint32_t*, uint32_t*);
template void CombineTaps<Larger>(const Taps&, const uint64_t*, uint64_t*);

}  // namespace opforge::kernels
#endif
