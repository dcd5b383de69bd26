// Determinants, by elimination with partial pivoting in float64.

#ifndef OPFORGE_OPS_KERNELS_MATH_DETERMINANT_H_
#define OPFORGE_OPS_KERNELS_MATH_DETERMINANT_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// `matrices` holds floats, and its last two axes are of one size.
absl::Status Determinants(const Tensor& matrices, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_DETERMINANT_H_
