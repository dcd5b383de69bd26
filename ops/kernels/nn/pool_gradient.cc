#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/pooling.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// One window of an image whose channels come last.
struct Patch {
  // Calls `visit` with the index of the first channel of each pixel, in order.
  template <typename Visit>
  void ForEachPixel(const Visit& visit) const {
    for (int64_t y = 0; y < rows.count; ++y) {
      const int64_t start = (rows.first + y * rows.step) * width + columns.first;
      for (int64_t x = 0; x < columns.count; ++x) visit((start + x * columns.step) * channels);
    }
  }

  Cover rows;
  Cover columns;
  int64_t width;
  int64_t channels;
};

// Adds to `out` the gradients of a window in several channels, which the compiler makes vectors of.
template <int kChannels, typename T>
void Spread(const Patch& patch, Pooled pooled, const T* __restrict slopes, const T* __restrict in,
            T* __restrict out) {
  std::array<T, kChannels> shares;
  if (pooled != Pooled::kMax) {
    const auto divisor = static_cast<T>(patch.rows.divisor) * static_cast<T>(patch.columns.divisor);
    for (int c = 0; c < kChannels; ++c) shares[c] = slopes[c] / divisor;
    return patch.ForEachPixel([&](int64_t at) {
      for (int c = 0; c < kChannels; ++c) out[at + c] += shares[c];
    });
  }
  std::array<T, kChannels> maxima;
  maxima.fill(-std::numeric_limits<T>::infinity());
  std::copy_n(slopes, kChannels, shares.begin());
  patch.ForEachPixel([&](int64_t at) {
#pragma omp simd
    for (int c = 0; c < kChannels; ++c) maxima[c] = Larger()(maxima[c], in[at + c]);
  });
  // The first of the largest takes all, and leaves nothing for one that ties with it.
  patch.ForEachPixel([&](int64_t at) {
#pragma omp simd
    for (int c = 0; c < kChannels; ++c) {
      const T share = shares[c];
      const bool is_maximum = (in[at + c] == maxima[c]) | IsNanValue(in[at + c]);
      out[at + c] += is_maximum ? share : 0;
      shares[c] = is_maximum ? 0 : share;
    }
  });
}

// All three tensors have their channels last.
template <typename T>
void GradientAs(const Tensor& out_grad, const Tensor& data, Pooled pooled, const Window& window,
                const Tensor& result) {
  constexpr int kTogether = 16;
  const WindowAxis& height = window[1];
  const WindowAxis& width = window[2];
  const int64_t channels = data.dim(-1);
  const int64_t size = data.size() / data.dim(0);
  std::vector<Cover> columns(width.count);
  for (int64_t x = 0; x < width.count; ++x) columns[x] = SlidingCover(width, x, pooled);
  // Windows overlap, so threads share out the images, and bands of the channels if images are few.
  const int64_t band = data.dim(0) >= NumThreads() ? channels : 2 * kTogether;
  const int64_t bands = CeilDiv(channels, band);
  ParallelFor(data.dim(0) * bands, GrainFor(size / bands), [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t image = task / bands;
      const int64_t first = task % bands * band;
      const int64_t last = std::min(first + band, channels);
      const T* slopes = out_grad.data<T>() + image * height.count * width.count * channels;
      const T* in = data.data<T>() + image * size;
      T* out = result.mutable_data<T>() + image * size;
      for (int64_t y = 0; y < height.count; ++y) {
        const Cover rows = SlidingCover(height, y, pooled);
        for (int64_t x = 0; x < width.count; ++x, slopes += channels) {
          const Patch patch = {rows, columns[x], width.extent, channels};
          int64_t c = first;
          for (; c + kTogether <= last; c += kTogether) {
            Spread<kTogether>(patch, pooled, slopes + c, in + c, out + c);
          }
          for (; c < last; ++c) Spread<1>(patch, pooled, slopes + c, in + c, out + c);
        }
      }
    }
  });
}

}  // namespace

absl::Status PoolGradient(const Tensor& out_grad, const Tensor& data, const Pooling& pooling,
                          const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  const LayoutOrder order = {pooling.layout, "NHWC"};
  return Produce(result, dtype, order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor slopes, Stage(out_grad, dtype, order));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor image, Stage(data, dtype, order));
    const Window window = MakeWindow(pooling.steps, SpatialExtents(image, order),
                                     SpatialExtents(slopes, order), pooling.size);
    OPFORGE_RETURN_IF_ERROR(FillWithZeros(out));
    DispatchFloat(dtype,
                  [&]<typename T>() { GradientAs<T>(slopes, image, pooling.pooled, window, out); });
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
