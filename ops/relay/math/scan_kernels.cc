// The kernels of cumsum and cumprod.

#include "ops/kernels/math/scan.h"
#include "ops/relay/adapter.h"
#include "relay/math/scan.decl.h"

namespace opforge::relay::kernels {

absl::Status CumSum(const Tensor& data, const ScanopAttrs& attrs, Results& results) {
  return Scan(Reduction::kSum, data, attrs.axis, attrs.exclusive, results[0]);
}

absl::Status CumProd(const Tensor& data, const ScanopAttrs& attrs, Results& results) {
  return Scan(Reduction::kProd, data, attrs.axis, attrs.exclusive, results[0]);
}

}  // namespace opforge::relay::kernels
