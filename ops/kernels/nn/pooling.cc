#include "ops/kernels/nn/pooling.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/numeric/int128.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/math/reduce.h"
#include "ops/kernels/nn/separable.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window_loops.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// Takes the number of a spatial axis, and that of a window along it.
using CoverOf = absl::FunctionRef<Cover(int, int64_t)>;

// Neighbouring windows from `target` on, whose covers are alike and lie `stride` apart.
struct Run {
  int64_t target;
  int64_t windows;
  int64_t stride;
  Cover cover;

  // Takes in the next window, if it fits.
  bool Extend(const Cover& next) {
    if (next.count != cover.count || next.divisor != cover.divisor) return false;
    if (windows == 1) stride = next.first - cover.first;
    if (stride < 0 || next.first != cover.first + windows * stride) return false;
    ++windows;
    return true;
  }
};

// Calls `visit(run, lines, first)` for runs that cover the slices of `to` along `axis`. The lines
// are some of the places of the axes before it, from the one numbered `first` on.
void ForEachRunOfSlices(const Tensor& from, int axis, const Tensor& to,
                        absl::FunctionRef<Cover(int64_t)> cover_of,
                        absl::FunctionRef<void(const Run&, const Lines&, int64_t)> visit) {
  // Runs are worked out once for all the outer axes, and a bounded number at a time.
  constexpr size_t kMostRuns = 1024;
  constexpr int64_t kMostElements = 4096;
  const AxisSplit source = SplitAt(from, axis);
  const int64_t count = to.dim(axis);
  const int64_t most_windows = kMostElements / source.inner;
  for (int64_t window = 0; window < count;) {
    const int64_t first = window;
    std::vector<Run> runs;
    for (; window < count && runs.size() < kMostRuns; ++window) {
      const Cover cover = cover_of(window);
      if (runs.empty() || runs.back().windows >= most_windows || !runs.back().Extend(cover)) {
        runs.push_back({.target = window, .windows = 1, .stride = 1, .cover = cover});
      }
    }
    const int64_t size = std::ssize(runs);
    const int64_t work = (window - first) * (source.extent / count + 1) * source.inner;
    // A block of lines stays in the cache from one run to the next.
    const int64_t block = kMostElements / work + 1;
    const int64_t blocks = CeilDiv(source.outer, block);
    ParallelFor(blocks * size, GrainFor(block * work / size), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t outer = i / size * block;
        const Lines lines = {std::min(block, source.outer - outer), source.extent * source.inner,
                             count * source.inner};
        visit(runs[i % size], lines, outer);
      }
    });
  }
}

constexpr int64_t kLongWindow = 512;

// Keeps the rounding error of a long window of floats small.
template <typename T>
void SumByHalves(WindowTaps taps, const T* in, T* out) {
  if (taps.taps <= kLongWindow) return CombineTaps<Plus>({1, 0, 0}, taps, in, out);
  const int64_t all = taps.taps;
  taps.taps = all / 2;
  SumByHalves(taps, in, out);
  in += taps.taps * taps.tap_step;
  taps.taps = all - taps.taps;
  std::vector<T> rest(taps.count);
  SumByHalves(taps, in, rest.data());
  for (int64_t j = 0; j < taps.count; ++j) out[j] = Plus()(out[j], rest[j]);
}

// Combines the slices of `inner` elements that each window of `run` covers, or gives `empty` if
// there are none.
template <typename Op, typename T>
void CombineRun(const Run& run, const Lines& lines, const T* in, int64_t inner, T empty, T* out) {
  const Cover& cover = run.cover;
  out += run.target * inner;
  if (cover.count == 0) {
    for (int64_t i = 0; i < lines.count; ++i) {
      std::fill_n(out + i * lines.out_step, run.windows * inner, empty);
    }
    return;
  }
  // The windows are combined in one go, unless whole slices are skipped between them.
  const int64_t together = inner == 1 || run.stride == 1 ? run.windows : 1;
  const WindowTaps taps = {.taps = cover.count,
                           .tap_step = cover.count > 1 ? cover.step * inner : 0,
                           .stride = inner == 1 ? run.stride : 1,
                           .count = together * inner};
  for (int64_t window = 0; window < run.windows; window += together) {
    const T* from = in + (cover.first + window * run.stride) * inner;
    T* to = out + window * inner;
    if constexpr (std::is_same_v<Op, Plus>) {
      if (cover.count > kLongWindow) {
        for (int64_t i = 0; i < lines.count; ++i) {
          SumByHalves(taps, from + i * lines.in_step, to + i * lines.out_step);
        }
        continue;
      }
    }
    CombineTaps<Op>(lines, taps, from, to);
  }
}

