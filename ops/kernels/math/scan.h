// Running sums and products.

#ifndef OPFORGE_OPS_KERNELS_MATH_SCAN_H_
#define OPFORGE_OPS_KERNELS_MATH_SCAN_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/reduction.h"

namespace opforge::kernels {

// `reduction` is kSum or kProd. With no axis, the whole tensor is one line. `data` is cast to the
// dtype of `result` first.
absl::Status Scan(Reduction reduction, const Tensor& data, std::optional<int64_t> axis,
                  bool exclusive, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_SCAN_H_
