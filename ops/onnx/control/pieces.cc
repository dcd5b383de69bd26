#include "ops/onnx/control/pieces.h"

#include <utility>

#include "opforge/core/errors.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/support/extents.h"

namespace opforge::onnx {
namespace {

using opforge::kernels::AxisIndex;
using opforge::kernels::Extents;

Extents ShapeOf(const Tensor& tensor) { return {tensor.shape().begin(), tensor.shape().end()}; }

// Moving strings moves only their views.
absl::StatusOr<Tensor> Independent(const Tensor& tensor) {
  return tensor.dtype() == DType::kString ? tensor.Copy() : tensor;
}

}  // namespace

absl::StatusOr<std::vector<Datum>> Pieces(const Tensor& whole, int64_t axis,
                                          std::span<const int64_t> sizes, bool keep_axis) {
  const size_t at = AxisIndex(axis, whole.rank());
  Extents shape = ShapeOf(whole);
  if (!keep_axis) shape.erase(shape.begin() + at);
  std::vector<Datum> pieces;
  for (const int64_t size : sizes) {
    if (keep_axis) shape[at] = size;
    OPFORGE_ASSIGN_OR_RETURN(pieces.emplace_back(), Tensor::Allocate(shape, whole.dtype()));
  }
  const auto piece_at = [&](size_t i) -> const Tensor& { return pieces[i].tensor(); };
  OPFORGE_RETURN_IF_ERROR(opforge::kernels::CutParts(whole, axis, pieces.size(), piece_at));
  for (Datum& piece : pieces) {
    OPFORGE_ASSIGN_OR_RETURN(piece, Independent(piece.tensor()));
  }
  return pieces;
}

absl::StatusOr<std::vector<Datum>> Slices(const Tensor& whole, int64_t axis) {
  return Pieces(whole, axis, std::vector<int64_t>(whole.dim(static_cast<int>(axis)), 1), false);
}

absl::StatusOr<Tensor> Joined(std::span<const Datum> pieces, int64_t axis, bool new_axis) {
  const Tensor& first = pieces[0].tensor();
  const int rank = first.rank() + (new_axis ? 1 : 0);
  if (axis < -rank || axis >= rank) return ValueError("rank ", rank, " has no axis ", axis);
  const size_t at = AxisIndex(axis, rank);
  Extents whole;
  int64_t total = 0;
  std::vector<Tensor> parts;
  for (const Datum& piece : pieces) {
    Extents shape = ShapeOf(piece.tensor());
    const bool has_rank = piece.tensor().rank() == first.rank();
    if (has_rank) {
      if (new_axis) shape.insert(shape.begin() + at, 1);
      parts.push_back(piece.tensor());
      total += std::exchange(shape[at], 0);
      if (whole.empty()) whole = shape;
    }
    if (!has_rank || shape != whole) {
      return ValueError("cannot join ", ToString(first.type().get()), " and ",
                        ToString(piece.type()));
    }
  }
  whole[at] = total;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor result, Tensor::Allocate(whole, first.dtype()));
  OPFORGE_RETURN_IF_ERROR(opforge::kernels::JoinParts(parts, axis, result));
  return Independent(result);
}

}  // namespace opforge::onnx
