#include "ops/kernels/math/determinant.h"

#include <cstdint>

#include "Eigen/LU"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"

namespace opforge::kernels {

absl::Status Determinants(const Tensor& matrices, const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const int64_t n = matrices.dim(-1);
  ParallelFor(result.size(), GrainFor(n * n * n), [&](int64_t begin, int64_t end) {
    // Eigen reads the transpose, whose determinant is the same.
    Eigen::MatrixXd matrix(n, n);
    for (int64_t i = begin; i < end; ++i) {
      Convert(At(matrices, i * n * n), matrices.dtype(), matrix.data(), DType::kFloat64, n * n);
      const double determinant = matrix.determinant();
      Convert(&determinant, DType::kFloat64, MutableAt(result, i), result.dtype(), 1);
    }
  });
  return absl::OkStatus();
}

}  // namespace opforge::kernels
