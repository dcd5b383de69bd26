#include "ops/kernels/math/reduce.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/math/reduce_loops.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// Elements that are worth a thread.
constexpr int64_t kGrain = 1 << 16;
// With fewer independent results than this, the reduced axis is cut up to make work for threads.
constexpr int64_t kEnoughTasks = 16;

// Takes the innermost run of reduced axes out of `axes`, and returns the pass that reduces it once
// the earlier passes have removed the axes in `done`.
AxisSplit TakePass(std::span<const int64_t> shape, AxisSet& axes, AxisSet& done) {
  AxisSplit pass;
  for (auto axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    const AxisSet bit = AxisBit(axis);
    if ((done & bit) != 0 || shape[axis] == 1) {
      axes &= ~bit;
    } else if ((axes & bit) != 0 && pass.outer == 1) {
      pass.extent *= shape[axis];
      axes &= ~bit;
      done |= bit;
    } else {
      (pass.extent == 1 ? pass.inner : pass.outer) *= shape[axis];
    }
  }
  return pass;
}

// Runs `loop` over the whole pass. `options` gives its divisor and its rule for ties.
void RunPass(ReduceLoop loop, const AxisSplit& pass, const ReduceBlock& options, const Tensor& in,
             const Tensor& out) {
  const int64_t strips = CeilDiv(pass.inner, kMaxReduceWidth);
  const int64_t width = CeilDiv(pass.inner, strips);
  const auto run = [&](int64_t outer, int64_t count, int64_t column) {
    ReduceBlock block = options;
    block.in = At(in, outer * pass.extent * pass.inner + column);
    block.out = MutableAt(out, outer * pass.inner + column);
    block.outer = count;
    block.length = pass.extent;
    block.stride = pass.inner;
    block.width = std::min(width, pass.inner - column);
    loop(block);
  };
  const int64_t grain = kGrain / (pass.extent * width + 1) + 1;
  ParallelFor(pass.outer * strips, grain, [&](int64_t begin, int64_t end) {
    if (strips == 1) return run(begin, end - begin, 0);
    for (int64_t task = begin; task < end; ++task) run(task / strips, 1, task % strips * width);
  });
}

// Like RunPass for a narrow float, which is converted a few whole results at a time, in the cache.
void RunNarrowPass(ReduceLoop loop, const AxisSplit& pass, double divisor, const Tensor& in,
                   const Tensor& out) {
  const int64_t slab = pass.extent * pass.inner;
  const int64_t band = CeilDiv(kMaxReduceWidth, slab);
  ParallelFor(pass.outer, CeilDiv(kGrain, slab), [&](int64_t begin, int64_t end) {
    const auto singles =
        std::make_unique_for_overwrite<float[]>(std::min(band, end - begin) * slab);
    for (int64_t outer = begin; outer < end; outer += band) {
      const int64_t count = std::min(band, end - outer);
      Convert(At(in, outer * slab), in.dtype(), singles.get(), DType::kFloat32, count * slab);
      loop({singles.get(), MutableAt(out, outer * pass.inner), count, pass.extent, pass.inner,
            pass.inner, divisor});
    }
  });
}

// The same where the results are too many for that, and are taken `width` at a time.
void RunNarrowStrips(ReduceLoop loop, const AxisSplit& pass, int64_t width, double divisor,
                     const Tensor& in, const Tensor& out) {
  const int64_t strips = CeilDiv(pass.inner, width);
  ParallelFor(pass.outer * strips, GrainFor(pass.extent * width), [&](int64_t begin, int64_t end) {
    const auto singles = std::make_unique_for_overwrite<float[]>(pass.extent * width);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t line = task / strips * pass.inner + task % strips * width;
      const int64_t count = std::min(width, pass.inner - task % strips * width);
      for (int64_t i = 0, at = pass.line_start(line); i < pass.extent; ++i, at += pass.inner) {
        Convert(At(in, at), in.dtype(), &singles[i * count], DType::kFloat32, count);
      }
      loop({singles.get(), MutableAt(out, line), 1, pass.extent, count, count, divisor});
    }
  });
}

