#include "ops/kernels/image/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/interpolation.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

// Brings a finite `position` inside the data, unless the border is zeros.
double Confine(double position, int64_t extent, const GridSampling& sampling) {
  if (sampling.border == Border::kZeros) return position;
  const auto last = static_cast<double>(extent - 1);
  if (sampling.border == Border::kReflection && extent > 1) {
    const double mirror = sampling.align_corners ? 0 : -0.5;
    const double span = last - 2 * mirror;
    position = mirror + span - std::abs(std::fmod(std::abs(position - mirror), 2 * span) - span);
  }
  return std::clamp(position, 0.0, last);
}

Taps GridTaps(double position, int64_t extent, const GridSampling& sampling) {
  if (sampling.method == Interpolation::kLinear) {
    return LinearTaps(Confine(position, extent, sampling));
  }
  if (sampling.method != Interpolation::kCubic) {
    return SingleTap(FloorIndex(std::nearbyint(Confine(position, extent, sampling))));
  }
  // As in PyTorch, a cubic confines each of its taps, and the others their position.
  Taps taps;
  for (const Tap& tap : CubicTaps(position, /*alpha=*/-0.75)) {
    taps.Add(FloorIndex(Confine(static_cast<double>(tap.index), extent, sampling)), tap.weight);
  }
  return taps;
}

// The dtype in which elements are read and written. Integers stay as they are where they can.
DType SampleDType(const Tensor& data, const Tensor& result) {
  const bool alike = data.dtype() == result.dtype() && data.dtype() != DType::kBool;
  return alike ? ComputeDType(data.dtype()) : RealDType(result.dtype());
}

// `locate(n, position, stencil)` fills the stencil for one position of result n, or returns false
// to write `fallback`. Result n reads image sources[n], or image n if `sources` is null.
void SampleChannels(const Tensor& data, const LayoutOrder& layout, const int64_t* sources,
                    double fallback, bool to_integers, const Tensor& result,
                    absl::FunctionRef<bool(int64_t, int64_t, Stencil&)> locate) {
  const bool last = layout.channels_last();
  const int64_t channels = result.dim(last ? -1 : 1);
  const int64_t in_size = Volume(SpatialExtents(data, layout));
  const int64_t out_size = Volume(SpatialExtents(result, layout));
  const int64_t position_step = last ? channels : 1;
  const int64_t channel_step = last ? 1 : out_size;
  // A bunch of positions reads and writes a few channels at a time.
  constexpr int64_t kBunch = 32;
  const int64_t bunches = CeilDiv(out_size, kBunch);
  const int64_t grain = GrainFor(kBunch * (64 + 8 * channels));
  ParallelFor(result.dim(0) * bunches, grain, [&](int64_t begin, int64_t end) {
    std::array<Stencil, kBunch> stencils;
    std::array<bool, kBunch> found;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t n = task / bunches;
      const int64_t first = task % bunches * kBunch;
      const int64_t count = std::min(kBunch, out_size - first);
      for (int64_t i = 0; i < count; ++i) {
        stencils[i].Reset();
        found[i] = locate(n, first + i, stencils[i]);
        if (!found[i]) stencils[i].Clear();
        if (last) stencils[i].Extend(SingleTap(0), channels);
      }
      DispatchNumber(result.dtype(), [&]<typename T>() {
        const T* in = data.data<T>() + (sources ? sources[n] : n) * channels * in_size;
        T* out = result.mutable_data<T>() + n * channels * out_size + first * position_step;
        const auto store = [=, &found](int64_t i, int64_t c, double value) {
          if (!found[i]) value = fallback;
          out[i * position_step + c * channel_step] =
              CastValue<T>(to_integers ? SnapToInteger(value) : value);
        };
        ApplyStencils(std::span(stencils).first(count), in, channels, last ? 1 : in_size, store);
      });
    }
  });
}

// Where a grid of `size` positions per image has one of the `rank` coordinates of a position.
int64_t GridIndex(bool coordinates_last, int rank, int64_t size, int64_t image, int64_t position,
                  int coordinate) {
  if (coordinates_last) return (image * size + position) * rank + coordinate;
  return (image * rank + coordinate) * size + position;
}

void SamplePositions(const Tensor& data, const LayoutOrder& layout, const Tensor& grid,
                     const GridSampling& sampling, const Tensor& result) {
  const int rank = data.rank() - 2;
  const std::span<const int64_t> extents = SpatialExtents(data, layout);
  const int64_t size = Volume(SpatialExtents(result, layout));
  const auto locate = [&](int64_t n, int64_t at, Stencil& stencil) {
    for (int axis = 0; axis < rank; ++axis) {
      // The grid lists x first, and the data has it last.
      const int64_t index =
          GridIndex(sampling.coordinates_last, rank, size, n, at, rank - 1 - axis);
      const double unit = (grid.data<double>()[index] + 1) / 2;
      const int64_t extent = extents[axis];
      const double position = sampling.align_corners ? unit * static_cast<double>(extent - 1)
                                                     : unit * static_cast<double>(extent) - 0.5;
      if (!std::isfinite(position)) return false;
      stencil.Extend(DropOutside(GridTaps(position, extent, sampling), extent), extent);
    }
    return true;
  };
  SampleChannels(data, layout, nullptr, NAN, KindOf(result.dtype()) != DTypeKind::kFloat, result,
                 locate);
}

