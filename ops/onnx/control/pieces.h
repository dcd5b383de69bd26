// Tensors cut into pieces along an axis, and put together from them, for sequences and loops.

#ifndef OPFORGE_OPS_ONNX_CONTROL_PIECES_H_
#define OPFORGE_OPS_ONNX_CONTROL_PIECES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/eval/datum.h"

namespace opforge::onnx {

// Pieces of these sizes, which make up the axis. Without `keep_axis`, each has size 1 and lacks it.
absl::StatusOr<std::vector<Datum>> Pieces(const Tensor& whole, int64_t axis,
                                          std::span<const int64_t> sizes, bool keep_axis);

// Each slice along the axis.
absl::StatusOr<std::vector<Datum>> Slices(const Tensor& whole, int64_t axis);

// The tensors joined along an axis, which with `new_axis` they lack. There must be at least one.
absl::StatusOr<Tensor> Joined(std::span<const Datum> pieces, int64_t axis, bool new_axis);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_CONTROL_PIECES_H_