// Reduces pieces of a long axis on their own, and then the results of the pieces. Besides making
// work for threads, that bounds the rounding error of a float64 sum.
absl::Status ReducePass(ReduceLoop loop, const AxisSplit& pass, double divisor, const Tensor& in,
                        const Tensor& out) {
  if (IsNarrowFloat(in.dtype())) {
    if (pass.extent * pass.inner <= kGrain && pass.inner <= kMaxReduceWidth) {
      RunNarrowPass(loop, pass, divisor, in, out);
      return absl::OkStatus();
    }
    constexpr int64_t kLeastWidth = 128;
    if (const int64_t width = kGrain / pass.extent; width >= kLeastWidth) {
      RunNarrowStrips(loop, pass, std::min(width, kMaxReduceWidth), divisor, in, out);
      return absl::OkStatus();
    }
    OPFORGE_ASSIGN_OR_RETURN(const Tensor singles, CastTensor(in, DType::kFloat32));
    return ReducePass(loop, pass, divisor, singles, out);
  }
  const int64_t piece = std::max<int64_t>(kGrain / pass.inner, 256);
  const int64_t pieces = pass.extent / piece;
  if (pieces < 2 || pass.outer * CeilDiv(pass.inner, kMaxReduceWidth) >= kEnoughTasks) {
    RunPass(loop, pass, {.divisor = divisor}, in, out);
    return absl::OkStatus();
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor partial,
                           Tensor::Allocate({pass.outer, pieces, pass.inner}, in.dtype()));
  ParallelFor(pass.outer * pieces, 1, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t first = task % pieces * piece;
      const int64_t length = task % pieces == pieces - 1 ? pass.extent - first : piece;
      const int64_t start = (task / pieces * pass.extent + first) * pass.inner;
      for (int64_t column = 0; column < pass.inner; column += kMaxReduceWidth) {
        loop({At(in, start + column), MutableAt(partial, task * pass.inner + column), 1, length,
              pass.inner, std::min(kMaxReduceWidth, pass.inner - column)});
      }
    }
  });
  return ReducePass(loop, {pass.outer, pieces, pass.inner}, divisor, partial, out);
}

// `result` has the ComputeDType of `data`.
absl::Status ReduceAxes(ReduceLoop loop, const Tensor& data, AxisSet axes, double divisor,
                        const Tensor& result) {
  if (data.size() == 0) {
    RunPass(loop, {.outer = result.size(), .extent = 0}, {.divisor = divisor}, data, result);
    return absl::OkStatus();
  }
  Tensor current = data;
  AxisSet done = 0;
  while (true) {
    const AxisSplit pass = TakePass(data.shape(), axes, done);
    if (pass.outer * pass.inner == result.size()) {
      return ReducePass(loop, pass, divisor, current, result);
    }
    OPFORGE_ASSIGN_OR_RETURN(Tensor next,
                             Tensor::Allocate({pass.outer, pass.inner}, result.dtype()));
    OPFORGE_RETURN_IF_ERROR(ReducePass(loop, pass, 1, current, next));
    current = std::move(next);
  }
}

absl::Status ReduceAndDivide(Reduction reduction, const Tensor& data, AxisSet axes, int64_t divisor,
                             const Tensor& result) {
  const DType dtype = ComputeDType(data.dtype());
  OPFORGE_ASSIGN_OR_RETURN(Tensor out, ScratchFor(result, dtype));
  const ReduceLoop loop = ChooseReduceLoop(reduction, dtype);
  OPFORGE_RETURN_IF_ERROR(ReduceAxes(loop, data, axes, static_cast<double>(divisor), out));
  CastInto(out, result);
  return absl::OkStatus();
}

// A copy of `data` with the reduced axes moved to the end. It keeps the shape of `data`.
absl::StatusOr<Tensor> MoveAxesLast(const Tensor& data, AxisSet axes) {
  Extents order(data.rank());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](int64_t axis) { return (axes & AxisBit(axis)) == 0; });
  OPFORGE_ASSIGN_OR_RETURN(Tensor moved, Tensor::Allocate(data.type()));
  Permute(data.shape(), order, data.data(), moved.mutable_data(), ElementSize(data));
  return moved;
}

// Returns the one pass that reduces `axes`. If they are not neighbours, it first rearranges `data`.
absl::StatusOr<AxisSplit> OnePass(Tensor& data, AxisSet axes, int64_t results) {
  AxisSet remaining = axes;
  AxisSet done = 0;
  const AxisSplit pass = TakePass(data.shape(), remaining, done);
  if (pass.num_lines() == results) return pass;
  OPFORGE_ASSIGN_OR_RETURN(data, MoveAxesLast(data, axes));
  return AxisSplit{.outer = results, .extent = data.size() / results};
}

// Calls `finish(i, sum)` with the sum of `term(element's index)` over each line i of the pass. Only
// a strip of sums exists at a time, so they may be far wider than the elements.
template <typename Sum, typename Term, typename Finish>
void SumLines(const AxisSplit& pass, const Term& term, const Finish& finish) {
  constexpr int64_t kStrip = 1024;
  const int64_t strips = CeilDiv(pass.inner, kStrip);
  const int64_t grain = kGrain / (pass.extent * std::min(pass.inner, kStrip)) + 1;
  ParallelFor(pass.outer * strips, grain, [&](int64_t begin, int64_t end) {
    Sum sums[kStrip];
    for (int64_t task = begin; task < end; ++task) {
      const int64_t line = task / strips * pass.inner + task % strips * kStrip;
      const int64_t width = std::min(kStrip, pass.inner - task % strips * kStrip);
      const int64_t start = pass.line_start(line);
      std::fill_n(sums, width, 0);
      if (pass.inner == 1) {
        for (int64_t i = 0; i < pass.extent; ++i) sums[0] += term(start + i);
      } else {
        for (int64_t i = 0; i < pass.extent; ++i) {
          for (int64_t j = 0; j < width; ++j) sums[j] += term(start + i * pass.inner + j);
        }
      }
      for (int64_t j = 0; j < width; ++j) finish(line + j, sums[j]);
    }
  });
}

