// Einstein summation, as a chain of matrix products.

#ifndef OPFORGE_OPS_KERNELS_MATH_EINSUM_H_
#define OPFORGE_OPS_KERNELS_MATH_EINSUM_H_

#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// What the op `einsum` does. Its rule has accepted the operands and given the type of `result`.
absl::Status Contract(std::string_view equation, std::span<const Tensor> operands,
                      const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_EINSUM_H_
