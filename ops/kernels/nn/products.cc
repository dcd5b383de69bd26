#include "ops/kernels/nn/products.h"

#include <cstdint>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {
namespace {

template <typename T>
void MultiplyAs(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b,
                const Tensor& result) {
  const int64_t n = result.dim(-1);
  const int64_t k = a.dim(transpose_a ? -2 : -1);
  const bool one_b = b.size() == k * n;
  // Matrices that share their right factor are one tall matrix.
  const int64_t m = one_b && !transpose_a ? result.size() / n : result.dim(-2);
  const bool one_a = a.size() == m * k;
  // The unit of work is about as many multiply-adds as one vector instruction does.
  const int64_t grain = GrainFor(m * n / 16 + m * k);
  ParallelFor(result.size() / (m * n), grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      MatMul<T>({.m = m,
                 .n = n,
                 .k = k,
                 .a = {a.data<T>() + (one_a ? 0 : i * m * k), a.dim(-1), transpose_a},
                 .b = {b.data<T>() + (one_b ? 0 : i * k * n), b.dim(-1), transpose_b},
                 .c = result.mutable_data<T>() + i * m * n,
                 .c_stride = n});
    }
  });
}

}  // namespace

absl::Status MultiplyMatrices(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b,
                              const Tensor& result) {
  if (a.size() == 0) return FillWithZeros(result);
  const DType dtype = ProductDType(result.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor left, Stage(a, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor right, Stage(b, dtype));
    DispatchProduct(
        dtype, [&]<typename T>() { MultiplyAs<T>(left, transpose_a, right, transpose_b, out); });
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