template <typename Op, typename T>
absl::Status CombineWindows(const Tensor& data, std::span<const int> axes, CoverOf cover_of,
                            T empty, const Tensor& result) {
  return RunPasses(data, axes, result, [&](int i, const Tensor& from, const Tensor& to) {
    const int64_t inner = SplitAt(to, axes[i]).inner;
    ForEachRunOfSlices(
        from, axes[i], to, [&](int64_t window) { return cover_of(i, window); },
        [&](const Run& run, const Lines& lines, int64_t first) {
          CombineRun<Op>(run, lines, from.data<T>() + first * lines.in_step, inner, empty,
                         to.mutable_data<T>() + first * lines.out_step);
        });
  });
}

template <typename T>
absl::Status PoolSums(const Tensor& data, Pooled pooled, std::span<const int> axes,
                      CoverOf cover_of, const Tensor& result) {
  OPFORGE_RETURN_IF_ERROR(CombineWindows<Plus>(data, axes, cover_of, T{0}, result));
  if (pooled == Pooled::kSum) return absl::OkStatus();
  // Only whole sums are divided, so that a mean of integers is rounded as by one division.
  for (int i = 0; i < static_cast<int>(axes.size()); ++i) {
    const int64_t inner = SplitAt(result, axes[i]).inner;
    ForEachRunOfSlices(
        result, axes[i], result, [&](int64_t window) { return cover_of(i, window); },
        [&](const Run& run, const Lines& lines, int64_t first) {
          DivideLines(lines, run.windows * inner, static_cast<T>(run.cover.divisor),
                      result.mutable_data<T>() + first * lines.out_step + run.target * inner);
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
      return CombineWindows<Larger>(in, axes, within_band, CastValue<T>(empty), out);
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

// Writes the index in `in` of the first element of each of the `covers` that is its maximum, or
// else -1. `lines` are the starts of the lines along the last axis that the windows cover, in
// order.
template <typename T>
void FindMaxima(std::span<const int64_t> lines, std::span<const Cover> covers, const T* in,
                const T* maxima, int64_t* out) {
  for (size_t x = 0; x < covers.size(); ++x) {
    const Cover& cover = covers[x];
    int64_t found = -1;
    // Backwards, so that no branch depends on the data.
    for (const int64_t line : std::views::reverse(lines)) {
      for (int64_t i = cover.count; i-- > 0;) {
        const int64_t at = line + cover.first + i * cover.step;
        const bool is_maximum = (in[at] == maxima[x]) | IsNanValue(in[at]);
        found += (at - found) & -int64_t{is_maximum};
      }
    }
    out[x] = found;
  }
}

int64_t ToColumnMajor(int64_t index, std::span<const int64_t> extents) {
  int64_t reversed = 0;
  for (size_t axis = extents.size(); axis-- > 0; index /= extents[axis]) {
    reversed = reversed * extents[axis] + index % extents[axis];
  }
  return reversed;
}

}  // namespace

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
  if (result.size() == 0) return absl::OkStatus();
  std::vector<std::vector<Cover>> covers(extents.size());
  for (size_t i = 0; i < extents.size(); ++i) {
    const WindowAxis axis =
        MakeWindowAxis(pooling.steps, i, extents[i], counts[i], pooling.size[i]);
    for (int64_t j = 0; j < counts[i]; ++j)
      covers[i].push_back(SlidingCover(axis, j, Pooled::kMax));
  }
  const Extents strides = DenseStrides(extents);
  const int64_t width = counts.back();
  ParallelFor(result.size() / width, GrainFor(16 * width), [&](int64_t begin, int64_t end) {
    std::vector<int64_t> lines;
    std::vector<int64_t> inner_lines;
    for (int64_t row = begin; row < end; ++row) {
      lines.assign(1, 0);
      int64_t rest = row;
      for (size_t axis = extents.size() - 1; axis-- > 0; rest /= counts[axis]) {
        const Cover& cover = covers[axis][rest % counts[axis]];
        lines.swap(inner_lines);
        lines.clear();
        for (int64_t i = 0; i < cover.count; ++i) {
          const int64_t start = (cover.first + i * cover.step) * strides[axis];
          for (const int64_t line : inner_lines) lines.push_back(start + line);
        }
      }
      const int64_t plane = rest * Volume(extents);
      const std::span<int64_t> found(result.mutable_data<int64_t>() + row * width, width);
      DispatchNumber(dtype, [&]<typename T>() {
        FindMaxima(lines, covers.back(), in.data<T>() + plane, values.data<T>() + row * width,
                   found.data());
      });
      for (int64_t& index : found) {
        if (index >= 0) index = plane + (column_major ? ToColumnMajor(index, extents) : index);
      }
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

}  // namespace opforge::kernels
