#include "ops/kernels/nn/window_loops.h"

#include <cstddef>
#include <cstdint>
#include <span>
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
HWY_INLINE void CombineLine(WindowTaps taps, const T* in, T* out) {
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
  if (taps.stride == 1 && taps.count > 1) {
    for (; j + lanes <= taps.count; j += lanes) hn::StoreU(combine(in + j, whole), d, out + j);
    if (j < taps.count) hn::StoreN(part(in + j, taps.count - j), d, out + j, taps.count - j);
  } else if (taps.stride == 2 && taps.count > 1) {
    for (; j + lanes < taps.count; j += lanes) {
      const auto far = combine(in + 2 * j + lanes, whole);
      hn::StoreU(hn::ConcatEven(d, far, combine(in + 2 * j, whole)), d, out + j);
    }
    const int64_t rest = 2 * (taps.count - j) - 1;
    const auto far = rest > lanes ? part(in + 2 * j + lanes, rest - lanes) : hn::Zero(d);
    hn::StoreN(hn::ConcatEven(d, far, part(in + 2 * j, rest)), d, out + j, taps.count - j);
  } else {
    for (; j < taps.count; ++j) {
      const T* first = in + j * taps.stride;
      T result = first[0];
      for (int64_t i = 1; i < taps.taps; ++i) result = Op()(result, first[i * taps.tap_step]);
      out[j] = result;
    }
  }
}

template <typename T>
void Largest(Lines lines, WindowTaps taps, const T* in, T* out) {
  for (int64_t i = 0; i < lines.count; ++i) {
    CombineLine<Larger>(taps, in + i * lines.in_step, out + i * lines.out_step);
  }
}

template <typename T>
void Sums(Lines lines, WindowTaps taps, const T* in, T* out) {
  for (int64_t i = 0; i < lines.count; ++i) {
    CombineLine<Plus>(taps, in + i * lines.in_step, out + i * lines.out_step);
  }
}

template <typename T>
void Divide(Lines lines, int64_t count, T divisor, T* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (int64_t i = 0; i < lines.count; ++i) {
    T* line = out + i * lines.out_step;
    int64_t j = 0;
    if constexpr (std::is_floating_point_v<T>) {
      for (; j + lanes <= count; j += lanes) {
        hn::StoreU(hn::Div(hn::LoadU(d, line + j), hn::Set(d, divisor)), d, line + j);
      }
    }
    for (; j < count; ++j) line[j] /= divisor;
  }
}

template <typename T>
void Spread(const T* in, int64_t count, int64_t stride, T* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  // Adds to the elements of `out` from `at` on, but to none after the last term's.
  const auto add = [&](hn::Vec<decltype(d)> terms, int64_t at) HWY_ATTR {
    const int64_t rest = (count - 1) * stride + 1 - at;
    if (rest >= lanes) {
      hn::StoreU(hn::Add(hn::LoadU(d, out + at), terms), d, out + at);
    } else if (rest > 0) {
      hn::StoreN(hn::Add(hn::LoadN(d, out + at, rest), terms), d, out + at, rest);
    }
  };
  // Adding this changes no number, not even a negative zero.
  const auto nothing = hn::Set(d, static_cast<T>(-0.0));
  int64_t j = 0;
  for (; j < count && stride <= 2; j += lanes) {
    const auto terms = count - j >= lanes ? hn::LoadU(d, in + j) : hn::LoadN(d, in + j, count - j);
    if (stride == 1) {
      add(terms, j);
    } else {
      add(hn::InterleaveWholeLower(d, terms, nothing), 2 * j);
      add(hn::InterleaveWholeUpper(d, terms, nothing), 2 * j + lanes);
    }
  }
  for (; j < count; ++j) out[j * stride] = Plus()(out[j * stride], in[j]);
}

template <typename T>
void Weigh(std::span<const T* const> pixels, const T* weights, int64_t channels, T* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto sum_at = [&](int64_t c, const auto& load) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (size_t i = 0; i < pixels.size(); ++i) {
      sum = hn::MulAdd(load(pixels[i] + c), load(weights + i * channels + c), sum);
    }
    return sum;
  };
  int64_t c = 0;
  for (; c + lanes <= channels; c += lanes) {
    hn::StoreU(sum_at(c, [&](const T* at) HWY_ATTR { return hn::LoadU(d, at); }), d, out + c);
  }
  if (const int64_t rest = channels - c; rest > 0) {
    const auto part = [&](const T* at) HWY_ATTR { return hn::LoadN(d, at, rest); };
    hn::StoreN(sum_at(c, part), d, out + c, rest);
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

template <typename Op, typename T>
void CombineTaps(const Lines& lines, const WindowTaps& taps, const T* in, T* out) {
  if constexpr (std::is_same_v<Op, Plus>) {
    HWY_EXPORT_T(Loops, Sums<T>);
    HWY_DYNAMIC_DISPATCH_T(Loops)(lines, taps, in, out);
  } else {
    HWY_EXPORT_T(Loops, Largest<T>);
    HWY_DYNAMIC_DISPATCH_T(Loops)(lines, taps, in, out);
  }
}

template <typename T>
void DivideLines(const Lines& lines, int64_t count, T divisor, T* out) {
  HWY_EXPORT_T(Loops, Divide<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(lines, count, divisor, out);
}

template <typename T>
void AddSpread(const T* in, int64_t count, int64_t stride, T* out) {
  HWY_EXPORT_T(Loops, Spread<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(in, count, stride, out);
}

template <typename T>
void WeighPixels(std::span<const T* const> pixels, const T* weights, int64_t channels, T* out) {
  HWY_EXPORT_T(Loops, Weigh<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(pixels, weights, channels, out);
}

template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const float*, float*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const double*, double*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const int8_t*, int8_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const int16_t*, int16_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const int32_t*, int32_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const int64_t*, int64_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const uint8_t*, uint8_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const uint16_t*, uint16_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const uint32_t*, uint32_t*);
template void CombineTaps<Larger>(const Lines&, const WindowTaps&, const uint64_t*, uint64_t*);
template void CombineTaps<Plus>(const Lines&, const WindowTaps&, const float*, float*);
template void CombineTaps<Plus>(const Lines&, const WindowTaps&, const double*, double*);
template void CombineTaps<Plus>(const Lines&, const WindowTaps&, const int64_t*, int64_t*);
template void CombineTaps<Plus>(const Lines&, const WindowTaps&, const uint64_t*, uint64_t*);
template void DivideLines(const Lines&, int64_t, float, float*);
template void DivideLines(const Lines&, int64_t, double, double*);
template void DivideLines(const Lines&, int64_t, int64_t, int64_t*);
template void DivideLines(const Lines&, int64_t, uint64_t, uint64_t*);
template void AddSpread(const float*, int64_t, int64_t, float*);
template void AddSpread(const double*, int64_t, int64_t, double*);
template void AddSpread(const int32_t*, int64_t, int64_t, int32_t*);
template void AddSpread(const int64_t*, int64_t, int64_t, int64_t*);
template void WeighPixels(std::span<const float* const>, const float*, int64_t, float*);
template void WeighPixels(std::span<const double* const>, const double*, int64_t, double*);
template void WeighPixels(std::span<const int32_t* const>, const int32_t*, int64_t, int32_t*);
template void WeighPixels(std::span<const int64_t* const>, const int64_t*, int64_t, int64_t*);

}  // namespace opforge::kernels
#endif
