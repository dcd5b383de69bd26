// The geometry of sliding windows, which convolutions and pooling share.
//
// The op's rule has checked that a padded extent and a window's span fit in 64 bits, so none of the
// arithmetic here overflows.

#ifndef OPFORGE_OPS_KERNELS_NN_WINDOW_H_
#define OPFORGE_OPS_KERNELS_NN_WINDOW_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace opforge::kernels {

// The numbers from `begin` up to `end`.
struct IndexRange {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

// Those i in [0, count) for which start + i * step lies in [0, extent).
inline IndexRange StepsWithin(int64_t start, int64_t step, int64_t count, int64_t extent) {
  const int64_t end = start >= extent ? 0 : std::min(count, (extent - 1 - start) / step + 1);
  const int64_t begin = start >= 0 ? 0 : (-start - 1) / step + 1;
  return {std::min(begin, end), end};
}

// How windows move along one axis. The elements of a window are its taps.
struct WindowAxis {
  int64_t extent = 1;  // Of the data.
  int64_t count = 1;   // Of windows.
  int64_t size = 1;    // Taps per window.
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;

  // The index in the data that a tap reads. In the padding it is outside [0, extent).
  int64_t Position(int64_t window, int64_t tap) const {
    return window * stride - before + tap * dilation;
  }
  // The taps of one window that are not in the padding.
  IndexRange TapsWithin(int64_t window) const {
    return StepsWithin(Position(window, 0), dilation, size, extent);
  }
  // From the first to the last element of the data that one window reads.
  IndexRange Reach(int64_t window) const {
    const IndexRange taps = TapsWithin(window);
    if (taps.size() == 0) return {0, 0};
    return {Position(window, taps.begin), Position(window, taps.end - 1) + 1};
  }
  // The windows in which one tap is not in the padding.
  IndexRange WindowsWithin(int64_t tap) const {
    return StepsWithin(Position(0, tap), stride, count, extent);
  }
};

// Depth, height and width. Data with fewer spatial axes has leading axes of one element.
using Window = std::array<WindowAxis, 3>;

// The fields of an op's attrs, with an entry per spatial axis. `padding` may also have one entry,
// or those before each axis followed by those after each.
struct WindowSteps {
  std::span<const int64_t> strides;
  std::span<const int64_t> dilation;
  std::span<const int64_t> padding;

  int rank() const { return static_cast<int>(strides.size()); }
};

// One spatial axis: `extent` elements of data, and `count` windows of `size` taps.
WindowAxis MakeWindowAxis(const WindowSteps& steps, size_t axis, int64_t extent, int64_t count,
                          int64_t size);

// Each of the spans ends with one entry per spatial axis, as a channels-first shape does.
Window MakeWindow(const WindowSteps& steps, std::span<const int64_t> extents,
                  std::span<const int64_t> counts, std::span<const int64_t> sizes);

// The product of one member over the axes, such as Volume(window, &WindowAxis::size).
inline int64_t Volume(const Window& window, int64_t WindowAxis::* member) {
  return window[0].*member * window[1].*member * window[2].*member;
}

// Whether window i is element i of the data.
inline bool IsPointwise(const Window& window) {
  return std::ranges::all_of(window, [](const WindowAxis& axis) {
    return axis.size == 1 && axis.stride == 1 && axis.before == 0 && axis.count == axis.extent;
  });
}

// Calls `visit(tap, window, element, count)` for each run of windows along the width in which a tap
// reads data. All three are row-major indices; the run's elements are a stride apart.
void ForEachRun(const Window& window,
                absl::FunctionRef<void(int64_t, int64_t, int64_t, int64_t)> visit);

template <typename T>
void CopyEvery(const T* from, int64_t step, int64_t count, T* to) {
  if (step == 1) {
    std::copy_n(from, count, to);
  } else if (step == 2) {  // A constant step is vectorised.
    for (int64_t i = 0; i < count; ++i) to[i] = from[2 * i];
  } else {
    for (int64_t i = 0; i < count; ++i) to[i] = from[step * i];
  }
}

// Copies what each tap reads of one channel into its row of `columns`, which has a column for each
// window. The places of the padding are left as they are.
template <typename T>
void UnfoldChannel(const Window& window, const T* channel, T* columns) {
  const int64_t windows = Volume(window, &WindowAxis::count);
  ForEachRun(window, [&](int64_t tap, int64_t first, int64_t element, int64_t count) {
    CopyEvery(channel + element, window[2].stride, count, columns + tap * windows + first);
  });
}

// "NCW", "NCHW" or "NCDHW".
std::string_view ChannelsFirst(int rank);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_WINDOW_H_
