#include "ops/kernels/nn/pooling.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/numeric/int128.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/math/reduce.h"
#include "ops/kernels/nn/separable.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/map.h"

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

// Reduces the slices that `cover` names with `reduce`, or gives `empty` if there are none.
template <typename T, typename Combine>
void ReduceSlices(const Cover& cover, const T* in, int64_t inner, T empty, const Combine& reduce,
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
absl::Status PoolMaxima(const Tensor& data, std::span<const int> axes, CoverOf cover_of, T lowest,
                        const Tensor& result) {
  return RunPasses(data, axes, result, [&](int i, const Tensor& from, const Tensor& to) {
    CombineSlices<T>(
        from, axes[i], to, [&](int64_t window) { return cover_of(i, window); },
        [&](const Cover& cover, const T* in, int64_t inner, T* out) {
          ReduceSlices(cover, in, inner, lowest, kLarger, out);
        });
  });
}

template <typename T>
absl::Status PoolSums(const Tensor& data, Pooled pooled, std::span<const int> axes,
                      CoverOf cover_of, const Tensor& result) {
  const auto covers = [&](int i) { return [=](int64_t window) { return cover_of(i, window); }; };
  OPFORGE_RETURN_IF_ERROR(
      RunPasses(data, axes, result, [&](int i, const Tensor& from, const Tensor& to) {
        CombineSlices<T>(from, axes[i], to, covers(i),
                         [](const Cover& cover, const T* in, int64_t inner, T* out) {
                           if (cover.count > kLongWindow) return SumByHalves(cover, in, inner, out);
                           ReduceSlices(cover, in, inner, T{0}, kPlus, out);
                         });
      }));
  if (pooled == Pooled::kSum) return absl::OkStatus();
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
  if (result.size() == 0) return absl::OkStatus();
  const double empty = pooled == Pooled::kMax ? RangeOf(data.dtype()).lowest : 0;
  if (data.size() == 0) {
    FillWith(Element(&empty, DType::kFloat64, result.dtype()), result);
    return absl::OkStatus();
  }
  const DType dtype =
      pooled == Pooled::kMax ? ComputeDType(data.dtype()) : OrderedDType(data.dtype());
  const auto cut = static_cast<int>(std::ranges::min_element(axes) - axes.begin());
  const auto reads = [&](int64_t window) {
    const Cover cover = cover_of(cut, window);
    return IndexRange{cover.first, cover.count == 0
                                       ? cover.first
                                       : cover.first + (cover.count - 1) * cover.step + 1};
  };
  const auto pool = [&](const Tensor& in, const Tensor& out, const Band& band) {
    const auto within_band = [&](int i, int64_t window) {
      Cover cover = cover_of(i, i == cut ? window + band.target : window);
      if (i == cut) cover.first -= band.source;
      return cover;
    };
    if (pooled != Pooled::kMax) {
      return DispatchOrdered(
          dtype, [&]<typename T>() { return PoolSums<T>(in, pooled, axes, within_band, out); });
    }
    return DispatchNumber(dtype, [&]<typename T>() {
      return PoolMaxima<T>(in, axes, within_band, CastValue<T>(empty), out);
    });
  };
  return InBands(data, axes[cut], dtype, result, reads, pool);
}

// Raises the magnitudes to the power that `context` points to.
template <typename T>
void MagnitudePowerLoop(const void* const* inputs, void* output, int64_t count,
                        const void* context) {
  const auto power = static_cast<T>(*static_cast<const double*>(context));
  const T* in = static_cast<const T*>(inputs[0]);
  std::transform(in, in + count, static_cast<T*>(output), [power](T x) {
    if (power == 2) return x * x;
    return power == T{0.5} ? std::sqrt(x) : std::pow(std::abs(x), power);
  });
}

// The row-major index in `plane` of the first element of a window that is `value`, or else -1.
template <typename T>
int64_t FindInWindow(std::span<const Cover> covers, std::span<const int64_t> extents,
                     const T* plane, int64_t index, T value) {
  if (covers.empty()) return plane[index] == value || IsNanValue(plane[index]) ? index : -1;
  for (int64_t i = 0; i < covers[0].count; ++i) {
    const int64_t position = index * extents[0] + covers[0].first + i * covers[0].step;
    const int64_t found =
        FindInWindow(covers.subspan(1), extents.subspan(1), plane, position, value);
    if (found >= 0) return found;
  }
  return -1;
}

int64_t ToColumnMajor(int64_t index, std::span<const int64_t> extents) {
  int64_t reversed = 0;
  for (size_t axis = extents.size(); axis-- > 0; index /= extents[axis]) {
    reversed = reversed * extents[axis] + index % extents[axis];
  }
  return reversed;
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
  std::vector<int> axes(pooling.size.size());
  std::iota(axes.begin(), axes.end(), 2);
  if (!pooling.layout.empty()) axes = SpatialAxes(pooling.layout);
  const auto cover_of = [&](int i, int64_t index) {
    const WindowAxis axis =
        MakeWindowAxis(pooling.steps, i, data.dim(axes[i]), result.dim(axes[i]), pooling.size[i]);
    return SlidingCover(axis, index, pooling.pooled);
  };
  return PoolCovers(data, pooling.pooled, axes, cover_of, result);
}

absl::Status PoolNorms(const Tensor& data, const Pooling& pooling, double p, const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  const MapFunction loop =
      DispatchFloat(dtype, []<typename T>() { return &MagnitudePowerLoop<T>; });
  OPFORGE_ASSIGN_OR_RETURN(const Tensor powers, Tensor::Allocate(data.shape(), dtype));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor sums, Tensor::Allocate(result.shape(), dtype));
  Map({{data, dtype}}, {loop, dtype, &p}, powers);
  OPFORGE_RETURN_IF_ERROR(Pool(powers, pooling, sums));
  const double root = 1 / p;
  Map({{sums, dtype}}, {loop, dtype, &root}, result);
  return absl::OkStatus();
}

