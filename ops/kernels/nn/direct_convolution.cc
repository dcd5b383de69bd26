// Each channel is first copied, with its padding, into a few planes such that every tap reads
// consecutive elements of one plane as the window moves. Numbering the windows by their place in a
// plane then makes the whole convolution one matrix product, with a fixed offset per tap. The few
// numbers at the end of each row that are no window are computed too, and dropped.

#include "ops/kernels/nn/direct_convolution.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/filter_tile.h"
#include "ops/kernels/nn/staging.h"

namespace opforge::kernels {
namespace {

// Along one axis, plane p holds every stride-th element from Origin(p) on.
class AxisPlanes {
 public:
  // Taps that lie a multiple of the stride apart share a plane, unless that would make its rows
  // much longer than the number of windows.
  AxisPlanes(const WindowAxis& axis, bool outermost) : axis_(axis) {
    const int64_t overhang = (axis.size - 1) * axis.dilation / axis.stride;
    shared_ = outermost ? axis.dilation <= axis.count : overhang <= axis.count / 2;
    const int64_t period = axis.stride / std::gcd(axis.stride, axis.dilation);
    count_ = shared_ ? std::min(axis.size, period) : axis.size;
    length_ = shared_ ? axis.count + overhang : axis.count;
  }

  int64_t count() const { return count_; }
  int64_t length() const { return length_; }
  int64_t PlaneOf(int64_t tap) const { return tap % count_; }
  int64_t ShiftOf(int64_t tap) const { return shared_ ? tap * axis_.dilation / axis_.stride : 0; }
  int64_t Origin(int64_t plane) const { return axis_.Position(-ShiftOf(plane), plane); }
  // The elements of a plane that are data rather than padding.
  IndexRange Data(int64_t plane) const {
    return StepsWithin(Origin(plane), axis_.stride, length_, axis_.extent);
  }

 private:
  WindowAxis axis_;
  bool shared_;
  int64_t count_;
  int64_t length_;
};

struct Plan {
  explicit Plan(const Window& window)
      : window(window),
        axes{AxisPlanes(window[0], true), AxisPlanes(window[1], window[0].count == 1),
             AxisPlanes(window[2], window[0].count == 1 && window[1].count == 1)} {}

  int64_t num_planes() const { return axes[0].count() * axes[1].count() * axes[2].count(); }
  int64_t plane_size() const { return axes[0].length() * axes[1].length() * axes[2].length(); }
  int64_t IndexOf(int64_t z, int64_t y, int64_t x) const {
    return (z * axes[1].length() + y) * axes[2].length() + x;
  }

  Window window;
  std::array<AxisPlanes, 3> axes;
};

template <typename T>
void FillPlanes(const Plan& plan, const T* channel, T* planes) {
  const auto& [depth, height, width] = plan.window;
  std::fill_n(planes, plan.num_planes() * plan.plane_size(), T{0});
  for (int64_t pz = 0; pz < plan.axes[0].count(); ++pz) {
    for (int64_t py = 0; py < plan.axes[1].count(); ++py) {
      for (int64_t px = 0; px < plan.axes[2].count(); ++px, planes += plan.plane_size()) {
        const IndexRange zs = plan.axes[0].Data(pz);
        const IndexRange ys = plan.axes[1].Data(py);
        const IndexRange xs = plan.axes[2].Data(px);
        if (xs.size() == 0) continue;
        const int64_t top = plan.axes[1].Origin(py);
        const int64_t left = plan.axes[2].Origin(px) + xs.begin * width.stride;
        for (int64_t z = zs.begin; z < zs.end; ++z) {
          const int64_t slice = plan.axes[0].Origin(pz) + z * depth.stride;
          for (int64_t y = ys.begin; y < ys.end; ++y) {
            const int64_t row = slice * height.extent + (top + y * height.stride);
            CopyEvery(channel + row * width.extent + left, width.stride, xs.size(),
                      planes + plan.IndexOf(z, y, xs.begin));
          }
        }
      }
    }
  }
}

// Where each weight of a filter reads, from the first plane of its group.
void FillOffsets(const Plan& plan, int64_t channels, int64_t* offsets) {
  const auto& [depth, height, width] = plan.axes;
  int64_t taps = 0;
  for (int64_t z = 0; z < plan.window[0].size; ++z) {
    for (int64_t y = 0; y < plan.window[1].size; ++y) {
      for (int64_t x = 0; x < plan.window[2].size; ++x) {
        const int64_t plane =
            (depth.PlaneOf(z) * height.count() + height.PlaneOf(y)) * width.count() +
            width.PlaneOf(x);
        offsets[taps++] = plane * plan.plane_size() +
                          plan.IndexOf(depth.ShiftOf(z), height.ShiftOf(y), width.ShiftOf(x));
      }
    }
  }
  const int64_t channel_size = plan.num_planes() * plan.plane_size();
  for (int64_t k = taps; k < channels * taps; ++k) offsets[k] = offsets[k - taps] + channel_size;
}

template <typename T>
void Compute(const FilterTile<T>& tile) {
  if constexpr (std::is_same_v<T, float>) {
    ComputeFloatTile(tile);
  } else {
    ComputeTilePlainly(tile);
  }
}

// Copies those sums of a tile that belong to windows. Its first column is `first` in a plane.
template <typename T>
void Store(const Plan& plan, const FilterTile<T>& tile, int64_t first, T* channels) {
  const auto& [depth, height, width] = plan.window;
  const int64_t channel_size = Volume(plan.window, &WindowAxis::count);
  const int64_t row_length = plan.axes[2].length();
  int64_t x = first % row_length;
  int64_t y = first / row_length % plan.axes[1].length();
  int64_t z = first / row_length / plan.axes[1].length();
  for (int64_t column = 0; column < tile.columns; column += row_length - x, x = 0) {
    const int64_t count = std::min(width.count - x, tile.columns - column);
    if (y < height.count && count > 0) {
      T* out = channels + (z * height.count + y) * width.count + x;
      for (int r = 0; r < tile.rows; ++r) {
        std::copy_n(tile.sums + r * kTileColumns + column, count, out + r * channel_size);
      }
    }
    if (++y == plan.axes[1].length()) {
      y = 0;
      ++z;
    }
  }
}

template <typename T>
absl::Status Run(const Tensor& data, const Tensor& weight, const Tensor& bias, const Plan& plan,
                 int64_t groups, const Tensor& result) {
  const auto& [depth, height, width] = plan.axes;
  // The shape is spelt out so that a size which overflows is refused here.
  OPFORGE_ASSIGN_OR_RETURN(const int64_t size,
                           CountElements({data.dim(1), depth.count(), height.count(), width.count(),
                                          depth.length(), height.length(), width.length()}));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer,
                           Tensor::Allocate({size + kTileColumns}, data.dtype()));
  T* planes = buffer.mutable_data<T>();
  std::fill_n(planes + size, kTileColumns, T{0});

