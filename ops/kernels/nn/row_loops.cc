#include "ops/kernels/nn/row_loops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "ops/kernels/support/vector_math.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/row_loops.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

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
  const auto add = [&](V x, V& sum, V& squares) HWY_ATTR {
    if constexpr (kDistances) sum = hn::Add(sum, x);
    if constexpr (kSquares) squares = hn::MulAdd(x, x, squares);
  };
  V s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;  // NOLINT(readability-isolate-declaration)
  V q0 = s0, q1 = s0, q2 = s0, q3 = s0;           // NOLINT(readability-isolate-declaration)
  int64_t i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
    add(distance(hn::LoadU(stored, row + i)), s0, q0);
    add(distance(hn::LoadU(stored, row + i + lanes)), s1, q1);
    add(distance(hn::LoadU(stored, row + i + 2 * lanes)), s2, q2);
    add(distance(hn::LoadU(stored, row + i + 3 * lanes)), s3, q3);
  }
  for (; i + lanes <= size; i += lanes) add(distance(hn::LoadU(stored, row + i)), s0, q0);
  if (i < size) {
    const V rest = distance(hn::LoadN(stored, row + i, size - i));
    add(hn::IfThenElseZero(hn::FirstN(d, size - i), rest), s1, q1);
  }
  return {kDistances ? hn::ReduceSum(d, hn::Add(hn::Add(s0, s1), hn::Add(s2, s3))) : 0,
          kSquares ? hn::ReduceSum(d, hn::Add(hn::Add(q0, q1), hn::Add(q2, q3))) : 0};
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

// Each step covers all the rows, so that short ones share vectors and do not wait for each other.
// A NaN shows in the total of its row.
template <typename T>
void Softmax(RowBatch<T> batch, bool logarithm) {
  const hn::ScalableTag<T> d;
  const int64_t size = batch.size;
  const auto transform_rows = [&](const T* from, const auto& map) HWY_ATTR {
    for (int64_t r = 0; r < batch.rows; ++r) {
      Transform(d, size, batch.out + r * size,
                [&](const auto& load) HWY_ATTR { return map(load(from + r * size), r); });
    }
  };
  T largest[kMostLines];
  T totals[kMostLines];
  for (int64_t r = 0; r < batch.rows; ++r) largest[r] = Largest(batch.in + r * size, size);
  const auto shifted = [&](auto x, int64_t r)
                           HWY_ATTR { return hn::Sub(x, hn::Set(d, largest[r])); };
  transform_rows(batch.in, shifted);
  ApplyMath(MathFunction::kExp, batch.out, batch.out, batch.rows * size);
  for (int64_t r = 0; r < batch.rows; ++r) {
    const double total = Sum<true, false>(batch.out + r * size, size).distances;
    totals[r] = static_cast<T>(logarithm ? std::log(total) : total);
  }
  if (logarithm) {
    transform_rows(batch.in, [&](auto x, int64_t r) HWY_ATTR {
      return hn::Sub(shifted(x, r), hn::Set(d, totals[r]));
    });
  } else {
    transform_rows(batch.out,
                   [&](auto x, int64_t r) HWY_ATTR { return hn::Div(x, hn::Set(d, totals[r])); });
  }
}

template <typename T>
void SoftmaxAcross(const T* in, int64_t columns, int64_t size, int64_t stride, bool logarithm,
                   T* HWY_RESTRICT out) {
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
    for (int64_t c = 0; c < columns; ++c) out[at + c] = in[at + c] - largest[c];
    ApplyMath(MathFunction::kExp, out + at, out + at, columns);
    for (int64_t c = 0; c < columns; ++c) totals[c] += out[at + c];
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
