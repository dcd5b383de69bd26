// The two ways of indexing that a gather and its scatter have in common.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_ADDRESSING_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_ADDRESSING_H_

#include <cstddef>

#include "opforge/core/tensor.h"
#include "ops/kernels/movement/indexed.h"

namespace opforge::kernels {

// Each element of `indices` stands for the element of `data` at its own position, but moved to
// that index along `axis`.
Addressing AlongAxis(const Tensor& data, const Tensor& indices, size_t axis);

// The first axis of `indices` runs along tuples, which address the axes of `data` that follow the
// first `batch_dims`.
Addressing ByTuples(const Tensor& data, const Tensor& indices, size_t batch_dims);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_ADDRESSING_H_
