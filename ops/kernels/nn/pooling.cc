#include "ops/kernels/nn/pooling.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/numeric/int128.h"
#include "opforge/core/errors.h"
#include "opforge/core/narrow_float.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/separable.h"
#include "ops/kernels/nn/staging.h"

namespace opforge::kernels {
namespace {

// The elements of the data that one window covers along one axis.
struct Cover {
  int64_t first;
  int64_t count;
  int64_t step;
  int64_t divisor;  // Of a mean. At least 1.
};

// Takes the number of a spatial axis, and that of a window along it.
using CoverOf = absl::FunctionRef<Cover(int, int64_t)>;

Cover SlidingCover(const WindowAxis& axis, int64_t window, Pooled pooled) {
  const IndexRange taps = axis.TapsWithin(window);
  int64_t divisor = taps.size();
  if (pooled == Pooled::kMeanWithPadding) {
    const int64_t padded = axis.before + axis.extent + axis.after;
    divisor = StepsWithin(window * axis.stride, axis.dilation, axis.size, padded).size();
  }
  return {.first = taps.size() == 0 ? 0 : axis.Position(window, taps.begin),
          .count = taps.size(),
          .step = axis.dilation,
          .divisor = std::max<int64_t>(divisor, 1)};
}

// The lowest finite value of `dtype`, whose OrderedDType is T.
template <typename T>
T LowestAs(DType dtype) {
  if (!IsNarrowFloat(dtype)) {
    return DispatchNumber(
        dtype, []<typename U>() { return CastValue<T>(std::numeric_limits<U>::lowest()); });
  }
  return DispatchNarrowFloat(dtype, []<typename Format>() {
    // The bits of the largest finite value come just before those of what overflows.
    const auto overflow = Format::FromFloat(std::numeric_limits<float>::infinity());
    return CastValue<T>(-Format::ToFloat(overflow - 1));
  });
}

// Reduces the slices that `cover` names with `reduce`, or gives `empty` if there are none.
template <typename T, typename Reduce>
void ReduceSlices(const Cover& cover, const T* in, int64_t inner, T empty, const Reduce& reduce,
                  T* __restrict out) {
  if (cover.count == 0) {
    std::fill_n(out, inner, empty);
    return;
  }
  for (int64_t j = 0; j < inner; ++j) out[j] = in[cover.first * inner + j];
  for (int64_t i = 1; i < cover.count; ++i) {
    const T* slice = in + (cover.first + i * cover.step) * inner;
    for (int64_t j = 0; j < inner; ++j) out[j] = reduce(out[j], slice[j]);
  }
}

constexpr int64_t kLongWindow = 512;

// Keeps the rounding error of a long window of floats small.
template <typename T>
[[gnu::noinline]] void SumByHalves(const Cover& cover, const T* in, int64_t inner, T* out) {
  if (cover.count <= kLongWindow) {
    ReduceSlices(cover, in, inner, T{0}, kPlus, out);
    return;
  }
  Cover half = cover;
  half.count = cover.count / 2;
  SumByHalves(half, in, inner, out);
  half.first += half.count * cover.step;
  half.count = cover.count - half.count;
  std::vector<T> rest(inner);
  SumByHalves(half, in, inner, rest.data());
  for (int64_t j = 0; j < inner; ++j) out[j] = kPlus(out[j], rest[j]);
}

template <typename T>
absl::Status PoolAs(const Tensor& data, Pooled pooled, std::span<const int> axes, CoverOf cover_of,
                    T lowest, const Tensor& result) {
  const auto covers = [&](int i) { return [=](int64_t window) { return cover_of(i, window); }; };
  if (data.size() == 0) {
    std::fill_n(result.mutable_data<T>(), result.size(), pooled == Pooled::kMax ? lowest : T{0});
    return absl::OkStatus();
  }
  OPFORGE_RETURN_IF_ERROR(
      RunPasses(data, axes, result, [&](int i, const Tensor& from, const Tensor& to) {
        if (pooled == Pooled::kMax) {
          CombineSlices<T>(from, axes[i], to, covers(i),
                           [&](const Cover& cover, const T* in, int64_t inner, T* out) {
                             ReduceSlices(cover, in, inner, lowest, kLarger, out);
                           });
        } else {
          CombineSlices<T>(from, axes[i], to, covers(i),
                           [](const Cover& cover, const T* in, int64_t inner, T* out) {
                             if (cover.count > kLongWindow)
                               return SumByHalves(cover, in, inner, out);
                             ReduceSlices(cover, in, inner, T{0}, kPlus, out);
                           });
        }
      }));
  if (pooled == Pooled::kMax) return absl::OkStatus();
  // Only whole sums are divided, so that a mean of integers is rounded as by one division.
  for (int i = 0; i < static_cast<int>(axes.size()); ++i) {
    CombineSlices<T>(result, axes[i], result, covers(i),
                     [](const Cover& cover, const T*, int64_t inner, T* out) {
                       for (int64_t j = 0; j < inner; ++j) out[j] /= static_cast<T>(cover.divisor);
                     });
  }
  return absl::OkStatus();
}

absl::Status PoolCovers(const Tensor& data, Pooled pooled, std::span<const int> axes,
                        CoverOf cover_of, const Tensor& result) {
  const DType dtype = OrderedDType(data.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
    return DispatchOrdered(dtype, [&]<typename T>() {
      return PoolAs<T>(in, pooled, axes, cover_of, LowestAs<T>(data.dtype()), out);
    });
  });
}

// Adds the gradient of one window to the plane `out`.
template <typename T>
void SpreadGradient(T slope, Pooled pooled, const Cover& rows, const Cover& columns, const T* plane,
                    int64_t width, T* out) {
  int64_t largest = -1;
  const T share = slope / static_cast<T>(rows.divisor) / static_cast<T>(columns.divisor);
  for (int64_t y = 0; y < rows.count; ++y) {
    for (int64_t x = 0; x < columns.count; ++x) {
      const int64_t at = (rows.first + y * rows.step) * width + columns.first + x * columns.step;
      if (pooled != Pooled::kMax) {
        out[at] += share;
      } else if (largest < 0 || (!(plane[at] <= plane[largest]) && !IsNanValue(plane[largest]))) {
        largest = at;
      }
    }
  }
  if (largest >= 0) out[largest] += slope;
}

template <typename T>
void GradientAs(const Tensor& out_grad, const Tensor& data, Pooled pooled, const Window& window,
                const Tensor& result) {
  const WindowAxis& height = window[1];
  const WindowAxis& width = window[2];
  const int64_t size = height.extent * width.extent;
  ParallelFor(data.size() / size, GrainFor(size), [&](int64_t begin, int64_t end) {
    for (int64_t plane = begin; plane < end; ++plane) {
      const T* slopes = out_grad.data<T>() + plane * height.count * width.count;
      T* out = result.mutable_data<T>() + plane * size;
      std::fill_n(out, size, T{0});
      for (int64_t y = 0; y < height.count; ++y) {
        const Cover rows = SlidingCover(height, y, pooled);
        for (int64_t x = 0; x < width.count; ++x) {
          SpreadGradient(*slopes++, pooled, rows, SlidingCover(width, x, pooled),
                         data.data<T>() + plane * size, width.extent, out);
        }
      }
    }
  });
}

}  // namespace

