// Matrices in the compressed sparse row format, whose entries are elements or dense blocks.
// Their structure comes from the user's data, so each function checks it before it reads by it.

#ifndef OPFORGE_OPS_KERNELS_NN_SPARSE_MATRIX_H_
#define OPFORGE_OPS_KERNELS_NN_SPARSE_MATRIX_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

struct SparseMatrix {
  // [entries], [entries, block rows] or [entries, block rows, block columns].
  const Tensor& values;
  const Tensor& indices;
  const Tensor& indptr;
};

// dense @ sparse.T, or its transpose if `sparse_first`.
absl::Status MultiplySparse(const Tensor& dense, const SparseMatrix& sparse, bool sparse_first,
                            const Tensor& result);

// dense + sparse. `dense` may be the result itself.
absl::Status AddSparse(const Tensor& dense, const SparseMatrix& sparse, const Tensor& result);

// The matrix is square and its entries are elements. The result has the same three types.
absl::Status TransposeSparse(const SparseMatrix& sparse, const SparseMatrix& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_SPARSE_MATRIX_H_
