// The kernels of clip and where.

#include <cmath>
#include <limits>

#include "ops/kernels/math/elementwise.h"
#include "ops/relay/adapter.h"
#include "relay/math/selection.decl.h"

namespace opforge::relay::kernels {

absl::Status Clip(const Tensor& data, const ClipAttrs& attrs, Results& results) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double low = std::isnan(attrs.a_min) ? -kInfinity : attrs.a_min;
  const double high = std::isnan(attrs.a_max) ? kInfinity : attrs.a_max;
  const DType dtype = ComputeDType(data.dtype());
  return MapClip(data, Element(&low, DType::kFloat64, dtype),
                 Element(&high, DType::kFloat64, dtype), results[0]);
}

absl::Status Where(const Tensor& condition, const Tensor& x, const Tensor& y, Results& results) {
  return MapWhere(condition, x, y, results[0]);
}

}  // namespace opforge::relay::kernels
