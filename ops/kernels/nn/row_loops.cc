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

// The sum of the distances from `center`, or of their squares, in double. Four sums grow side by
// side, so that no addition waits for the one before it.
template <bool kSquares, typename T>
double Sum(const T* row, int64_t size, double center = 0) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto add = [&](int64_t i, hn::Vec<decltype(d)>& sum) HWY_ATTR {
    const auto stored = hn::LoadU(hn::Rebind<T, decltype(d)>(), row + i);
    auto x = hn::Set(d, -center);
    if constexpr (std::is_same_v<T, double>) {
      x = hn::Add(x, stored);
    } else {
      x = hn::Add(x, hn::PromoteTo(d, stored));
    }
    sum = hn::Add(sum, kSquares ? hn::Mul(x, x) : x);
  };
  auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;  // NOLINT(readability-isolate-declaration)
  int64_t i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
    add(i, s0);
    add(i + lanes, s1);
    add(i + 2 * lanes, s2);
    add(i + 3 * lanes, s3);
  }
  for (; i + lanes <= size; i += lanes) add(i, s0);
  double sum = hn::ReduceSum(d, hn::Add(hn::Add(s0, s1), hn::Add(s2, s3)));
  for (; i < size; ++i) sum += kSquares ? (row[i] - center) * (row[i] - center) : row[i] - center;
  return sum;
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
void Softmax(const T* in, int64_t rows, int64_t size, bool logarithm, T* HWY_RESTRICT out) {
  T largest[kSoftmaxLines];
  for (int64_t r = 0; r < rows; ++r) largest[r] = Largest(in + r * size, size);
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t i = r * size; i < (r + 1) * size; ++i) out[i] = in[i] - largest[r];
  }
  ApplyMath(MathFunction::kExp, out, out, rows * size);
  for (int64_t r = 0; r < rows; ++r, in += size, out += size) {
    const double total = Sum<false>(out, size);
    if (logarithm) {
      const auto log_total = static_cast<T>(std::log(total));
      for (int64_t i = 0; i < size; ++i) out[i] = in[i] - largest[r] - log_total;
    } else {
      for (int64_t i = 0; i < size; ++i) out[i] /= static_cast<T>(total);
    }
  }
}

template <typename T>
void SoftmaxAcross(const T* in, int64_t columns, int64_t size, int64_t stride, bool logarithm,
                   T* HWY_RESTRICT out) {
  T largest[kSoftmaxLines];
  double totals[kSoftmaxLines];
  T divisors[kSoftmaxLines];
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
RowMoments Measure(const T* in, int64_t size, bool centered) {
  const double mean = centered ? Sum<false>(in, size) / static_cast<double>(size) : 0;
  return {mean, Sum<true>(in, size, mean) / static_cast<double>(size)};
}

template <typename T>
void Scale(const T* in, int64_t size, double mean, double scale, const T* gamma, const T* beta,
           int64_t parts, T* HWY_RESTRICT out) {
  const int64_t run = size / parts;
  const auto standard = [=](int64_t i) HWY_ATTR { return static_cast<T>((in[i] - mean) * scale); };
  if (run == 1) {
    for (int64_t i = 0; i < size; ++i) out[i] = standard(i) * gamma[i] + beta[i];
    return;
  }
  for (int64_t part = 0; part < parts; ++part) {
    for (int64_t i = part * run; i < (part + 1) * run; ++i) {
      out[i] = standard(i) * gamma[part] + beta[part];
    }
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

template <typename T>
void SoftmaxOfRows(const T* in, int64_t rows, int64_t size, bool logarithm, T* out) {
  HWY_EXPORT_T(Loops, Softmax<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(in, rows, size, logarithm, out);
}

template <typename T>
void SoftmaxOfColumns(const T* in, int64_t columns, int64_t size, int64_t stride, bool logarithm,
                      T* out) {
  HWY_EXPORT_T(Loops, SoftmaxAcross<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(in, columns, size, stride, logarithm, out);
}

template <typename T>
RowMoments MeasureRow(const T* in, int64_t size, bool centered) {
  HWY_EXPORT_T(Loops, Measure<T>);
  return HWY_DYNAMIC_DISPATCH_T(Loops)(in, size, centered);
}

template <typename T>
void ScaleRow(const T* in, int64_t size, double mean, double scale, const T* gamma, const T* beta,
              int64_t parts, T* out) {
  HWY_EXPORT_T(Loops, Scale<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(in, size, mean, scale, gamma, beta, parts, out);
}

template void SoftmaxOfRows(const float*, int64_t, int64_t, bool, float*);
template void SoftmaxOfRows(const double*, int64_t, int64_t, bool, double*);
template void SoftmaxOfColumns(const float*, int64_t, int64_t, int64_t, bool, float*);
template void SoftmaxOfColumns(const double*, int64_t, int64_t, int64_t, bool, double*);
template RowMoments MeasureRow(const float*, int64_t, bool);
template RowMoments MeasureRow(const double*, int64_t, bool);
template void ScaleRow(const float*, int64_t, double, double, const float*, const float*, int64_t,
                       float*);
template void ScaleRow(const double*, int64_t, double, double, const double*, const double*,
                       int64_t, double*);

}  // namespace opforge::kernels
#endif