  const int64_t filter_size = weight.size() / result.dim(1);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor offsets, Tensor::Allocate({filter_size}, DType::kInt64));
  FillOffsets(plan, data.dim(1) / groups, offsets.mutable_data<int64_t>());

  static constexpr std::array<T, kTileRows> kNoBiases = {};
  const int64_t channel_size = size / data.dim(1);
  const int64_t in_size = Volume(plan.window, &WindowAxis::extent);
  const int64_t out_size = Volume(plan.window, &WindowAxis::count);
  const int64_t positions =
      plan.IndexOf(plan.window[0].count - 1, plan.window[1].count - 1, plan.window[2].count);
  const int64_t filters = result.dim(1) / groups;
  const int64_t row_tiles = (filters + kTileRows - 1) / kTileRows;
  const int64_t column_tiles = (positions + kTileColumns - 1) / kTileColumns;
  const int64_t tile_work = filter_size * std::min<int64_t>(filters, kTileRows) + kTileColumns;

  for (int64_t n = 0; n < data.dim(0); ++n) {
    const T* image = data.data<T>() + n * data.dim(1) * in_size;
    T* out = result.mutable_data<T>() + n * result.dim(1) * out_size;
    ParallelFor(data.dim(1), GrainFor(channel_size), [&](int64_t begin, int64_t end) {
      for (int64_t c = begin; c < end; ++c) {
        FillPlanes(plan, image + c * in_size, planes + c * channel_size);
      }
    });
    // Filters change fastest, so that the input of a tile stays in the cache.
    const auto compute_tiles = [&](int64_t begin, int64_t end) {
      alignas(64) std::array<T, kTileRows * kTileColumns> sums;
      for (int64_t i = begin; i < end; ++i) {
        const int64_t row = i % row_tiles * kTileRows;
        const int64_t first = i / row_tiles % column_tiles * kTileColumns;
        const int64_t group = i / row_tiles / column_tiles;
        const int64_t filter = group * filters + row;
        const FilterTile<T> tile = {
            .filters = weight.data<T>() + filter * filter_size,
            .biases = bias ? bias.data<T>() + filter : kNoBiases.data(),
            .input = planes + group * (size / groups) + first,
            .offsets = offsets.data<int64_t>(),
            .depth = filter_size,
            .rows = static_cast<int>(std::min<int64_t>(kTileRows, filters - row)),
            .columns = static_cast<int>(std::min<int64_t>(kTileColumns, positions - first)),
            .sums = sums.data(),
        };
        Compute(tile);
        Store(plan, tile, first, out + filter * out_size);
      }
    };
    ParallelFor(groups * column_tiles * row_tiles, GrainFor(tile_work), compute_tiles);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ConvolveDirectly(const Tensor& data, const Tensor& weight, const Tensor& bias,
                              const Window& window, int64_t groups, const Tensor& result) {
  return DispatchProduct(result.dtype(), [&]<typename T>() {
    return Run<T>(data, weight, bias, Plan(window), groups, result);
  });
}

}  // namespace opforge::kernels
