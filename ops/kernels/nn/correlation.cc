#include "ops/kernels/nn/correlation.h"

#include <array>
#include <cmath>
#include <cstdint>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window.h"

namespace opforge::kernels {
namespace {

// A square of an image whose channels come last. It may reach into the padding.
template <typename T>
struct Patch {
  // The channels at (y, x) of the patch, or null in the padding.
  const T* At(int64_t y, int64_t x) const {
    if (y < rows.begin || y >= rows.end || x < columns.begin || x >= columns.end) return nullptr;
    return image + ((top + y) * width + (left + x)) * channels;
  }

  const T* image;
  int64_t width;
  int64_t channels;
  int64_t top;
  int64_t left;
  IndexRange rows;
  IndexRange columns;
};

// Only pixels are visited, so the time does not grow with the padding.
template <typename T>
double Compare(const Patch<T>& a, const Patch<T>& b, bool multiply) {
  double sum = 0;
  for (int64_t y = a.rows.begin; y < a.rows.end; ++y) {
    for (int64_t x = a.columns.begin; x < a.columns.end; ++x) {
      const T* u = a.At(y, x);
      const T* v = b.At(y, x);
#pragma omp simd reduction(+ : sum)
      for (int64_t c = 0; c < a.channels; ++c) {
        const T other = v == nullptr ? 0 : v[c];
        sum += multiply ? u[c] * other : std::abs(u[c] - other);
      }
    }
  }
  if (multiply) return sum;
  for (int64_t y = b.rows.begin; y < b.rows.end; ++y) {
    for (int64_t x = b.columns.begin; x < b.columns.end; ++x) {
      if (a.At(y, x) != nullptr) continue;
      for (int64_t c = 0; c < b.channels; ++c) sum += std::abs(b.At(y, x)[c]);
    }
  }
  return sum;
}

template <typename T>
void CorrelateAs(const Tensor& first, const Tensor& second, const PatchComparison& comparison,
                 const Tensor& result) {
  const int64_t height = first.dim(1);
  const int64_t width = first.dim(2);
  const int64_t channels = first.dim(3);
  const int64_t size = comparison.patch_size;
  const std::array strides = {comparison.patch_stride, comparison.patch_stride};
  const std::array<int64_t, 2> ones = {1, 1};
  const Window window = MakeWindow({strides, ones, comparison.padding}, std::array{height, width},
                                   result.shape(), ones);
  const auto patch_at = [&](const Tensor& images, int64_t n, int64_t top, int64_t left) {
    return Patch<T>{.image = images.data<T>() + n * height * width * channels,
                    .width = width,
                    .channels = channels,
                    .top = top,
                    .left = left,
                    .rows = StepsWithin(top, 1, size, height),
                    .columns = StepsWithin(left, 1, size, width)};
  };
  const int64_t radius = comparison.max_shift / comparison.shift_stride;
  const int64_t shifts = 2 * radius + 1;
  const int64_t plane_size = result.dim(2) * result.dim(3);
  const double terms =
      static_cast<double>(size) * static_cast<double>(size) * static_cast<double>(channels);

  const int64_t planes = result.size() / plane_size;
  ParallelFor(planes, GrainFor(height * width * channels), [&](int64_t begin, int64_t end) {
    T* out = result.mutable_data<T>() + begin * plane_size;
    for (int64_t plane = begin; plane < end; ++plane) {
      const int64_t n = plane / result.dim(1);
      const int64_t down = (plane / shifts % shifts - radius) * comparison.shift_stride;
      const int64_t right = (plane % shifts - radius) * comparison.shift_stride;
      for (int64_t i = 0; i < plane_size; ++i) {
        const int64_t top = window[1].Position(i / result.dim(3), comparison.max_shift);
        const int64_t left = window[2].Position(i % result.dim(3), comparison.max_shift);
        const double sum =
            Compare(patch_at(first, n, top, left), patch_at(second, n, top + down, left + right),
                    comparison.multiply);
        *out++ = static_cast<T>(sum / terms);
      }
    }
  });
}

}  // namespace

absl::Status Correlate(const Tensor& first, const Tensor& second, const PatchComparison& comparison,
                       const Tensor& result) {
  if (first.size() == 0) return FillWithZeros(result);
  const DType dtype = RealDType(result.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor a, Stage(first, dtype, {comparison.layout, "NHWC"}));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor b, Stage(second, dtype, {comparison.layout, "NHWC"}));
  return Produce(result, dtype, {comparison.layout, "NCHW"}, [&](const Tensor& out) {
    DispatchFloat(dtype, [&]<typename T>() { CorrelateAs<T>(a, b, comparison, out); });
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
