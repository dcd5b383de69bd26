// Arithmetic on positions in a tensor. Results are allocated by the caller unless they are
// returned.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_POSITIONS_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_POSITIONS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// One row of int32 coordinates for each element that is not zero, in row-major order.
absl::StatusOr<Tensor> NonzeroCoordinates(const Tensor& data);

// Writes one row of coordinates for each axis of `shape`, in the dtype of `positions`.
absl::Status Unravel(const Tensor& positions, std::span<const int64_t> shape, const Tensor& result);

// Writes the permutation that undoes `permutation`.
absl::Status Invert(const Tensor& permutation, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_POSITIONS_H_
