// Kernels that change the layout of a tensor.

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/indexed.h"
#include "ops/kernels/movement/relayout.h"
#include "ops/relay/adapter.h"
#include "relay/transform/layout.decl.h"

namespace opforge::relay::kernels {

absl::Status LayoutTransform(const Tensor& data, const LayoutTransformAttrs& attrs,
                             Results& results) {
  return Relayout(data, attrs.src_layout, results[0], attrs.dst_layout);
}

absl::Status AutoSchedulerLayoutTransform(const Tensor& data,
                                          const AutoSchedulerLayoutTransformAttrs& attrs,
                                          Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Digits from, ParseSizedDigits(attrs.src_layout));
  OPFORGE_ASSIGN_OR_RETURN(const Digits to, ParseSizedDigits(attrs.dst_layout));
  return Rearrange(data, from, results[0], to);
}

absl::Status MetaScheduleLayoutTransform(const Tensor& data,
                                         const MetaScheduleLayoutTransformAttrs& attrs,
                                         Results& results) {
  OPFORGE_RETURN_IF_ERROR(FillWithZeros(results[0]));
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<int64_t> positions,
                           attrs.index_map.MapPositions(data.shape()));
  Addressing addressing{.sizes = {data.size()}, .strides = {0}};
  addressing.indices.push_back({positions.data(), DType::kInt64, {1}, results[0].size(), 1});
  return ScatterRuns(addressing, data.data(), results[0].mutable_data(), ElementSize(data));
}

}  // namespace opforge::relay::kernels
