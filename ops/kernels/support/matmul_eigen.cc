// The matrix product of each instruction set. Each copy has its own name for the namespace Eigen,
// so that the linker cannot swap a function of one copy for that of another.

#include <Eigen/Core>
#include <cstdint>

#include "ops/kernels/support/instruction_sets.h"

namespace opforge::kernels::OPFORGE_ISA {
namespace {

template <typename T, int kOrder>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, kOrder>;

template <typename Matrix>
using Strided = Eigen::Map<Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;

// A transposed row-major matrix is a column-major one.
template <typename T, typename Use>
void WithFactor(const MatrixView<T>& view, int64_t rows, int64_t columns, Use use) {
  const Eigen::OuterStride<> stride(view.stride);
  if (view.transposed) {
    use(Strided<const Dense<T, Eigen::ColMajor>>(view.data, rows, columns, stride));
  } else {
    use(Strided<const Dense<T, Eigen::RowMajor>>(view.data, rows, columns, stride));
  }
}

}  // namespace

template <typename T>
void AddProduct(const MatrixProduct<T>& product) {
  Strided<Dense<T, Eigen::RowMajor>> c(product.c, product.m, product.n,
                                       Eigen::OuterStride<>(product.c_stride));
  WithFactor(product.a, product.m, product.k, [&](const auto& a) {
    WithFactor(product.b, product.k, product.n, [&](const auto& b) { c.noalias() += a * b; });
  });
}

template void AddProduct(const MatrixProduct<float>&);
template void AddProduct(const MatrixProduct<double>&);
template void AddProduct(const MatrixProduct<uint32_t>&);
template void AddProduct(const MatrixProduct<uint64_t>&);

}  // namespace opforge::kernels::OPFORGE_ISA
