// Sorting, in any dtype. NaN is larger than every number.

#ifndef OPFORGE_OPS_KERNELS_MATH_SORT_H_
#define OPFORGE_OPS_KERNELS_MATH_SORT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Sorts each line of `data` along `axis`, and keeps as many of its first elements as the results
// have room for. Either result may be null. Equal elements keep their order.
absl::Status SortLines(const Tensor& data, int64_t axis, bool ascending, const Tensor* values,
                       const Tensor* positions);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_SORT_H_
