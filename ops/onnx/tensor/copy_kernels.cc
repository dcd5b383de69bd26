// The kernels that view, reorder, join, cut or pad tensors.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/numeric/int128.h"
#include "onnx/tensor/join.decl.h"
#include "onnx/tensor/rearrange.decl.h"
#include "onnx/tensor/reshape.decl.h"
#include "onnx/tensor/slice.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/remap.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

Extents IntegersOrNone(const Tensor* tensor) {
  return tensor != nullptr ? IntegersOf(*tensor) : Extents();
}

absl::Status PermuteAs(const Extents& shape, const Extents& order, const Tensor& input,
                       const Tensor& result) {
  if (result.size() > 0)
    Permute(shape, order, input.data(), result.mutable_data(), ElementSize(input));
  return absl::OkStatus();
}

template <typename Mode>
Outside OutsideOf(Mode mode) {
  if (mode == Mode::kConstant) return Outside::kConstant;
  if (mode == Mode::kEdge) return Outside::kEdge;
  return mode == Mode::kReflect ? Outside::kReflect : Outside::kWrap;
}

}  // namespace

absl::Status Identity(const Datum& input, Results& results) { return results.Set(0, input); }

absl::Status Reshape(const Tensor& data, const Tensor& /*shape*/, const ReshapeAttrs& /*attrs*/,
                     Results& results) {
  return results.Share(0, data);
}

absl::Status Flatten(const Tensor& input, const FlattenAttrs& /*attrs*/, Results& results) {
  return results.Share(0, input);
}

absl::Status Squeeze(const Tensor& data, const Tensor* /*axes*/, Results& results) {
  return results.Share(0, data);
}

absl::Status Unsqueeze(const Tensor& data, const Tensor& /*axes*/, Results& results) {
  return results.Share(0, data);
}

absl::Status ShapeOf(const Tensor& data, const ShapeAttrs& attrs, Results& results) {
  const int64_t rank = data.rank();
  const int64_t start =
      std::clamp<int64_t>(attrs.start < 0 ? attrs.start + rank : attrs.start, 0, rank);
  std::copy_n(data.shape().begin() + start, results[0].size(), results[0].mutable_data<int64_t>());
  return absl::OkStatus();
}

absl::Status Size(const Tensor& data, Results& results) {
  *results[0].mutable_data<int64_t>() = data.size();
  return absl::OkStatus();
}

absl::Status Transpose(const Tensor& data, const TransposeAttrs& attrs, Results& results) {
  return PermuteAxes(data, attrs.perm ? *attrs.perm : std::span<const int64_t>(), results[0]);
}

absl::Status Expand(const Tensor& input, const Tensor& /*shape*/, Results& results) {
  return input.size() == results[0].size() ? results.Share(0, input) : LayCopies(input, results[0]);
}

absl::Status Tile(const Tensor& input, const Tensor& repeats, Results& results) {
  return Expand(input, repeats, results);
}

absl::Status DepthToSpace(const Tensor& input, const DepthToSpaceAttrs& attrs, Results& results) {
  const int64_t block = attrs.blocksize;
  const int64_t channels = results[0].dim(1);
  if (attrs.mode == DepthToSpaceAttrs::Mode::kDCR) {
    return PermuteAs({input.dim(0), block, block, channels, input.dim(2), input.dim(3)},
                     {0, 3, 4, 1, 5, 2}, input, results[0]);
  }
  return PermuteAs({input.dim(0), channels, block, block, input.dim(2), input.dim(3)},
                   {0, 1, 4, 2, 5, 3}, input, results[0]);
}

absl::Status SpaceToDepth(const Tensor& input, const SpaceToDepthAttrs& attrs, Results& results) {
  const Tensor& result = results[0];
  const bool block_first = attrs.mode == SpaceToDepthAttrs::Mode::kDCR;
  return PermuteAs(
      {input.dim(0), input.dim(1), result.dim(2), attrs.blocksize, result.dim(3), attrs.blocksize},
      block_first ? Extents{0, 3, 5, 1, 2, 4} : Extents{0, 1, 3, 5, 2, 4}, input, result);
}

absl::Status Concat(std::span<const Tensor> inputs, const ConcatAttrs& attrs, Results& results) {
  return JoinParts(inputs, attrs.axis, results[0]);
}

absl::Status Split(const Tensor& input, const Tensor* /*split*/, const SplitAttrs& attrs,
                   Results& results) {
  return CutParts(input, attrs.axis, results.size(),
                  [&](size_t i) -> const Tensor& { return results[i]; });
}

absl::Status Slice(const Tensor& data, const Tensor& starts, const Tensor& /*ends*/,
                   const Tensor* axes, const Tensor* steps, Results& results) {
  return CopySlice(data, IntegersOf(starts), IntegersOrNone(steps), IntegersOrNone(axes),
                   results[0]);
}

absl::Status Pad(const Tensor& data, const Tensor& pads, const Tensor* constant_value,
                 const Tensor* axes, const PadAttrs& attrs, Results& results) {
  const Extents amounts = IntegersOf(pads);
  const Extents listed = IntegersOrNone(axes);
  Extents before(data.rank(), 0);
  Extents after(data.rank(), 0);
  const size_t count = amounts.size() / 2;
  for (size_t i = 0; i < count; ++i) {
    const size_t axis = listed.empty() ? i : AxisIndex(listed[i], data.rank());
    before[axis] = amounts[i];
    after[axis] = amounts[count + i];
  }
  OPFORGE_ASSIGN_OR_RETURN(const Tensor zero, Tensor::Allocate({1}, data.dtype()));
  OPFORGE_RETURN_IF_ERROR(FillWithZeros(zero));
  const auto source = [&](int axis, int64_t index) {
    const absl::int128 position = absl::int128{index} - before[axis];
    const Outside outside = OutsideOf(attrs.mode);
    if (outside == Outside::kConstant) return SourceOf(position, data.dim(axis), outside);
    // What a negative amount removes is not there to be repeated.
    const int64_t cut = std::max<int64_t>(-before[axis], 0);
    const int64_t kept = data.dim(axis) - cut + std::min<int64_t>(after[axis], 0);
    return kept > 0 ? cut + SourceOf(position - cut, kept, outside) : kFill;
  };
  return Remap(data, source, constant_value != nullptr ? *constant_value : zero, results[0]);
}

}  // namespace opforge::onnx::kernels
