#include "ops/kernels/nn/row_loops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/row_loops.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"
// These need the target that the lines above have chosen.
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct Sums {
  double distances;
  double squares;
};

// The sums, in double, of the distances from `center` and of their squares. One that is not asked
// for is 0. Four of each grow side by side, so that no addition waits for the one before it.
template <bool kDistances, bool kSquares, typename T>
HWY_INLINE Sums Sum(const T* row, int64_t size, double center = 0) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<T, decltype(d)> stored;
  using V = hn::Vec<decltype(d)>;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto distance = [&](hn::Vec<decltype(stored)> x) HWY_ATTR {
    if constexpr (std::is_same_v<T, double>) {
      return hn::Sub(x, hn::Set(d, center));
    } else {
      return hn::Sub(hn::PromoteTo(d, x), hn::Set(d, center));
    }
  };
  const auto add = [&](V x, V& sum, V& square_sum) HWY_ATTR {
    if constexpr (kDistances) sum = hn::Add(sum, x);
    if constexpr (kSquares) square_sum = hn::MulAdd(x, x, square_sum);
  };
  V sums[4] = {};
  V squares[4] = {};
  int64_t i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v)
      add(distance(hn::LoadU(stored, row + i + v * lanes)), sums[v], squares[v]);
  }
  for (; i + lanes <= size; i += lanes)
    add(distance(hn::LoadU(stored, row + i)), sums[0], squares[0]);
  if (i < size) {
    const V rest = distance(hn::LoadN(stored, row + i, size - i));
    add(hn::IfThenElseZero(hn::FirstN(d, size - i), rest), sums[1], squares[1]);
  }
  const auto total = [&](const V* v) HWY_ATTR {
    return hn::ReduceSum(d, hn::Add(hn::Add(v[0], v[1]), hn::Add(v[2], v[3])));
  };
  return {kDistances ? total(sums) : 0, kSquares ? total(squares) : 0};
}

// Sets out[i] = map(load) for `size` elements, where `load(values)` gives those from values[i] on.
template <typename D, typename Map>
HWY_INLINE void Transform(D d, int64_t size, hn::TFromD<D>* out, const Map& map) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    hn::StoreU(map([&](const auto* in) HWY_ATTR { return hn::LoadU(d, in + i); }), d, out + i);
  }
  if (i == size) return;
  hn::StoreN(map([&](const auto* in) HWY_ATTR { return hn::LoadN(d, in + i, size - i); }), d,
             out + i, size - i);
}

// A NaN may be passed over.
template <typename T>
T Largest(const T* row, int64_t size) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto largest = hn::Set(d, row[0]);
  int64_t i = 0;
  for (; i + lanes <= size; i += lanes) largest = hn::Max(largest, hn::LoadU(d, row + i));
  if (i < size) largest = hn::Max(largest, hn::LoadNOr(largest, d, row + i, size - i));
  return hn::ReduceMax(d, largest);
}

// exp(x), for an x that is not above zero.
template <typename D>
HWY_INLINE hn::Vec<D> Decay(D d, hn::Vec<D> x) {
  // The bound keeps the conversion to an integer inside Exp in range.
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(d, hn::Max(x, hn::Set(d, -2000))));
}

// Sets out[i] = exp(in[i] - shift(load)), where `load` is as for Transform. `in` is not above the
// shift. Meanwhile it fetches as many elements from `ahead` on.
template <typename T, typename Shift>
HWY_INLINE void WriteDecays(const T* in, int64_t size, const Shift& shift, const T* ahead, T* out) {
  constexpr int kCount = 4;
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t i = 0;
  for (; i + kCount * lanes <= size; i += kCount * lanes) {
    hn::Vec<decltype(d)> x[kCount];
#pragma GCC unroll 4
    for (int v = 0; v < kCount; ++v) {
      const auto load = [&](const T* from) HWY_ATTR { return hn::LoadU(d, from + i + v * lanes); };
      x[v] = Decay(d, hn::Sub(load(in), shift(load)));
      __builtin_prefetch(ahead + i + v * lanes, 0, 2);
    }
#pragma GCC unroll 4
    for (int v = 0; v < kCount; ++v) hn::StoreU(x[v], d, out + i + v * lanes);
  }
  Transform(d, size - i, out + i, [&](const auto& load_first) HWY_ATTR {
    const auto load = [&](const T* from) HWY_ATTR { return load_first(from + i); };
    return Decay(d, hn::Sub(load(in), shift(load)));
  });
}