// The sums wrap around at 64 bits, and the mean is rounded toward zero.
absl::Status AverageIntegers(Tensor data, AxisSet axes, const Tensor& result) {
  if (data.size() == 0) return FillWithZeros(result);
  OPFORGE_ASSIGN_OR_RETURN(const AxisSplit pass, OnePass(data, axes, result.size()));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor means, ScratchFor(result, data.dtype()));
  DispatchInteger(data.dtype(), [&]<typename T>() {
    using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    SumLines<uint64_t>(
        pass, [in = data.data<T>()](int64_t i) { return static_cast<uint64_t>(Wide{in[i]}); },
        [out = means.mutable_data<T>(), count = static_cast<Wide>(pass.extent)](
            int64_t i, uint64_t sum) { out[i] = static_cast<T>(static_cast<Wide>(sum) / count); });
  });
  CastInto(means, result);
  return absl::OkStatus();
}

template <typename T>
void SquaredDistanceLoop(const void* const* inputs, void* output, int64_t count,
                         const void* /*context*/) {
  const T* data = static_cast<const T*>(inputs[0]);
  const T* centre = static_cast<const T*>(inputs[1]);
  for (int64_t i = 0; i < count; ++i) {
    static_cast<T*>(output)[i] = (data[i] - centre[i]) * (data[i] - centre[i]);
  }
}

absl::Status SpreadOfIntegers(Tensor data, const Tensor& centre, AxisSet axes, int64_t divisor,
                              const Tensor& result) {
  if (data.size() == 0) return FillWithZeros(result);
  OPFORGE_ASSIGN_OR_RETURN(Tensor centres, Tensor::Allocate(data.type()));
  CopyToDense(data.shape(), centre.data(), StretchedStrides(centre.shape(), data.rank()),
              centres.mutable_data(), ElementSize(data));
  OPFORGE_RETURN_IF_ERROR(OnePass(centres, axes, result.size()).status());
  OPFORGE_ASSIGN_OR_RETURN(const AxisSplit pass, OnePass(data, axes, result.size()));
  DispatchInteger(data.dtype(), [&]<typename T>() {
    const auto square = [in = data.data<T>(), from = centres.data<T>()](int64_t i) {
      const double distance = static_cast<double>(in[i]) - static_cast<double>(from[i]);
      return distance * distance;
    };
    SumLines<double>(pass, square, [&, out = result.mutable_data<T>()](int64_t i, double sum) {
      out[i] = CastValue<T>(sum / static_cast<double>(divisor));
    });
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status Reduce(Reduction reduction, const Tensor& data, AxisSet axes, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  if (reduction != Reduction::kMean) return ReduceAndDivide(reduction, data, axes, 1, result);
  if (KindOf(data.dtype()) != DTypeKind::kFloat) return AverageIntegers(data, axes, result);
  return SumAndDivide(data, axes, data.size() / result.size(), result);
}

absl::Status MeasureSpread(const Tensor& data, const Tensor& centre, AxisSet axes, int64_t divisor,
                           const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const DType dtype = ComputeDType(data.dtype());
  if (KindOf(dtype) != DTypeKind::kFloat)
    return SpreadOfIntegers(data, centre, axes, divisor, result);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor squares, Tensor::Allocate(data.shape(), dtype));
  const MapFunction loop =
      DispatchFloat(dtype, []<typename T>() { return &SquaredDistanceLoop<T>; });
  Map({{data, dtype}, {centre, dtype}}, {.run = loop, .output = dtype}, squares);
  return SumAndDivide(squares, axes, divisor, result);
}

absl::Status SumAndDivide(const Tensor& data, AxisSet axes, int64_t divisor, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  return ReduceAndDivide(Reduction::kSum, data, axes, divisor, result);
}

absl::Status FindExtremes(Reduction reduction, const Tensor& data, AxisSet axes, bool last_of_ties,
                          const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(Tensor in, CastTensor(data, ComputeDType(data.dtype())));
  OPFORGE_ASSIGN_OR_RETURN(const AxisSplit pass, OnePass(in, axes, result.size()));
  RunPass(ChoosePositionLoop(reduction, in.dtype()), pass, {.last_of_ties = last_of_ties}, in,
          result);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
