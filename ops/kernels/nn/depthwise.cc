#include "ops/kernels/nn/depthwise.h"

#include <cstdint>
#include <vector>

#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/window_loops.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {
namespace {

// Whether `position` is in the data rather than in the padding.
bool Holds(const WindowAxis& axis, int64_t position) {
  return position >= 0 && position < axis.extent;
}

// Makes the lines of the result from `begin` to `end`, counted through all the images.
template <typename T>
void MakeLines(const Tensor& data, const Tensor& weight, const Window& window, int64_t begin,
               int64_t end, const Tensor& result) {
  const auto& [depth, height, width] = window;
  const int64_t channels = data.dim(-1);
  const std::vector<T> padding(channels);
  std::vector<const T*> rows(depth.size * height.size);
  std::vector<const T*> pixels(rows.size() * width.size);
  for (int64_t line = begin; line < end; ++line) {
    const int64_t image = line / height.count / depth.count;
    for (int64_t tap = 0; tap < std::ssize(rows); ++tap) {
      const int64_t z = depth.Position(line / height.count % depth.count, tap / height.size);
      const int64_t y = height.Position(line % height.count, tap % height.size);
      rows[tap] = nullptr;
      if (!Holds(depth, z) || !Holds(height, y)) continue;
      const int64_t row = (image * depth.extent + z) * height.extent + y;
      rows[tap] = data.data<T>() + row * width.extent * channels;
    }
    for (int64_t i = 0; i < width.count; ++i) {
      auto pixel = pixels.begin();
      for (const T* row : rows) {
        for (int64_t tap = 0; tap < width.size; ++tap) {
          const int64_t x = width.Position(i, tap);
          *pixel++ = row != nullptr && Holds(width, x) ? row + x * channels : padding.data();
        }
      }
      WeighPixels<T>(pixels, weight.data<T>(), channels,
                     result.mutable_data<T>() + (line * width.count + i) * channels);
    }
  }
}

}  // namespace

void ConvolveDepthwise(const Tensor& data, const Tensor& weight, const Window& window,
                       const Tensor& result) {
  const int64_t lines = result.dim(0) * window[0].count * window[1].count;
  ParallelFor(lines, GrainFor(result.size() / lines), [&](int64_t begin, int64_t end) {
    DispatchProduct(result.dtype(),
                    [&]<typename T>() { MakeLines<T>(data, weight, window, begin, end, result); });
  });
}

}  // namespace opforge::kernels