// Each step covers all the rows, so that short ones do not wait for each other. A NaN shows in the
// total of its row.
template <typename T>
HWY_FLATTEN void Softmax(RowBatch<T> batch, bool logarithm) {
  const hn::ScalableTag<T> d;
  const int64_t size = batch.size;
  T largest[kMostLines];
  double totals[kMostLines];
  for (int64_t r = 0; r < batch.rows; ++r) largest[r] = Largest(batch.in + r * size, size);
  // A vector that reaches into the next row cannot be read until that has been written. So short
  // rows are not divided in place.
  HWY_ALIGN T spare[2 * kMostLines];
  const int64_t count = batch.rows * size;
  T* decays = size % hn::Lanes(d) != 0 && count <= 2 * kMostLines ? spare : batch.out;
  for (int64_t r = 0; r < batch.rows; ++r) {
    const T* in = batch.in + r * size;
    WriteDecays(
        in, size, [&](const auto&) HWY_ATTR { return hn::Set(d, largest[r]); },
        batch.has_next ? in + count : in, decays + r * size);
  }
  for (int64_t r = 0; r < batch.rows; ++r) {
    totals[r] = Sum<true, false>(decays + r * size, size).distances;
  }
  for (int64_t r = 0; r < batch.rows; ++r) {
    const T* in = (logarithm ? batch.in : decays) + r * size;
    T* out = batch.out + r * size;
    const auto total = hn::Set(d, static_cast<T>(logarithm ? std::log(totals[r]) : totals[r]));
    const auto shift = hn::Set(d, largest[r]);
    if (logarithm) {
      Transform(d, size, out, [&](const auto& load) HWY_ATTR {
        return hn::Sub(hn::Sub(load(in), shift), total);
      });
    } else {
      Transform(d, size, out, [&](const auto& load) HWY_ATTR { return hn::Div(load(in), total); });
    }
  }
}

template <typename T>
HWY_FLATTEN void SoftmaxAcross(const T* in, int64_t columns, int64_t size, int64_t stride,
                               bool logarithm, T* HWY_RESTRICT out) {
  T largest[kMostLines];
  double totals[kMostLines];
  T divisors[kMostLines];
  std::copy_n(in, columns, largest);
  std::fill_n(totals, columns, 0);
  for (int64_t at = stride; at < size * stride; at += stride) {
    for (int64_t c = 0; c < columns; ++c) {
      largest[c] = in[at + c] > largest[c] ? in[at + c] : largest[c];
    }
  }
  for (int64_t at = 0; at < size * stride; at += stride) {
    // Logarithms only need the totals, so then one line serves for all.
    T* decays = logarithm ? out : out + at;
    WriteDecays(
        in + at, columns, [&](const auto& load) HWY_ATTR { return load(&largest[0]); },
        in + std::min(at + stride, (size - 1) * stride), decays);
    for (int64_t c = 0; c < columns; ++c) totals[c] += decays[c];
  }
  for (int64_t c = 0; c < columns; ++c) {
    divisors[c] = static_cast<T>(logarithm ? std::log(totals[c]) : totals[c]);
  }
  for (int64_t at = 0; at < size * stride; at += stride) {
    if (logarithm) {
      for (int64_t c = 0; c < columns; ++c) out[at + c] = in[at + c] - largest[c] - divisors[c];
    } else {
      for (int64_t c = 0; c < columns; ++c) out[at + c] /= divisors[c];
    }
  }
}

template <typename T>
void Measure(RowBatch<T> batch, bool centered, RowMoments* moments) {
  const auto size = static_cast<double>(batch.size);
  for (int64_t r = 0; r < batch.rows; ++r) {
    const T* row = batch.in + r * batch.size;
    if (centered && std::is_same_v<T, float>) {
      // One pass is enough. No element is far enough from the mean, beside the variance, to cancel
      // the digits that a double has more than a float.
      const double center = std::isfinite(row[0]) ? row[0] : 0;
      const Sums sums = Sum<true, true>(row, batch.size, center);
      const double shift = sums.distances / size;
      moments[r] = {center + shift, std::max(sums.squares / size - shift * shift, 0.0)};
    } else {
      const double mean = centered ? Sum<true, false>(row, batch.size).distances / size : 0;
      moments[r] = {mean, Sum<false, true>(row, batch.size, mean).squares / size};
    }
  }
}

