// The ways of indexing that gathers and scatters have in common.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_ADDRESSING_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_ADDRESSING_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/indexed.h"

namespace opforge::kernels {

// Each element of `indices` stands for the element of `data` at its own position, but moved to
// that index along `axis`.
Addressing AlongAxis(const Tensor& data, const Tensor& indices, size_t axis);

enum class TupleAxis : uint8_t { kFirst, kLast };

// One axis of `indices` runs along tuples, which address the axes of `data` that follow the first
// `batch_dims`.
Addressing ByTuples(const Tensor& data, const Tensor& indices, size_t batch_dims,
                    TupleAxis tuple_axis = TupleAxis::kFirst);

// Fills `result` with the addressed runs of `data`.
absl::Status ReadAt(const Addressing& addressing, const Tensor& data, const Tensor& result);

// For each index, takes that slice along the middle axis of `parts`, which is a view of `data`.
// Both `data` and `indices` consist of `batch` items that belong together.
absl::Status TakeSlices(const Tensor& data, const AxisSplit& parts, int64_t batch,
                        const Tensor& indices, OutOfRange out_of_range, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_ADDRESSING_H_
