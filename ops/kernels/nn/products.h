// Products of dense matrices, in any dtype of numbers.

#ifndef OPFORGE_OPS_KERNELS_NN_PRODUCTS_H_
#define OPFORGE_OPS_KERNELS_NN_PRODUCTS_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Multiplies the matrices in the last two axes of `a` and `b`. The axes before them form one batch,
// and a factor that has only one matrix is used for all of it. `a` may also be one row.
absl::Status MultiplyMatrices(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b,
                              const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_PRODUCTS_H_
