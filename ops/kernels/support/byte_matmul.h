// The product of two matrices of 8-bit integers, as quantized models need it. It uses the CPU's
// instructions for dot products of bytes, where there are any, and never saturates.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_BYTE_MATMUL_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_BYTE_MATMUL_H_

#include <cstdint>

#include "opforge/core/dtype.h"

namespace opforge::kernels {

constexpr bool IsByteInteger(DType dtype) {
  return dtype == DType::kInt8 || dtype == DType::kUInt8;
}

// A factor, seen as lines of k elements: the rows of the left one, or the columns of the right.
struct ByteFactor {
  const uint8_t* data;
  DType dtype;
  // From one line to the next, and along a line. One of the two is 1.
  int64_t line_step;
  int64_t depth_step;
  // zeros[line * zero_step] is subtracted from each element of a line. Null stands for 0.
  const int32_t* zeros = nullptr;
  int64_t zero_step = 0;
};

// Writes the dense matrix c[m, n] = a[m, k] * b[k, n], on several threads if it is large. Sums wrap
// around. No extent is zero.
void MultiplyBytes(int64_t m, int64_t n, int64_t k, const ByteFactor& a, const ByteFactor& b,
                   int32_t* c);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_BYTE_MATMUL_H_
