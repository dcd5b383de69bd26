// Products of dense matrices, in any dtype of numbers.

#ifndef OPFORGE_OPS_KERNELS_NN_PRODUCTS_H_
#define OPFORGE_OPS_KERNELS_NN_PRODUCTS_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Multiplies the matrices in the last two axes of `a` and `b`, as NumPy's matmul does: the axes
// before them are broadcast, a vector `a` is one row, and a vector `b` is one column.
absl::Status MultiplyMatrices(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b,
                              const Tensor& result);

// The same for 8-bit integers, from which zero points are subtracted first. Each of those is null,
// broadcasts to its factor without varying along the summed axis, or is a vector with an element
// for each row of `a`, or column of `b`.
absl::Status MultiplyQuantized(const Tensor& a, const Tensor* a_zeros, const Tensor& b,
                               const Tensor* b_zeros, const Tensor& result);

// result[i, j] = rows[i] * matrices[choices[i, j]] + biases[choices[i, j]], for floats. `biases`
// may be null. A choice that names no matrix is an error.
absl::Status MultiplyByChosen(const Tensor& rows, const Tensor& matrices, bool transposed,
                              const Tensor& choices, const Tensor* biases, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_PRODUCTS_H_
