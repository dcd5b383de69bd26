// The type rule of an einsum.

#ifndef OPFORGE_OPS_KERNELS_MATH_EINSUM_TYPE_H_
#define OPFORGE_OPS_KERNELS_MATH_EINSUM_TYPE_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/type.h"

namespace opforge::kernels {

// The type of the result, or why the equation does not fit the operands.
absl::StatusOr<Type> ContractedType(std::string_view text, std::span<const TensorType* const> data);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_EINSUM_TYPE_H_