// (x - mean) * scale, computed in double.
template <typename D>
HWY_INLINE hn::Vec<D> Standard(D d, hn::Vec<D> x, double mean, double scale) {
  const hn::Repartition<double, D> wide;
  const auto standard = [&](hn::Vec<decltype(wide)> value) HWY_ATTR {
    return hn::Mul(hn::Sub(value, hn::Set(wide, mean)), hn::Set(wide, scale));
  };
  if constexpr (std::is_same_v<hn::TFromD<D>, double>) {
    return standard(x);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, hn::DemoteTo(half, standard(hn::PromoteUpperTo(wide, x))),
                       hn::DemoteTo(half, standard(hn::PromoteLowerTo(wide, x))));
  }
}

template <typename T>
void Scale(RowBatch<T> batch, const RowMoments* moments, RowScaling<T> scaling) {
  const hn::ScalableTag<T> d;
  double scales[kMostLines];
  for (int64_t r = 0; r < batch.rows; ++r) {
    scales[r] = 1 / std::sqrt(moments[r].variance + scaling.epsilon);
  }
  const int64_t run = batch.size / scaling.parts;
  int64_t phase = batch.first % scaling.period;
  for (int64_t r = 0; r < batch.rows; ++r) {
    const T* gamma = scaling.gamma + phase * scaling.parts;
    const T* beta = scaling.beta + phase * scaling.parts;
    if (++phase == scaling.period) phase = 0;
    const auto result =
        [&, mean = moments[r].mean, scale = scales[r]](auto x, auto factor, auto term)
            HWY_ATTR { return hn::Add(hn::Mul(Standard(d, x, mean, scale), factor), term); };
    const T* in = batch.in + r * batch.size;
    T* out = batch.out + r * batch.size;
    if (run == 1) {
      Transform(d, batch.size, out, [&](const auto& load) HWY_ATTR {
        return result(load(in), load(gamma), load(beta));
      });
      continue;
    }
    for (int64_t part = 0; part < scaling.parts; ++part, in += run, out += run) {
      const auto factor = hn::Set(d, gamma[part]);
      const auto term = hn::Set(d, beta[part]);
      Transform(d, run, out,
                [&](const auto& load) HWY_ATTR { return result(load(in), factor, term); });
    }
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

template <typename T>
void SoftmaxOfRows(const RowBatch<T>& batch, bool logarithm) {
  HWY_EXPORT_T(Loops, Softmax<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(batch, logarithm);
}

template <typename T>
void SoftmaxOfColumns(const T* in, int64_t columns, int64_t size, int64_t stride, bool logarithm,
                      T* out) {
  HWY_EXPORT_T(Loops, SoftmaxAcross<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(in, columns, size, stride, logarithm, out);
}

template <typename T>
void MeasureRows(const RowBatch<T>& batch, bool centered, RowMoments* moments) {
  HWY_EXPORT_T(Loops, Measure<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(batch, centered, moments);
}

template <typename T>
void ScaleRows(const RowBatch<T>& batch, const RowMoments* moments, const RowScaling<T>& scaling) {
  HWY_EXPORT_T(Loops, Scale<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(batch, moments, scaling);
}

template void SoftmaxOfRows(const RowBatch<float>&, bool);
template void SoftmaxOfRows(const RowBatch<double>&, bool);
template void SoftmaxOfColumns(const float*, int64_t, int64_t, int64_t, bool, float*);
template void SoftmaxOfColumns(const double*, int64_t, int64_t, int64_t, bool, double*);
template void MeasureRows(const RowBatch<float>&, bool, RowMoments*);
template void MeasureRows(const RowBatch<double>&, bool, RowMoments*);
template void ScaleRows(const RowBatch<float>&, const RowMoments*, const RowScaling<float>&);
template void ScaleRows(const RowBatch<double>&, const RowMoments*, const RowScaling<double>&);

}  // namespace opforge::kernels
#endif
