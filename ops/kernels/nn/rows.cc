#include "ops/kernels/nn/rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "absl/functional/function_ref.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/vector_math.h"

namespace opforge::kernels {
namespace {

// Calls `transform(in, size, out)` on each row, with the row's elements next to each other.
template <typename T>
absl::Status TransformRowsAs(const Tensor& data, const Rows& rows,
                             absl::FunctionRef<void(const T*, int64_t, T*)> transform,
                             const Tensor& result) {
  const int64_t size = rows.major * rows.minor;
  const auto run = [&](const T* in, T* out) {
    ParallelFor(data.size() / size, GrainFor(4 * size), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row)
        transform(in + row * size, size, out + row * size);
    });
  };
  T* out = result.mutable_data<T>();
  if (rows.major == 1 || rows.inner == 1) {
    run(data.data<T>(), out);
    return absl::OkStatus();
  }
  constexpr std::array<int64_t, 4> kSwap = {0, 2, 1, 3};
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, Tensor::Allocate(data.type()));
  Permute(std::array{rows.outer, rows.major, rows.inner, rows.minor}, kSwap, data.data(), out,
          sizeof(T));
  run(out, buffer.mutable_data<T>());
  Permute(std::array{rows.outer, rows.inner, rows.major, rows.minor}, kSwap, buffer.data(), out,
          sizeof(T));
  return absl::OkStatus();
}

template <typename Transform>
absl::Status TransformRows(const Tensor& data, const Rows& rows, const Tensor& result,
                           const Transform& transform) {
  const DType dtype = RealDType(data.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
    return DispatchFloat(
        dtype, [&]<typename T>() { return TransformRowsAs<T>(in, rows, transform, out); });
  });
}

template <typename T>
double Sum(const T* row, int64_t size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < size; ++i) sum += row[i];
  return sum;
}

// Writes exp(in - largest) and returns the largest. A NaN shows in the sum of what is written.
template <typename T>
T ShiftedExp(const T* in, int64_t size, T* out) {
  T largest = -std::numeric_limits<T>::infinity();
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < size; ++i) largest = in[i] > largest ? in[i] : largest;
  for (int64_t i = 0; i < size; ++i) out[i] = in[i] - largest;
  ApplyMath(MathFunction::kExp, out, out, size);
  return largest;
}

}  // namespace

Rows RowsAlong(const Tensor& tensor, int64_t axis) {
  const AxisSplit split = SplitAt(tensor, axis);
  return {.outer = split.outer, .major = split.extent, .inner = split.inner, .minor = 1};
}

absl::Status SoftmaxRows(const Tensor& data, const Rows& rows, const Tensor& result) {
  return TransformRows(data, rows, result, []<typename T>(const T* in, int64_t size, T* out) {
    ShiftedExp(in, size, out);
    const auto total = static_cast<T>(Sum(out, size));
    for (int64_t i = 0; i < size; ++i) out[i] /= total;
  });
}

absl::Status LogSoftmaxRows(const Tensor& data, const Rows& rows, const Tensor& result) {
  return TransformRows(data, rows, result, []<typename T>(const T* in, int64_t size, T* out) {
    const T largest = ShiftedExp(in, size, out);
    const auto log_total = static_cast<T>(std::log(Sum(out, size)));
    for (int64_t i = 0; i < size; ++i) out[i] = in[i] - largest - log_total;
  });
}

absl::Status StandardizeRows(const Tensor& data, const Rows& rows, double epsilon,
                             const Tensor& result) {
  return TransformRows(data, rows, result, [&]<typename T>(const T* in, int64_t size, T* out) {
    const double mean = Sum(in, size) / static_cast<double>(size);
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int64_t i = 0; i < size; ++i) squares += (in[i] - mean) * (in[i] - mean);
    const double scale = 1 / std::sqrt(squares / static_cast<double>(size) + epsilon);
    for (int64_t i = 0; i < size; ++i) out[i] = static_cast<T>((in[i] - mean) * scale);
  });
}

absl::Status DampRows(const Tensor& data, const Rows& rows, const LocalResponse& response,
                      const Tensor& result) {
  const double factor = response.alpha / static_cast<double>(response.size);
  return TransformRows(data, rows, result, [&]<typename T>(const T* in, int64_t size, T* out) {
    for (int64_t i = 0; i < size; ++i) {
      const int64_t first = i - response.size / 2;
      const int64_t end = std::min(size, first + response.size);
      double squares = 0;
      for (int64_t j = std::max<int64_t>(first, 0); j < end; ++j) squares += double{in[j]} * in[j];
      out[i] = in[i] / std::pow(static_cast<T>(response.bias + factor * squares),
                                static_cast<T>(response.beta));
    }
  });
}

}  // namespace opforge::kernels
