// The matrix product behind dense layers, convolutions and einsum. It runs with the widest
// vector instructions that the CPU has.
//
//   // c = a * transpose(b), where a is stored as [m, k] and b as [n, k].
//   MatMul<float>({.m = m, .n = n, .k = k,
//                  .a = {a, k}, .b = {b, k, /*transposed=*/true},
//                  .c = c, .c_stride = n});

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_H_

#include <cstdint>

#include "ops/kernels/support/dispatch.h"

namespace opforge::kernels {

// A row-major matrix whose stored rows start `stride` elements apart.
template <typename T>
struct MatrixView {
  const T* data;
  int64_t stride;
  // Whether the factor is the transpose of what is stored.
  bool transposed = false;
};

// c[m, n] = a[m, k] * b[k, n]. The result must not overlap a factor.
template <typename T>
struct MatrixProduct {
  int64_t m;
  int64_t n;
  int64_t k;
  MatrixView<T> a;
  MatrixView<T> b;
  T* c;
  int64_t c_stride;
  // Whether to add to what `c` holds. Otherwise `c` may be uninitialised.
  bool accumulate = false;
  // Null, or a number to add to each row, unless `accumulate` is set.
  const T* biases = nullptr;
};

// Computes `product`, on several threads if it is large. T is float, double, int32_t or int64_t;
// integers wrap around. Any extent may be zero.
template <typename T>
void MatMul(const MatrixProduct<T>& product);

// The one of MatMul's four dtypes to multiply `dtype` in. Casting the result back keeps the right
// bits of an integer.
constexpr DType ProductDType(DType dtype) {
  if (KindOf(ComputeDType(dtype)) == DTypeKind::kFloat) return ComputeDType(dtype);
  return SizeOf(dtype) == 8 || dtype == DType::kBool ? DType::kInt64 : DType::kInt32;
}

// Returns `body.operator()<T>()` for a ProductDType.
template <typename Body>
decltype(auto) DispatchProduct(DType dtype, Body&& body) {
  if (dtype == DType::kInt32) return body.template operator()<int32_t>();
  if (dtype == DType::kInt64) return body.template operator()<int64_t>();
  return DispatchFloat(dtype, body);
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_H_
