#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/movement/remap.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/nn/rearrange.decl.h"

namespace opforge::relay::kernels {
namespace {

// The same elements in two arrangements: axis i of the folded one is axis order[i] of `spread`.
struct Folding {
  void Fold(const Tensor& from, const Tensor& to) const {
    Permute(spread, order, from.data(), to.mutable_data(), SizeOf(to.dtype()));
  }

  void Spread(const Tensor& from, const Tensor& to) const {
    Folding inverse = *this;
    for (int64_t i = 0; i < std::ssize(order); ++i) {
      inverse.spread[i] = spread[order[i]];
      inverse.order[order[i]] = i;
    }
    inverse.Fold(from, to);
  }

  Extents spread;
  Extents order;
};

// Between the blocks of pixels of an `image` in a plain layout, and channels. With `pixel_first`,
// the place in the block is the major part of a folded channel's number.
Folding PixelFolding(const Tensor& image, const LayoutOrder& layout, int64_t block,
                     bool pixel_first) {
  if (layout.channels_last()) {
    return {.spread = {image.dim(0), image.dim(1) / block, block, image.dim(2) / block, block,
                       image.dim(3)},
            .order = pixel_first ? Extents{0, 1, 3, 2, 4, 5} : Extents{0, 1, 3, 5, 2, 4}};
  }
  return {.spread = {image.dim(0), image.dim(1), image.dim(2) / block, block, image.dim(3) / block,
                     block},
          .order = pixel_first ? Extents{0, 3, 5, 1, 2, 4} : Extents{0, 1, 3, 5, 2, 4}};
}

// Between the blocks of `padded` and batches.
Folding BatchFolding(const Tensor& padded, std::span<const int64_t> blocks) {
  const auto rank = static_cast<int>(blocks.size());
  Folding folding = {.spread = {padded.dim(0)}, .order = {}};
  for (int i = 0; i < rank; ++i) {
    folding.spread.insert(folding.spread.end(), {padded.dim(1 + i) / blocks[i], blocks[i]});
    folding.order.push_back(2 + 2 * i);
  }
  folding.spread.push_back(SplitAt(padded, rank).inner);
  folding.order.push_back(0);
  for (int i = 0; i <= rank; ++i) folding.order.push_back(1 + 2 * i);
  return folding;
}

// The tensor that `batched` is a folding of.
absl::StatusOr<Tensor> AllocatePadded(const Tensor& batched, std::span<const int64_t> blocks) {
  Extents shape(batched.shape().begin(), batched.shape().end());
  for (size_t i = 0; i < blocks.size(); ++i) {
    shape[0] /= blocks[i];
    shape[1 + i] *= blocks[i];
  }
  return Tensor::Allocate(shape, batched.dtype());
}

int64_t MarginBefore(const std::vector<std::vector<int64_t>>& margins, int axis) {
  return axis >= 1 && axis <= std::ssize(margins) ? margins[axis - 1][0] : 0;
}

}  // namespace

absl::Status BatchFlatten(const Tensor& data, Results& results) { return results.Share(0, data); }

absl::Status DepthToSpace(const Tensor& data, const SubPixelAttrs& attrs, Results& results) {
  const LayoutOrder order = ChannelsAtEitherEnd(attrs.layout, 2);
  return Produce(results[0], data.dtype(), order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, data.dtype(), order));
    const bool pixel_first = attrs.mode == SubPixelAttrs::Mode::kDCR;
    PixelFolding(out, order, attrs.block_size, pixel_first).Spread(in, out);
    return absl::OkStatus();
  });
}

absl::Status SpaceToDepth(const Tensor& data, const SubPixelAttrs& attrs, Results& results) {
  const LayoutOrder order = ChannelsAtEitherEnd(attrs.layout, 2);
  return Produce(results[0], data.dtype(), order, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, data.dtype(), order));
    PixelFolding(in, order, attrs.block_size, /*pixel_first=*/true).Fold(in, out);
    return absl::OkStatus();
  });
}

absl::Status SpaceToBatchNd(const Tensor& data, const SpaceToBatchNDAttrs& attrs,
                            Results& results) {
  if (results[0].size() == 0) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor padded, AllocatePadded(results[0], attrs.block_shape));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor fill, ScalarOf(attrs.pad_value, data.dtype()));
  const auto source = [&](int axis, int64_t index) {
    return SourceOf(index - MarginBefore(attrs.paddings, axis), data.dim(axis), Outside::kConstant);
  };
  OPFORGE_RETURN_IF_ERROR(Remap(data, source, fill, padded));
  BatchFolding(padded, attrs.block_shape).Fold(padded, results[0]);
  return absl::OkStatus();
}

absl::Status BatchToSpaceNd(const Tensor& data, const BatchToSpaceNDAttrs& attrs,
                            Results& results) {
  if (results[0].size() == 0) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor padded, AllocatePadded(data, attrs.block_shape));
  BatchFolding(padded, attrs.block_shape).Spread(data, padded);
  const auto source = [&](int axis, int64_t index) {
    return index + MarginBefore(attrs.crops, axis);
  };
  return Remap(padded, source, {}, results[0]);
}

}  // namespace opforge::relay::kernels
