#include "ops/kernels/nn/row_loops.h"

#include <cmath>
#include <cstdint>
#include <limits>

#include "ops/kernels/support/vector_math.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/row_loops.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

template <typename T>
double Sum(const T* row, int64_t size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < size; ++i) sum += row[i];
  return sum;
}

template <typename T>
void Softmax(const T* in, int64_t size, bool logarithm, T* out) {
  // A NaN is passed over here, but shows in the total.
  T largest = -std::numeric_limits<T>::infinity();
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < size; ++i) largest = in[i] > largest ? in[i] : largest;
  for (int64_t i = 0; i < size; ++i) out[i] = in[i] - largest;
  ApplyMath(MathFunction::kExp, out, out, size);
  const double total = Sum(out, size);
  if (logarithm) {
    const auto log_total = static_cast<T>(std::log(total));
    for (int64_t i = 0; i < size; ++i) out[i] = in[i] - largest - log_total;
  } else {
    for (int64_t i = 0; i < size; ++i) out[i] /= static_cast<T>(total);
  }
}

template <typename T>
RowMoments Measure(const T* in, int64_t size, bool centered) {
  const double mean = centered ? Sum(in, size) / static_cast<double>(size) : 0;
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int64_t i = 0; i < size; ++i) squares += (in[i] - mean) * (in[i] - mean);
  return {mean, squares / static_cast<double>(size)};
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
void SoftmaxRow(const T* in, int64_t size, bool logarithm, T* out) {
  HWY_EXPORT_T(Loops, Softmax<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(in, size, logarithm, out);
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

template void SoftmaxRow(const float*, int64_t, bool, float*);
template void SoftmaxRow(const double*, int64_t, bool, double*);
template RowMoments MeasureRow(const float*, int64_t, bool);
template RowMoments MeasureRow(const double*, int64_t, bool);
template void ScaleRow(const float*, int64_t, double, double, const float*, const float*, int64_t,
                       float*);
template void ScaleRow(const double*, int64_t, double, double, const double*, const double*,
                       int64_t, double*);

}  // namespace opforge::kernels
#endif
