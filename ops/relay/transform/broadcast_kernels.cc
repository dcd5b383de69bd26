// Kernels that repeat elements, by reading them with a stride of 0.

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/reshape.decl.h"
#include "relay/transform/broadcast.decl.h"

namespace opforge::relay::kernels {
namespace {

// Lays as many copies of `data` along each axis as the result has room for. Broadcasting is the
// case in which only axes of size 1 are copied.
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

}  // namespace

absl::Status BroadcastTo(const Tensor& data, const InitOpAttrs& /*attrs*/, Results& results) {
  return LayCopies(data, results[0]);
}

absl::Status BroadcastToLike(const Tensor& data, const Tensor& /*broadcast_type*/,
                             Results& results) {
  return LayCopies(data, results[0]);
}

absl::Status DynBroadcastTo(const Tensor& data, const Tensor& /*shape*/,
                            const InitOpAttrs& /*attrs*/, Results& results) {
  return LayCopies(data, results[0]);
}

absl::Status Tile(const Tensor& data, const TileAttrs& /*attrs*/, Results& results) {
  return LayCopies(data, results[0]);
}

absl::Status DynTile(const Tensor& data, const Tensor& /*reps*/, const TileAttrs& /*attrs*/,
                     Results& results) {
  return LayCopies(data, results[0]);
}

absl::Status Repeat(const Tensor& data, const RepeatAttrs& attrs, Results& results) {
  if (data.size() == 0) return absl::OkStatus();
  const int64_t inner = attrs.axis ? SplitAt(data, *attrs.axis).inner : 1;
  CopyStrided({{data.size() / inner, inner, attrs.repeats * inner},
               {attrs.repeats, 0, inner},
               {inner, 1, 1}},
              data.data(), results[0].mutable_data(), ElementSize(data));
  return absl::OkStatus();
}

absl::Status Meshgrid(std::span<const Tensor> data, const MeshgridAttrs& attrs, Results& results) {
  const bool swapped = attrs.indexing == MeshgridAttrs::Indexing::kXy && data.size() >= 2;
  for (size_t i = 0; i < data.size(); ++i) {
    Extents strides(data.size(), 0);
    strides[swapped && i < 2 ? 1 - i : i] = 1;
    CopyToDense(results[i].shape(), data[i].data(), strides, results[i].mutable_data(),
                ElementSize(data[i]));
  }
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
