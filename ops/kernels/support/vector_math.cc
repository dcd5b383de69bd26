#include "ops/kernels/support/vector_math.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <unsupported/Eigen/SpecialFunctions>
#include <utility>

#include "ops/kernels/support/instruction_sets.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/support/vector_math.cc"
#include "hwy/foreach_target.h"
// foreach_target.h must come first.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using enum MathFunction;

template <typename T>
T ScalarMath(MathFunction function, T x) {
  switch (function) {
      // clang-format off
    case kExp: return std::exp(x);
    case kExpm1: return std::expm1(x);
    case kLog1p: return std::log1p(x);
    case kLog: return std::log(x);
    case kLog2: return std::log2(x);
    case kLog10: return std::log10(x);
    case kSigmoid: return x < 0 ? std::exp(x) / (1 + std::exp(x)) : 1 / (1 + std::exp(-x));
    case kErf: return std::erf(x);
    case kSin: return std::sin(x);
    case kCos: return std::cos(x);
    case kTan: return std::tan(x);
    case kAsin: return std::asin(x);
    case kAcos: return std::acos(x);
    case kAtan: return std::atan(x);
    case kSinh: return std::sinh(x);
    case kCosh: return std::cosh(x);
    case kTanh: return std::tanh(x);
    case kAsinh: return std::asinh(x);
    case kAcosh: return std::acosh(x);
    case kAtanh: return std::atanh(x);
      // clang-format on
  }
  return x;
}

template <typename T>
struct Interval {
  T low;
  T high;
};

// Where VectorMath is accurate. Each element outside goes to ScalarMath.
template <typename T>
constexpr Interval<T> VectorDomain(MathFunction function) {
  using Limits = std::numeric_limits<T>;
  constexpr T kLargestExponent = sizeof(T) == 4 ? 88 : 706;
  constexpr T kSafeToSquare = 1e18;
  switch (function) {
    case kExp:
      return {-Limits::infinity(), kLargestExponent};
    case kLog:
    case kLog2:
    case kLog10:
      return {Limits::min(), Limits::max()};
    case kSin:
    case kCos:
    case kTan:
      return {-39000, 39000};
    case kAsin:
    case kAcos:
      return {-1, 1};
    case kLog1p:
      return {Limits::epsilon() - 1, kSafeToSquare};
    case kExpm1:
    case kSinh:
    case kCosh:
      return {-kLargestExponent, kLargestExponent};
    case kAsinh:
      return {-kSafeToSquare, kSafeToSquare};
    case kAcosh:
      return {1, kSafeToSquare};
    case kAtanh:
      return {Limits::epsilon() - 1, 1 - Limits::epsilon()};
    default:
      return {Limits::lowest(), Limits::max()};
  }
}

template <MathFunction kFunction, typename D, typename V>
HWY_INLINE V VectorMath(D d, V x) {
  [[maybe_unused]] const V one = hn::Set(d, 1);
  if constexpr (kFunction == kExp) {
    // The bound keeps the conversion to an integer inside Exp in range.
    return hn::Exp(d, hn::Max(x, hn::Set(d, -2000)));
  } else if constexpr (kFunction == kExpm1) {
    return hn::Expm1(d, x);
  } else if constexpr (kFunction == kLog1p) {
    return hn::Log1p(d, x);
  } else if constexpr (kFunction == kLog) {
    return hn::Log(d, x);
  } else if constexpr (kFunction == kLog2) {
    return hn::Log2(d, x);
  } else if constexpr (kFunction == kLog10) {
    return hn::Log10(d, x);
  } else if constexpr (kFunction == kSigmoid) {
    const V small = VectorMath<kExp>(d, hn::Neg(hn::Abs(x)));
    return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), small, one), hn::Add(one, small));
  } else if constexpr (kFunction == kSin) {
    return hn::Sin(d, x);
  } else if constexpr (kFunction == kCos) {
    return hn::Cos(d, x);
  } else if constexpr (kFunction == kTan) {
    return hn::Div(hn::Sin(d, x), hn::Cos(d, x));
  } else if constexpr (kFunction == kAsin) {
    return hn::Asin(d, x);
  } else if constexpr (kFunction == kAcos) {
    return hn::Acos(d, x);
  } else if constexpr (kFunction == kAtan) {
    return hn::Atan(d, x);
  } else if constexpr (kFunction == kSinh) {
    return hn::Sinh(d, x);
  } else if constexpr (kFunction == kCosh) {
    const V large = hn::Exp(d, hn::Abs(x));
    return hn::Mul(hn::Add(large, hn::Div(one, large)), hn::Set(d, 0.5));
  } else if constexpr (kFunction == kTanh) {
    return hn::Tanh(d, x);
  } else if constexpr (kFunction == kAsinh) {
    return hn::Asinh(d, x);
  } else if constexpr (kFunction == kAcosh) {
    return hn::Acosh(d, x);
  } else {
    return hn::Atanh(d, x);
  }
}

