#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/image/regions.h"
#include "ops/relay/adapter.h"
#include "relay/vision/roi.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename Attrs>
Regions RegionsOf(const Tensor& rois, const Attrs& attrs) {
  return {.rois = rois,
          .scale = attrs.spatial_scale,
          .layout = attrs.layout == Attrs::Layout::kNCHW ? "NCHW" : "NHWC"};
}

}  // namespace

absl::Status RoiAlign(const Tensor& data, const Tensor& rois, const ROIAlignAttrs& attrs,
                      Results& results) {
  const BinValue value = attrs.mode == ROIAlignAttrs::Mode::kAvg ? BinValue::kMean : BinValue::kMax;
  return AlignRegions(data, RegionsOf(rois, attrs), {value, attrs.sample_ratio}, results[0]);
}

absl::Status RoiPool(const Tensor& data, const Tensor& rois, const ROIPoolAttrs& attrs,
                     Results& results) {
  return PoolRegions(data, RegionsOf(rois, attrs), results[0]);
}

}  // namespace opforge::relay::kernels
