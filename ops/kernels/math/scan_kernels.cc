// The kernels of cumsum and cumprod.

#include "opforge/eval/kernel.h"
#include "ops/kernels/math/scan.h"
#include "relay/math/scan.decl.h"

namespace opforge::relay::kernels {

using ::opforge::kernels::Reduction;
using ::opforge::kernels::Scan;

absl::Status CumSum(const Tensor& data, const ScanopAttrs& attrs, Results& results) {
  return Scan(Reduction::kSum, data, attrs.axis, attrs.exclusive, results[0]);
}

absl::Status CumProd(const Tensor& data, const ScanopAttrs& attrs, Results& results) {
  return Scan(Reduction::kProd, data, attrs.axis, attrs.exclusive, results[0]);
}

}  // namespace opforge::relay::kernels
