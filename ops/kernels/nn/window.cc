#include "ops/kernels/nn/window.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace opforge::kernels {

Window MakeWindow(const WindowSteps& steps, std::span<const int64_t> extents,
                  std::span<const int64_t> counts, std::span<const int64_t> sizes) {
  const size_t rank = steps.strides.size();
  Window window;
  for (size_t i = 0; i < rank; ++i) {
    window[window.size() - rank + i] = {
        .extent = extents.last(rank)[i],
        .count = counts.last(rank)[i],
        .size = sizes.last(rank)[i],
        .stride = steps.strides[i],
        .dilation = steps.dilation[i],
        .before = steps.padding[i % steps.padding.size()],
        .after = steps.padding[(rank + i) % steps.padding.size()],
    };
  }
  return window;
}

std::string_view ChannelsFirst(int rank) {
  constexpr std::array<std::string_view, 3> kLayouts = {"NCW", "NCHW", "NCDHW"};
  return kLayouts[rank - 1];
}

}  // namespace opforge::kernels
