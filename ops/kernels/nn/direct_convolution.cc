// Each channel is first copied, with its padding, into a few planes such that every tap reads
// consecutive elements of one plane as the window moves. Numbering the windows by their place in a
// plane then makes the whole convolution one matrix product, with a fixed offset per tap. The few
// numbers at the end of each row that are no window are computed too, and dropped.

#include "ops/kernels/nn/direct_convolution.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/matmul.h"
#include "ops/kernels/support/matmul_tile.h"

namespace opforge::kernels {
namespace {

// Elements that stay in the first-level cache.
constexpr int64_t kCached = 4096;

// Along one axis, plane p holds every stride-th element from Origin(p) on.
class AxisPlanes {
 public:
  // Taps that lie a multiple of the stride apart share a plane, unless that would make its rows
  // much longer than the number of windows. For many filters even a little longer costs more than
  // filling a few more planes.
  AxisPlanes(const WindowAxis& axis, bool outermost, int64_t filters) : axis_(axis) {
    const int64_t overhang = (axis.size - 1) * axis.dilation / axis.stride;
    const bool planes_are_cheap = filters >= axis.count + 8 && axis.size <= 7;
    shared_ =
        outermost ? axis.dilation <= axis.count : overhang <= axis.count / 2 && !planes_are_cheap;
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
  Plan(const Window& window, int64_t filters)
      : window(window),
        axes{AxisPlanes(window[0], true, filters),
             AxisPlanes(window[1], window[0].count == 1, filters),
             AxisPlanes(window[2], window[0].count == 1 && window[1].count == 1, filters)} {}

  int64_t num_planes() const { return axes[0].count() * axes[1].count() * axes[2].count(); }
  int64_t plane_size() const { return axes[0].length() * axes[1].length() * axes[2].length(); }
  int64_t IndexOf(int64_t z, int64_t y, int64_t x) const {
    return (z * axes[1].length() + y) * axes[2].length() + x;
  }

  // Whether every number up to that of the last window is a window.
  bool is_dense() const { return num_positions() == Volume(window, &WindowAxis::count); }
  int64_t num_positions() const {
    return IndexOf(window[0].count - 1, window[1].count - 1, window[2].count);
  }

  Window window;
  std::array<AxisPlanes, 3> axes;
};

// Leaves the places of the padding as they are.
template <typename T>
void FillPlanes(const Plan& plan, const T* data, int64_t channels, T* planes) {
  const auto& [depth, height, width] = plan.window;
  const int64_t in_size = Volume(plan.window, &WindowAxis::extent);
  const int64_t channel_size = plan.num_planes() * plan.plane_size();
  for (int64_t pz = 0; pz < plan.axes[0].count(); ++pz) {
    for (int64_t py = 0; py < plan.axes[1].count(); ++py) {
      for (int64_t px = 0; px < plan.axes[2].count(); ++px, planes += plan.plane_size()) {
        const IndexRange zs = plan.axes[0].Data(pz);
        const IndexRange ys = plan.axes[1].Data(py);
        const IndexRange xs = plan.axes[2].Data(px);
        if (xs.size() == 0 || ys.size() == 0) continue;
        const int64_t top = plan.axes[1].Origin(py) + ys.begin * height.stride;
        const int64_t left = plan.axes[2].Origin(px) + xs.begin * width.stride;
        // A stride beyond the extent is never taken, and might overflow.
        const int64_t row_step = std::min(height.stride, height.extent) * width.extent;
        for (int64_t z = zs.begin; z < zs.end; ++z) {
          const int64_t slice = plan.axes[0].Origin(pz) + z * depth.stride;
          const T* from = data + (slice * height.extent + top) * width.extent + left;
          T* to = planes + plan.IndexOf(z, ys.begin, xs.begin);
          for (int64_t c = 0; c < channels; ++c) {
            CopyMatrix<T>({from + c * in_size, row_step, width.stride}, ys.size(), xs.size(),
                          to + c * channel_size, plan.axes[2].length());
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

// Copies those sums of a tile that belong to windows. Its first column is `first` in a plane.
template <typename T>
void Store(const Plan& plan, const Tile<T>& tile, int64_t first, T* channels) {
  const auto& [depth, height, width] = plan.window;
  const int64_t channel_size = Volume(plan.window, &WindowAxis::count);
  const int64_t length = plan.axes[2].length();
  int64_t x = first % length;
  int64_t y = first / length % plan.axes[1].length();
  int64_t z = first / length / plan.axes[1].length();
  for (int64_t column = 0; column < tile.columns; x = 0) {
    const int64_t rest = tile.columns - column;
    // One call copies the same line of each filter, or else the whole lines of the only one.
    const int64_t lines = tile.rows > 1 || x > 0
                              ? 1
                              : std::max<int64_t>(std::min(rest / length, height.count - y), 1);
    if (y < height.count && x < width.count) {
      CopyMatrix<T>({tile.c.at(0, column), lines > 1 ? length : tile.c.row_step}, lines * tile.rows,
                    std::min(width.count - x, rest),
                    channels + (z * height.count + y) * width.count + x,
                    lines > 1 ? width.count : channel_size);
    }
    column += lines * length - x;
    y += lines;
    if (y == plan.axes[1].length()) {
      y = 0;
      ++z;
    }
  }
}

// Some filters, and the planes of one image that they read.
template <typename T>
struct Part {
  const T* weights;
  const T* biases;
  int64_t filters;
  std::span<const int64_t> offsets;
  const T* planes;
  // From the planes of one filter to those of the next, if they do not share them.
  int64_t planes_step;
  T* out;
};

template <typename T>
void ApplyFilters(const Plan& plan, const Part<T>& part) {
  constexpr int64_t kPanel = kMostPanelBytes / sizeof(T);
  // A tile has at most so many rows, and then one panel. With fewer rows it has more panels.
  constexpr int64_t kRows = 64;
  constexpr int64_t kScratch = (128 << 10) / sizeof(T);
  const int64_t depth = std::ssize(part.offsets);
  const int64_t out_size = Volume(plan.window, &WindowAxis::count);
  const int64_t positions = plan.num_positions();
  const int64_t height = std::min(kRows, part.filters);
  const int64_t width = kRows / height * kPanel;
  const int64_t row_tiles = CeilDiv(part.filters, height);
  // The last tile also takes any loose columns.
  const int64_t column_tiles = std::max<int64_t>(positions - kMostLooseColumns - 1, 0) / width + 1;
  const int64_t panel_step = PanelBytes() / static_cast<int64_t>(sizeof(T));
  // Loose columns are worth gathering for many long filters.
  const bool gathers = height == kRows && part.planes_step == 0 && depth >= kRows &&
                       depth * kMostLooseColumns <= kScratch;
  // Filters change fastest, so that the input of a tile stays in the cache.
  ParallelFor(column_tiles * row_tiles, GrainFor(depth * kRows), [&](int64_t begin, int64_t end) {
    alignas(kMostVectorBytes) std::array<T, 2 * kRows * kPanel> sums;
    alignas(kMostVectorBytes) std::array<T, kScratch> scratch;
    for (int64_t i = begin; i < end; ++i) {
      const int64_t row = i % row_tiles * height;
      const int64_t first = i / row_tiles * width;
      T* out = part.out + row * out_size;
      const Tile<T> tile = {
          .rows = std::min(height, part.filters - row),
          .columns = i / row_tiles + 1 < column_tiles ? width : positions - first,
          .depth = depth,
          .a = {part.weights + row * depth, depth},
          .b = part.planes + row * part.planes_step + first,
          .offsets = part.offsets.data(),
          .panel_step = panel_step,
          .c = plan.is_dense() ? Strided<T>{out + first, out_size}
                               : Strided<T>{sums.data(), width + kPanel / 4},
          .biases = part.biases ? part.biases + row : nullptr,
          .scratch = gathers ? scratch.data() : nullptr,
          .b_step = part.planes_step,
      };
      MultiplyTile(tile);
      if (!plan.is_dense()) Store(plan, tile, first, out);
    }
  });
}

template <typename T>
absl::Status Run(const Tensor& data, const Tensor& weight, const Tensor& bias, const Window& window,
                 int64_t groups, const Tensor& result) {
  const int64_t inputs = data.dim(1) / groups;
  const int64_t filters = result.dim(1) / groups;
  const int64_t filter_size = weight.size() / result.dim(1);
  const int64_t in_size = Volume(window, &WindowAxis::extent);
  const int64_t out_size = Volume(window, &WindowAxis::count);
  const Plan plan(window, filters);
  const auto& [depth, height, width] = plan.axes;
  // The shape is spelt out so that a size which overflows is refused here.
  OPFORGE_ASSIGN_OR_RETURN(const int64_t size,
                           CountElements({inputs, depth.count(), height.count(), width.count(),
                                          depth.length(), height.length(), width.length()}));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor offsets, Tensor::Allocate({filter_size}, DType::kInt64));
  FillOffsets(plan, inputs, offsets.mutable_data<int64_t>());

  // Threads take whole parts while those are small. Each has planes of its own.
  constexpr int64_t kLargePart = 1 << 18;
  const int64_t parts = data.dim(0) * groups;
  const int64_t shares =
      size > kLargePart ? 1 : std::clamp<int64_t>(parts / GrainFor(size), 1, NumThreads());
  // Tiny parts are filled several at a time.
  const int64_t bunch = std::clamp<int64_t>(kCached / size, 1, parts);
  constexpr int64_t kVector = kMostVectorBytes / sizeof(T);
  OPFORGE_ASSIGN_OR_RETURN(
      const Tensor buffer,
      Tensor::Allocate({shares, (bunch * size / kVector + 2) * kVector}, data.dtype()));
  const int64_t channel_size = size / inputs;
  ParallelFor(shares, 1, [&](int64_t share, int64_t shares_end) {
    T* planes = buffer.mutable_data<T>() + share * buffer.dim(1);
    const int64_t first = share * parts / shares;
    const int64_t last = shares_end * parts / shares;
    std::fill_n(planes + std::min(bunch, last - first) * size, kVector, T{0});
    for (int64_t part = first; part < last; part += bunch) {
      ThrowIfCancelled();
      const int64_t count = std::min(bunch, last - part);
      ParallelFor(count * inputs, GrainFor(channel_size), [&](int64_t begin, int64_t end) {
        // A few channels at a time, which stay in the cache from one plane to the next.
        const int64_t step = kCached / channel_size + 1;
        for (int64_t c = begin; c < end; c += step) {
          const int64_t channels = std::min(step, end - c);
          // The padding is the same in every part.
          if (part == first) std::fill_n(planes + c * channel_size, channels * channel_size, T{0});
          FillPlanes(plan, data.data<T>() + (part * inputs + c) * in_size, channels,
                     planes + c * channel_size);
        }
      });
      for (int64_t i = 0, joined = 1; i < count; i += joined) {
        // Groups of one filter each share a call, up to the end of their image.
        const int64_t filter = (part + i) % groups * filters;
        if (filters == 1) joined = std::min(count - i, groups - filter);
        ApplyFilters<T>(plan, {.weights = weight.data<T>() + filter * filter_size,
                               .biases = bias ? bias.data<T>() + filter : nullptr,
                               .filters = joined * filters,
                               .offsets = std::span(offsets.data<int64_t>(), filter_size),
                               .planes = planes + i * size,
                               .planes_step = joined > 1 ? size : 0,
                               .out = result.mutable_data<T>() + (part + i) * filters * out_size});
      }
    }
  });
  return absl::OkStatus();
}

// Each window is one element of the data, so that needs no planes.
template <typename T>
void RunPointwise(const Tensor& data, const Tensor& weight, const Tensor& bias, int64_t groups,
                  const Tensor& result) {
  const int64_t inputs = data.dim(1) / groups;
  const int64_t filters = result.dim(1) / groups;
  const int64_t size = SplitAt(data, 1).inner;
  ParallelFor(data.dim(0) * groups, GrainFor(filters * size), [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      const int64_t filter = part % groups * filters;
      MatMul<T>({.m = filters,
                 .n = size,
                 .k = inputs,
                 .a = {weight.data<T>() + filter * inputs, inputs},
                 .b = {data.data<T>() + part * inputs * size, size},
                 .c = result.mutable_data<T>() + part * filters * size,
                 .c_stride = size,
                 .biases = bias ? bias.data<T>() + filter : nullptr});
    }
  });
}

}  // namespace

absl::Status ConvolveDirectly(const Tensor& data, const Tensor& weight, const Tensor& bias,
                              const Window& window, int64_t groups, const Tensor& result) {
  return DispatchProduct(result.dtype(), [&]<typename T>() {
    if (!IsPointwise(window)) return Run<T>(data, weight, bias, window, groups, result);
    RunPointwise<T>(data, weight, bias, groups, result);
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
