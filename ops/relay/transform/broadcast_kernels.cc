// Kernels that repeat elements, by reading them with a stride of 0.

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/reshape.decl.h"
#include "relay/transform/broadcast.decl.h"

namespace opforge::relay::kernels {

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
