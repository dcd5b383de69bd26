#include "ops/kernels/nn/window.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "opforge/rule/margins.h"

namespace opforge::kernels {

WindowAxis MakeWindowAxis(const WindowSteps& steps, size_t axis, int64_t extent, int64_t count,
                          int64_t size) {
  const auto padding = [&](bool after) {
    return rule::PaddingAt({steps.padding.data(), std::ssize(steps.padding)}, steps.rank(),
                           static_cast<int64_t>(axis), after);
  };
  return {.extent = extent,
          .count = count,
          .size = size,
          .stride = steps.strides[axis],
          .dilation = steps.dilation[axis],
          .before = padding(false),
          .after = padding(true)};
}

Window MakeWindow(const WindowSteps& steps, std::span<const int64_t> extents,
                  std::span<const int64_t> counts, std::span<const int64_t> sizes) {
  const size_t rank = steps.strides.size();
  Window window;
  for (size_t i = 0; i < rank; ++i) {
    window[window.size() - rank + i] =
        MakeWindowAxis(steps, i, extents.last(rank)[i], counts.last(rank)[i], sizes.last(rank)[i]);
  }
  return window;
}

void ForEachRun(const Window& window,
                absl::FunctionRef<void(int64_t, int64_t, int64_t, int64_t)> visit) {
  const auto& [depth, height, width] = window;
  const int64_t taps = Volume(window, &WindowAxis::size);
  for (int64_t tap = 0; tap < taps; ++tap) {
    const int64_t tap_x = tap % width.size;
    const int64_t tap_y = tap / width.size % height.size;
    const int64_t tap_z = tap / width.size / height.size;
    const IndexRange zs = depth.WindowsWithin(tap_z);
    const IndexRange ys = height.WindowsWithin(tap_y);
    const IndexRange xs = width.WindowsWithin(tap_x);
    if (xs.size() == 0) continue;
    for (int64_t z = zs.begin; z < zs.end; ++z) {
      for (int64_t y = ys.begin; y < ys.end; ++y) {
        const int64_t row = depth.Position(z, tap_z) * height.extent + height.Position(y, tap_y);
        visit(tap, (z * height.count + y) * width.count + xs.begin,
              row * width.extent + width.Position(xs.begin, tap_x), xs.size());
      }
    }
  }
}

std::string_view ChannelsFirst(int rank) {
  constexpr std::array<std::string_view, 3> kLayouts = {"NCW", "NCHW", "NCDHW"};
  return kLayouts[rank - 1];
}

}  // namespace opforge::kernels
