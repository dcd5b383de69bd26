// The copies of matmul_eigen.cc. Each adds a * b to c on the calling thread. Integers are
// unsigned, so that overflow is defined.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_EIGEN_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_EIGEN_H_

#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {

namespace baseline {
template <typename T>
void AddProduct(const MatrixProduct<T>& product);
}  // namespace baseline

namespace avx2 {
template <typename T>
void AddProduct(const MatrixProduct<T>& product);
}  // namespace avx2

namespace avx512 {
template <typename T>
void AddProduct(const MatrixProduct<T>& product);
}  // namespace avx512

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_EIGEN_H_