// Copies the results, but recomputes those whose arguments lie outside the vector code's domain.
template <typename T>
HWY_NOINLINE void Repair(MathFunction function, const T* arguments, const T* results, T* out,
                         int64_t count) {
  const Interval<T> domain = VectorDomain<T>(function);
  for (int64_t i = 0; i < count; ++i) {
    const T x = arguments[i];
    out[i] = x >= domain.low && x <= domain.high ? results[i] : ScalarMath(function, x);
  }
}

// Lanes past `count` hold 1, whose powers are harmless.
template <typename D>
HWY_INLINE hn::Vec<D> LoadSome(D d, const hn::TFromD<D>* in, size_t count) {
  return HWY_LIKELY(count == hn::Lanes(d)) ? hn::LoadU(d, in)
                                           : hn::LoadNOr(hn::Set(d, 1), d, in, count);
}

template <typename D>
HWY_INLINE void StoreSome(hn::Vec<D> values, D d, hn::TFromD<D>* out, size_t count) {
  if (HWY_LIKELY(count == hn::Lanes(d))) {
    hn::StoreU(values, d, out);
  } else {
    hn::StoreN(values, d, out, count);
  }
}

// A function is a long chain of dependent instructions, so this many vectors take it side by side.
constexpr int kGroup = 4;

template <typename D, typename T>
HWY_INLINE hn::Mask<D> Inside(D d, hn::Vec<D> x, Interval<T> interval) {
  return hn::And(hn::Ge(x, hn::Set(d, interval.low)), hn::Le(x, hn::Set(d, interval.high)));
}

// Sets the results of the arguments up to zero, and tells in which lanes that leaves all right.
template <typename D, typename T = hn::TFromD<D>>
HWY_INLINE hn::Mask<D> MendLogarithms(D d, const T* in, hn::Vec<D> (&results)[kGroup]) {
  constexpr Interval<T> kDomain = VectorDomain<T>(kLog);
  auto right = hn::FirstN(d, hn::Lanes(d));
#pragma GCC unroll 4
  for (int v = 0; v < kGroup; ++v) {
    const auto x = hn::LoadU(d, in + v * hn::Lanes(d));
    const auto special = hn::IfThenElse(hn::Eq(x, hn::Zero(d)), hn::Neg(hn::Inf(d)), hn::NaN(d));
    const auto mended = hn::Le(x, hn::Zero(d));
    results[v] = hn::IfThenElse(mended, special, results[v]);
    right = hn::And(right, hn::Or(mended, Inside(d, x, kDomain)));
  }
  return right;
}

// Requires whole groups.
template <MathFunction kFunction, typename T>
HWY_FLATTEN void MathLoop(const T* in, T* out, int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  constexpr Interval<T> kDomain = VectorDomain<T>(kFunction);
  for (int64_t i = 0; i < count; i += kGroup * kLanes) {
    hn::Vec<decltype(d)> results[kGroup];
    auto all_inside = hn::FirstN(d, kLanes);
#pragma GCC unroll 4
    for (int v = 0; v < kGroup; ++v) {
      const auto x = hn::LoadU(d, in + i + v * kLanes);
      results[v] = VectorMath<kFunction>(d, x);
      if constexpr (kFunction == kSin || kFunction == kTan || kFunction == kExpm1) {
        // Highway loses the sign of a zero in these.
        results[v] = hn::IfThenElse(hn::Eq(x, hn::Zero(d)), x, results[v]);
      }
      all_inside = hn::And(all_inside, Inside(d, x, kDomain));
    }
    if constexpr (kFunction == kLog || kFunction == kLog2 || kFunction == kLog10) {
      // Zeros and negative numbers are too common to leave to the slow path.
      if (!hn::AllTrue(d, all_inside)) all_inside = MendLogarithms(d, in + i, results);
    }
    // `out` may be `in`, which a repair still has to read.
    HWY_ALIGN T unrepaired[kGroup * kLanes];
    T* target = hn::AllTrue(d, all_inside) ? out + i : unrepaired;
#pragma GCC unroll 4
    for (int v = 0; v < kGroup; ++v) hn::StoreU(results[v], d, target + v * kLanes);
    if (HWY_UNLIKELY(target == unrepaired)) {
      Repair(kFunction, in + i, unrepaired, out + i, kGroup * kLanes);
    }
  }
}

template <typename T, size_t... kFunctions>
void RunMath(MathFunction function, const T* in, T* out, int64_t count,
             std::index_sequence<kFunctions...> /*all*/) {
  static constexpr void (*kLoops[])(
      const T*, T*, int64_t) = {MathLoop<static_cast<MathFunction>(kFunctions), T>...};
  constexpr int64_t kSize = kGroup * HWY_LANES(T);
  const auto loop = kLoops[static_cast<int>(function)];
  const int64_t whole = count - count % kSize;
  loop(in, out, whole);
  if (whole == count) return;
  // The padding lies in the function's domain.
  HWY_ALIGN T rest[kSize];
  std::fill_n(rest, kSize, function == kAcosh ? 1 : 0.5);
  std::copy(in + whole, in + count, rest);
  loop(rest, rest, kSize);
  std::copy_n(rest, count - whole, out + whole);
}