absl::Status LocateMaxima(const Tensor& data, const Pooling& pooling, const Tensor& maxima,
                          bool column_major, const Tensor& result) {
  const DType dtype = ComputeDType(data.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor values, Stage(maxima, dtype));
  const std::span<const int64_t> extents = data.shape().subspan(2);
  const std::span<const int64_t> counts = result.shape().subspan(2);
  ParallelFor(result.size(), GrainFor(64), [&](int64_t begin, int64_t end) {
    std::vector<Cover> covers(extents.size());
    for (int64_t i = begin; i < end; ++i) {
      int64_t rest = i;
      for (size_t axis = extents.size(); axis-- > 0; rest /= counts[axis]) {
        covers[axis] = SlidingCover(
            MakeWindowAxis(pooling.steps, axis, extents[axis], counts[axis], pooling.size[axis]),
            rest % counts[axis], Pooled::kMax);
      }
      const int64_t plane = rest * Volume(extents);
      const int64_t found = DispatchNumber(dtype, [&]<typename T>() {
        return FindInWindow<T>(covers, extents, in.data<T>() + plane, 0, values.data<T>()[i]);
      });
      result.mutable_data<int64_t>()[i] =
          found < 0 ? -1 : plane + (column_major ? ToColumnMajor(found, extents) : found);
    }
  });
  return absl::OkStatus();
}

absl::Status PoolAdaptively(const Tensor& data, Pooled pooled, std::string_view layout,
                            const Tensor& result) {
  const std::vector<int> axes = SpatialAxes(layout);
  if (data.size() > 0 && Volume(ExtentsAt(result, axes)) == 1) {
    AxisSet all = 0;
    for (const int axis : axes) all |= AxisBit(axis);
    return Reduce(pooled == Pooled::kMax ? Reduction::kMax : Reduction::kMean, data, all, result);
  }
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
