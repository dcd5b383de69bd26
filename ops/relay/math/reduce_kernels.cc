// The kernels of the reductions.

#include <cstdint>

#include "ops/kernels/math/reduce.h"
#include "ops/relay/adapter.h"
#include "relay/math/collapse.decl.h"
#include "relay/math/extremes.decl.h"
#include "relay/math/reduce.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename Options>
AxisSet ReducedAxes(const Tensor& data, const Options& attrs) {
  if (!attrs.axis || attrs.axis->empty()) return ~AxisSet{0};
  AxisSet listed = 0;
  for (const int64_t axis : *attrs.axis) listed |= AxisBit(axis < 0 ? axis + data.rank() : axis);
  return attrs.exclude ? ~listed : listed;
}

absl::Status Collapse(const Tensor& data, const Tensor& result) {
  const int added = data.rank() - result.rank();
  AxisSet axes = 0;
  for (int axis = 0; axis < data.rank(); ++axis) {
    if (axis < added || result.dim(axis - added) == 1) axes |= AxisBit(axis);
  }
  return Reduce(Reduction::kSum, data, axes, result);
}

}  // namespace

#define OPFORGE_REDUCE_KERNEL(Name)                                                   \
  absl::Status Name(const Tensor& data, const ReduceAttrs& attrs, Results& results) { \
    return Reduce(Reduction::k##Name, data, ReducedAxes(data, attrs), results[0]);    \
  }

OPFORGE_REDUCE_KERNEL(Sum)
OPFORGE_REDUCE_KERNEL(Prod)
OPFORGE_REDUCE_KERNEL(Mean)
OPFORGE_REDUCE_KERNEL(Max)
OPFORGE_REDUCE_KERNEL(Min)

absl::Status ArgMax(const Tensor& data, const ArgReduceAttrs& attrs, Results& results) {
  return FindExtremes(Reduction::kMax, data, ReducedAxes(data, attrs), attrs.select_last_index,
                      results[0]);
}

absl::Status ArgMin(const Tensor& data, const ArgReduceAttrs& attrs, Results& results) {
  return FindExtremes(Reduction::kMin, data, ReducedAxes(data, attrs), attrs.select_last_index,
                      results[0]);
}

absl::Status Variance(const Tensor& data, const Tensor& mean, const VarianceAttrs& attrs,
                      Results& results) {
  if (results[0].size() == 0) return absl::OkStatus();
  const int64_t count = data.size() / results[0].size();
  const int64_t divisor = attrs.unbiased && count > 0 ? count - 1 : count;
  return MeasureSpread(data, mean, ReducedAxes(data, attrs), divisor, results[0]);
}

absl::Status CollapseSum(const Tensor& data, const Tensor& /*collapse_type*/, Results& results) {
  return Collapse(data, results[0]);
}

absl::Status CollapseSumTo(const Tensor& data, const Tensor& /*shape*/,
                           const InitOpAttrs& /*attrs*/, Results& results) {
  return Collapse(data, results[0]);
}

}  // namespace opforge::relay::kernels
