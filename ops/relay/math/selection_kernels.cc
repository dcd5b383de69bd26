// The kernels of clip and where.

#include <cmath>
#include <cstdint>
#include <limits>

#include "ops/kernels/math/unary_loops.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/relay/adapter.h"
#include "relay/math/selection.decl.h"

namespace opforge::relay::kernels {

absl::Status Clip(const Tensor& data, const ClipAttrs& attrs, Results& results) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double limits[] = {std::isnan(attrs.a_min) ? -kInfinity : attrs.a_min,
                           std::isnan(attrs.a_max) ? kInfinity : attrs.a_max};
  const DType dtype = ComputeDType(data.dtype());
  alignas(double) char bounds[sizeof(limits)];
  Convert(limits, DType::kFloat64, bounds, dtype, 2);
  MapLoop loop = UnaryLoop(UnaryOp::kClip, dtype);
  loop.context = bounds;
  Map({{data, dtype}}, loop, results[0]);
  return absl::OkStatus();
}

absl::Status Where(const Tensor& condition, const Tensor& x, const Tensor& y, Results& results) {
  const DType dtype = x.dtype();
  Map({{condition, DType::kBool}, {x, dtype}, {y, dtype}}, UnaryLoop(UnaryOp::kWhere, dtype),
      results[0]);
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