void SampleBoxes(const Tensor& data, const LayoutOrder& layout, const double* boxes,
                 const int64_t* sources, const Cropping& cropping, bool to_integers,
                 const Tensor& result) {
  const std::span<const int64_t> extents = SpatialExtents(data, layout);
  const std::span<const int64_t> counts = SpatialExtents(result, layout);
  const auto locate = [&](int64_t n, int64_t at, Stencil& stencil) {
    const double* box = boxes + 4 * n;
    for (int axis = 0; axis < 2; ++axis) {
      const int64_t extent = extents[axis];
      const int64_t index = axis == 0 ? at / counts[1] : at % counts[1];
      const double position = CropPosition(index, counts[axis], box[axis], box[2 + axis], extent);
      if (!IsInside(position, extent)) return false;
      const Taps taps = cropping.method == Interpolation::kLinear
                            ? LinearTaps(position)
                            : SingleTap(FloorIndex(std::round(position)));
      stencil.Extend(ClampInside(taps, extent), extent);
    }
    return true;
  };
  SampleChannels(data, layout, sources, cropping.extrapolation_value, to_integers, result, locate);
}

}  // namespace

absl::Status SampleGrid(const Tensor& data, const Tensor& grid, const GridSampling& sampling,
                        const Tensor& result) {
  const DType dtype = SampleDType(data, result);
  const LayoutOrder order = ChannelsAtEitherEnd(sampling.layout, grid.rank() - 2);
  return Produce(result, dtype, order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype, order));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor positions, Stage(grid, DType::kFloat64));
    SamplePositions(in, order, positions, sampling, out);
    return absl::OkStatus();
  });
}

absl::Status MakeAffineGrid(const Tensor& matrices, bool align_corners, bool coordinates_last,
                            const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor rows, Stage(matrices, DType::kFloat64));
  const int rank = result.rank() - 2;
  const std::span<const int64_t> extents = result.shape().subspan(coordinates_last ? 1 : 2, rank);
  const int64_t size = Volume(extents);
  const int64_t width = extents.back();
  const auto coordinate = [&](int64_t index, int64_t extent) {
    const int64_t span = align_corners ? std::max<int64_t>(extent - 1, 1) : extent;
    return static_cast<double>(2 * index + 1 - extent) / static_cast<double>(span);
  };
  std::vector<double> xs(width);
  for (int64_t x = 0; x < width; ++x) xs[x] = coordinate(x, width);
  ParallelFor(result.dim(0) * size / width, GrainFor(2 * width), [&](int64_t begin, int64_t end) {
    std::vector<double> values(width * rank);
    for (int64_t line = begin; line < end; ++line) {
      // The matrix takes x first, and the result has it last.
      std::array<double, 4> point = {0, 1, 1, 1};
      int64_t image = line;
      for (int j = 1; j < rank; ++j) {
        point[j] = coordinate(image % extents[rank - 1 - j], extents[rank - 1 - j]);
        image /= extents[rank - 1 - j];
      }
      for (int j = 0; j < rank; ++j) {
        const double* row = rows.data<double>() + (image * rank + j) * (rank + 1);
        const double slope = row[0];
        const double rest = std::inner_product(row + 1, row + rank + 1, point.begin() + 1, 0.0);
        double* to = values.data() + (coordinates_last ? j : j * width);
        const int64_t step = coordinates_last ? rank : 1;
        for (int64_t x = 0; x < width; ++x) to[x * step] = slope * xs[x] + rest;
      }
      const int pieces = coordinates_last ? 1 : rank;
      const int64_t length = width * rank / pieces;
      for (int j = 0; j < pieces; ++j) {
        const int64_t at = GridIndex(coordinates_last, rank, size, image, line * width % size, j);
        Convert(values.data() + j * length, DType::kFloat64, MutableAt(result, at), result.dtype(),
                length);
      }
    }
  });
  return absl::OkStatus();
}

absl::Status CropBoxes(const Tensor& data, const Tensor& boxes, const Tensor& box_indices,
                       const Cropping& cropping, const Tensor& result) {
  const DType dtype = SampleDType(data, result);
  const LayoutOrder order = ChannelsAtEitherEnd(cropping.layout, 2);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype, order));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor corners, Stage(boxes, DType::kFloat64));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor sources,
                           ReadIndicesBelow("box_indices", box_indices, in.dim(0)));
  return Produce(result, dtype, order, [&](const Tensor& out) {
    SampleBoxes(in, order, corners.data<double>(), sources.data<int64_t>(), cropping,
                KindOf(result.dtype()) != DTypeKind::kFloat, out);
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
