// Binary search in sorted rows.

#ifndef OPFORGE_OPS_KERNELS_MATH_SEARCH_H_
#define OPFORGE_OPS_KERNELS_MATH_SEARCH_H_

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// What the op `searchsorted` does.
absl::Status SearchRows(const Tensor& sorted, const Tensor& values, bool right,
                        const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_SEARCH_H_
