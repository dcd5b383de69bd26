#include "ops/kernels/image/sampling.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/interpolation.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window.h"
#include "ops/kernels/support/convert.h"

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
  Taps taps;
  if (sampling.method == Interpolation::kCubic) {
    // As in PyTorch, a cubic confines each of its taps, and the others their position.
    for (const Tap& tap : CubicTaps(position, /*alpha=*/-0.75)) {
      taps.Add(FloorIndex(Confine(static_cast<double>(tap.index), extent, sampling)), tap.weight);
    }
  } else if (sampling.method == Interpolation::kLinear) {
    taps = LinearTaps(Confine(position, extent, sampling));
  } else {
    taps = SingleTap(FloorIndex(std::nearbyint(Confine(position, extent, sampling))));
  }
  return DropOutside(taps, extent);
}

// Makes channels-first results. `locate(n, position, stencil)` fills the stencil for one position
// of result n and returns the number of the image to read, or -1 to write `fallback`.
template <typename T, typename Locate>
void SampleChannels(const Tensor& data, T fallback, const Tensor& result, const Locate& locate) {
  const int64_t channels = result.dim(1);
  const int64_t in_size = SplitAt(data, 1).inner;
  const int64_t out_size = SplitAt(result, 1).inner;
  const int64_t grain = GrainFor(64 + 8 * channels);
  ParallelFor(result.dim(0) * out_size, grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t n = i / out_size;
      Stencil stencil;
      const int64_t source = locate(n, i % out_size, stencil);
      T* out = result.mutable_data<T>() + n * channels * out_size + i % out_size;
      for (int64_t c = 0; c < channels; ++c) {
        out[c * out_size] = source < 0
                                ? fallback
                                : stencil.Apply(data.data<T>() + (source * channels + c) * in_size);
      }
    }
  });
}

template <typename T>
void SampleGridAs(const Tensor& data, const Tensor& grid, const GridSampling& sampling,
                  const Tensor& result) {
  const int rank = data.rank() - 2;
  const int64_t size = SplitAt(grid, 1).inner;
  const auto locate = [&](int64_t n, int64_t at, Stencil& stencil) -> int64_t {
    for (int axis = 0; axis < rank; ++axis) {
      // The grid lists x first, and the data has it last.
      const double unit = (grid.data<double>()[(n * rank + rank - 1 - axis) * size + at] + 1) / 2;
      const int64_t extent = data.dim(2 + axis);
      const double position = sampling.align_corners ? unit * static_cast<double>(extent - 1)
                                                     : unit * static_cast<double>(extent) - 0.5;
      if (!std::isfinite(position)) return -1;
      stencil.Extend(GridTaps(position, extent, sampling), extent);
    }
    return n;
  };
  SampleChannels<T>(data, std::numeric_limits<T>::quiet_NaN(), result, locate);
}

template <typename T>
void CropBoxesAs(const Tensor& data, const double* boxes, const int64_t* sources,
                 const Cropping& cropping, const Tensor& result) {
  const auto locate = [&](int64_t n, int64_t at, Stencil& stencil) -> int64_t {
    const double* box = boxes + 4 * n;
    for (int axis = 0; axis < 2; ++axis) {
      const int64_t extent = data.dim(2 + axis);
      const int64_t index = axis == 0 ? at / result.dim(3) : at % result.dim(3);
      const double position =
          CropPosition(index, result.dim(2 + axis), box[axis], box[2 + axis], extent);
      if (!IsInside(position, extent)) return -1;
      const Taps taps = cropping.method == Interpolation::kLinear
                            ? LinearTaps(position)
                            : SingleTap(FloorIndex(std::round(position)));
      stencil.Extend(ClampInside(taps, extent), extent);
    }
    return sources[n];
  };
  SampleChannels<T>(data, static_cast<T>(cropping.extrapolation_value), result, locate);
}

}  // namespace

absl::Status SampleGrid(const Tensor& data, const Tensor& grid, const GridSampling& sampling,
                        const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  const LayoutOrder order = {sampling.layout, ChannelsFirst(grid.rank() - 2)};
  return Produce(result, dtype, order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype, order));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor positions, Stage(grid, DType::kFloat64));
    DispatchFloat(dtype, [&]<typename T>() { SampleGridAs<T>(in, positions, sampling, out); });
    return absl::OkStatus();
  });
}

absl::Status MakeAffineGrid(const Tensor& matrices, const Tensor& result) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor rows, Stage(matrices, DType::kFloat64));
  const auto coordinate = [&](int64_t index, int axis) {
    return 2 * static_cast<double>(index) / static_cast<double>(result.dim(axis) - 1) - 1;
  };
  return Produce(result, DType::kFloat64, {}, [&](const Tensor& grid) {
    double* out = grid.mutable_data<double>();
    for (int64_t plane = 0; plane < 2 * grid.dim(0); ++plane) {
      const double* row = rows.data<double>() + 3 * plane;
      for (int64_t y = 0; y < grid.dim(2); ++y) {
        const double base = row[1] * coordinate(y, 2) + row[2];
        for (int64_t x = 0; x < grid.dim(3); ++x) *out++ = row[0] * coordinate(x, 3) + base;
      }
    }
    return absl::OkStatus();
  });
}

absl::Status CropBoxes(const Tensor& data, const Tensor& boxes, const Tensor& box_indices,
                       const Cropping& cropping, const Tensor& result) {
  const DType dtype = RealDType(result.dtype());
  const LayoutOrder order = {cropping.layout, "NCHW"};
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype, order));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor corners, Stage(boxes, DType::kFloat64));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor indices, ReadIndices(box_indices));
  const int64_t* sources = indices.data<int64_t>();
  for (int64_t box = 0; box < indices.size(); ++box) {
    if (sources[box] < 0 || sources[box] >= in.dim(0)) {
      return ValueError("box_indices[", box, "] is ", sources[box],
                        ", but must be at least 0 and below ", in.dim(0));
    }
  }
  return Produce(result, dtype, order, [&](const Tensor& out) {
    DispatchFloat(dtype, [&]<typename T>() {
      CropBoxesAs<T>(in, corners.data<double>(), sources, cropping, out);
    });
    if (KindOf(result.dtype()) != DTypeKind::kFloat) SnapToIntegers(out);
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