absl::Status Pool(const Tensor& data, const Pooling& pooling, const Tensor& result) {
  const std::vector<int> axes = SpatialAxes(pooling.layout);
  const Window window =
      MakeWindow(pooling.steps, ExtentsAt(data, axes), ExtentsAt(result, axes), pooling.size);
  const auto cover_of = [&](int i, int64_t index) {
    return SlidingCover(window[window.size() - axes.size() + i], index, pooling.pooled);
  };
  return PoolCovers(data, pooling.pooled, axes, cover_of, result);
}

absl::Status PoolAdaptively(const Tensor& data, Pooled pooled, std::string_view layout,
                            const Tensor& result) {
  const std::vector<int> axes = SpatialAxes(layout);
  const auto cover_of = [&](int i, int64_t index) {
    const absl::int128 extent = data.dim(axes[i]);
    const int64_t count = result.dim(axes[i]);
    const auto first = static_cast<int64_t>(index * extent / count);
    const auto end = static_cast<int64_t>(((index + 1) * extent + count - 1) / count);
    return Cover{.first = first, .count = end - first, .step = 1, .divisor = end - first};
  };
  return PoolCovers(data, pooled, axes, cover_of, result);
}

absl::Status PoolGradient(const Tensor& out_grad, const Tensor& data, const Pooling& pooling,
                          const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  const LayoutOrder order = {pooling.layout, "NCHW"};
  return Produce(result, dtype, order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor slopes, Stage(out_grad, dtype, order));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor image, Stage(data, dtype, order));
    const Window window = MakeWindow(pooling.steps, image.shape(), slopes.shape(), pooling.size);
    DispatchFloat(dtype,
                  [&]<typename T>() { GradientAs<T>(slopes, image, pooling.pooled, window, out); });
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
