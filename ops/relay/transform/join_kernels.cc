// Kernels that join tensors and cut them apart.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/tiling.h"
#include "ops/relay/adapter.h"
#include "relay/transform/join.decl.h"

namespace opforge::relay::kernels {
namespace {

enum class Direction : uint8_t { kJoin, kCut };

// Each row of `whole` is a row of every part, one after another. The rows go in bands that fit the
// cache, so that narrow parts do not each cost a pass over all of `whole`.
template <typename Parts>
void MoveParts(const Tensor& whole, size_t axis, const Parts& parts, Direction direction) {
  if (whole.size() == 0) return;
  const int64_t rows = Volume(whole.shape().first(axis));
  const int64_t pitch = whole.size() / rows;
  const int size = ElementSize(whole);
  const int64_t band = kBytesPerThread / (pitch * size) + 1;
  ParallelFor(rows, band, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; row += band) {
      const int64_t count = std::min(band, end - row);
      int64_t at = row * pitch;
      for (size_t i = 0; i < parts.size(); ++i) {
        const int64_t width = parts[i].size() / rows;
        if (direction == Direction::kJoin) {
          CopyStrided({{count, width, pitch}, {width, 1, 1}}, At(parts[i], row * width),
                      MutableAt(whole, at), size);
        } else {
          CopyStrided({{count, pitch, width}, {width, 1, 1}}, At(whole, at),
                      MutableAt(parts[i], row * width), size);
        }
        at += width;
      }
    }
  });
}

}  // namespace

absl::Status Concatenate(std::span<const Tensor> data, const ConcatenateAttrs& attrs,
                         Results& results) {
  MoveParts(results[0], AxisIndex(attrs.axis, results[0].rank()), data, Direction::kJoin);
  return absl::OkStatus();
}

absl::Status Stack(std::span<const Tensor> data, const StackAttrs& attrs, Results& results) {
  MoveParts(results[0], AxisIndex(attrs.axis, results[0].rank()), data, Direction::kJoin);
  return absl::OkStatus();
}

absl::Status Split(const Tensor& data, const SplitAttrs& attrs, Results& results) {
  MoveParts(data, AxisIndex(attrs.axis, data.rank()), results, Direction::kCut);
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
