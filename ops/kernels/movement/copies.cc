#include "ops/kernels/movement/copies.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "opforge/eval/parallel.h"
#include "opforge/rule/margins.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/movement/tiling.h"

namespace opforge::kernels {
namespace {

enum class Direction : uint8_t { kJoin, kCut };

// Each row of `whole` is a row of every part, one after another. The rows go in bands that fit the
// cache, so that narrow parts do not each cost a pass over all of `whole`.
void MoveParts(const Tensor& whole, int64_t axis, size_t num_parts, PartAt part,
               Direction direction) {
  if (whole.size() == 0) return;
  const int64_t rows = SplitAt(whole, axis).outer;
  const int64_t pitch = whole.size() / rows;
  const int size = ElementSize(whole);
  const int64_t band = kBytesPerThread / (pitch * size) + 1;
  ParallelFor(rows, band, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; row += band) {
      const int64_t count = std::min(band, end - row);
      int64_t at = row * pitch;
      for (size_t i = 0; i < num_parts; ++i) {
        const int64_t width = part(i).size() / rows;
        if (direction == Direction::kJoin) {
          CopyStrided({{count, width, pitch}, {width, 1, 1}}, At(part(i), row * width),
                      MutableAt(whole, at), size);
        } else {
          CopyStrided({{count, pitch, width}, {width, 1, 1}}, At(whole, at),
                      MutableAt(part(i), row * width), size);
        }
        at += width;
      }
    }
  });
}

}  // namespace

absl::Status LayCopies(const Tensor& data, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  CopyAxes axes;
  int64_t src = 1;
  int64_t dst = 1;
  for (int back = 1; back <= result.rank(); ++back) {
    const int64_t size = back <= data.rank() ? data.dim(-back) : 1;
    const int64_t copies = result.dim(-back) / size;
    if (size > 1) axes.push_back({size, src, dst});
    if (copies > 1) axes.push_back({copies, 0, dst * size});
    src *= size;
    dst *= result.dim(-back);
  }
  CopyStrided(axes, data.data(), result.mutable_data(), ElementSize(data));
  return absl::OkStatus();
}

absl::Status PermuteAxes(const Tensor& data, std::span<const int64_t> order, const Tensor& result) {
  const int rank = data.rank();
  Extents axes(rank);
  for (int i = 0; i < rank; ++i) {
    axes[i] = order.empty() ? rank - 1 - i : static_cast<int64_t>(AxisIndex(order[i], rank));
  }
  Permute(data.shape(), axes, data.data(), result.mutable_data(), ElementSize(data));
  return absl::OkStatus();
}

absl::Status Flip(const Tensor& data, std::optional<int64_t> axis, const Tensor& result) {
  Extents strides = DenseStrides(data.shape());
  int64_t start = 0;
  for (size_t i = 0; i < strides.size(); ++i) {
    if (axis && i != AxisIndex(*axis, data.rank())) continue;
    start += (data.shape()[i] - 1) * strides[i];
    strides[i] = -strides[i];
  }
  CopyToDense(data.shape(), At(data, start), strides, result.mutable_data(), ElementSize(data));
  return absl::OkStatus();
}

absl::Status JoinParts(std::span<const Tensor> parts, int64_t axis, const Tensor& result) {
  const auto part = [&](size_t i) -> const Tensor& { return parts[i]; };
  MoveParts(result, axis, parts.size(), part, Direction::kJoin);
  return absl::OkStatus();
}

absl::Status CutParts(const Tensor& whole, int64_t axis, size_t num_parts, PartAt part) {
  MoveParts(whole, axis, num_parts, part, Direction::kCut);
  return absl::OkStatus();
}

SliceView LocateSlice(const Tensor& whole, const Tensor& part, std::span<const int64_t> begin,
                      std::span<const int64_t> steps, std::span<const int64_t> axes) {
  SliceView view{.strides = DenseStrides(whole.shape())};
  for (size_t i = 0; i < std::max(begin.size(), steps.size()); ++i) {
    const size_t axis = axes.empty() ? i : AxisIndex(axes[i], whole.rank());
    const int64_t extent = whole.shape()[axis];
    const int64_t step = i < steps.size() ? steps[i] : 1;
    const int64_t index = i < begin.size() ? begin[i] : (step > 0 ? 0 : -1);
    // A rule may let a backward slice from before the axis hold the first element.
    view.start +=
        std::max<int64_t>(rule::SliceStartAt(extent, index, step), 0) * view.strides[axis];
    // A step that is never taken may be large enough to overflow.
    if (part.shape()[axis] > 1) view.strides[axis] *= step;
  }
  return view;
}

absl::Status CopySlice(const Tensor& data, std::span<const int64_t> begin,
                       std::span<const int64_t> steps, std::span<const int64_t> axes,
                       const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const SliceView view = LocateSlice(data, result, begin, steps, axes);
  CopyToDense(result.shape(), At(data, view.start), view.strides, result.mutable_data(),
              ElementSize(data));
  return absl::OkStatus();
}

absl::Status KeepTriangle(const Tensor& data, double k, bool upper, const Tensor& result) {
  if (data.size() == 0) return absl::OkStatus();
  const int64_t rows = data.dim(-2);
  const int64_t columns = data.dim(-1);
  const int64_t size = ElementSize(data);
  const auto diagonal = static_cast<int64_t>(std::clamp<double>(k, -rows, columns));
  ParallelFor(data.size() / columns, GrainFor(columns / 2), [&](int64_t begin, int64_t end) {
    for (int64_t at = begin, row = begin % rows; at < end;
         ++at, row = row + 1 < rows ? row + 1 : 0) {
      const std::byte* in = At(data, at * columns);
      std::byte* out = MutableAt(result, at * columns);
      const int64_t left = std::clamp<int64_t>(row + diagonal + (upper ? 0 : 1), 0, columns);
      const int64_t edge = left * size;
      const int64_t rest = (columns - left) * size;
      if (upper) {
        std::memset(out, 0, edge);
        std::memcpy(out + edge, in + edge, rest);
      } else {
        std::memcpy(out, in, edge);
        std::memset(out + edge, 0, rest);
      }
    }
  });
  return absl::OkStatus();
}

}  // namespace opforge::kernels