// Eigen's erf is within three units in the last place, and has no branch to keep it from vectors.
HWY_FLATTEN void FloatErf(const float* in, float* out, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) out[i] = Eigen::numext::erf(in[i]);
}

// All but kErf, which Highway lacks.
using AllFunctions = std::make_index_sequence<static_cast<size_t>(kAtanh) + 1>;

void FloatMath(MathFunction function, const float* in, float* out, int64_t count) {
  if (function == kErf) return FloatErf(in, out, count);
  RunMath(function, in, out, count, AllFunctions());
}

void DoubleMath(MathFunction function, const double* in, double* out, int64_t count) {
  RunMath(function, in, out, count, AllFunctions());
}

// A float power is 2^(y * log2(x)). That loses as many bits as the result's exponent has, so the
// steps work in double, which is still faster than SLEEF's power of floats. Each step is a
// loop of its own, since one long chain of dependent instructions would leave most of the CPU idle.
constexpr int64_t kPowerBlock = 256;

HWY_FLATTEN void PowerMagnitudes(const float* base, const float* exponent, float* out,
                                 int64_t count) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> narrow;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const auto for_each_vector = [&](const auto& step) HWY_ATTR {
    int64_t i = 0;
    for (; i + kGroup * kLanes <= count; i += kGroup * kLanes) {
#pragma GCC unroll 4
      for (int v = 0; v < kGroup; ++v) step(i + v * kLanes, kLanes);
    }
    for (; i < count; i += kLanes) step(i, std::min(kLanes, count - i));
  };
  HWY_ALIGN double logarithms[kPowerBlock];
  for_each_vector([&](int64_t i, int64_t used) HWY_ATTR {
    const auto x = hn::PromoteTo(d, hn::Abs(LoadSome(narrow, base + i, used)));
    const auto y = hn::PromoteTo(d, LoadSome(narrow, exponent + i, used));
    const auto product = hn::Mul(y, hn::Log2(d, x));
    hn::Store(hn::Clamp(product, hn::Set(d, -300), hn::Set(d, 300)), d, logarithms + i);
  });
  for_each_vector([&](int64_t i, int64_t /*used*/) HWY_ATTR {
    hn::Store(hn::DemoteTo(narrow, hn::Exp2(d, hn::Load(d, logarithms + i))), narrow, out + i);
  });
}

void FloatPower(const float* base, const float* exponent, float* out, int64_t count) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto zero = hn::Zero(d);
  HWY_ALIGN float magnitudes[kPowerBlock];
  for (int64_t i = 0; i < count; i += lanes) {
    const int64_t in_block = i & (kPowerBlock - 1);
    if (in_block == 0) {
      PowerMagnitudes(base + i, exponent + i, magnitudes, std::min(kPowerBlock, count - i));
    }
    const int64_t used = std::min(lanes, count - i);
    const auto x = LoadSome(d, base + i, used);
    const auto y = LoadSome(d, exponent + i, used);
    const auto finite = hn::IsFinite(hn::Add(x, y));
    auto result = LoadSome(d, magnitudes + in_block, used);
    if (!hn::AllTrue(d, hn::And(finite, hn::Gt(x, zero)))) {
      const auto real = hn::Or(hn::Gt(x, zero), hn::And(hn::Lt(x, zero), hn::Eq(hn::Trunc(y), y)));
      if (!hn::AllTrue(d, hn::And(finite, real))) {
        for (int64_t j = i; j < i + used; ++j) out[j] = std::pow(base[j], exponent[j]);
        continue;
      }
      const auto half = hn::Mul(y, hn::Set(d, 0.5));
      result = hn::CopySignToAbs(result, hn::IfThenZeroElse(hn::Eq(hn::Trunc(half), half), x));
    }
    StoreSome(result, d, out + i, used);
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(FloatMath);
HWY_EXPORT(DoubleMath);
HWY_EXPORT(FloatPower);

void ApplyMath(MathFunction function, const float* in, float* out, int64_t count) {
  HWY_DYNAMIC_DISPATCH(FloatMath)(function, in, out, count);
}

void ApplyMath(MathFunction function, const double* in, double* out, int64_t count) {
  if (function == MathFunction::kErf) return OPFORGE_FOR_THIS_CPU(SleefErf)(in, out, count);
  HWY_DYNAMIC_DISPATCH(DoubleMath)(function, in, out, count);
}

void ApplyPower(const float* base, const float* exponent, float* out, int64_t count) {
  HWY_DYNAMIC_DISPATCH(FloatPower)(base, exponent, out, count);
}

void ApplyPower(const double* base, const double* exponent, double* out, int64_t count) {
  OPFORGE_FOR_THIS_CPU(SleefPower)(base, exponent, out, count);
}

}  // namespace opforge::kernels
#endif
