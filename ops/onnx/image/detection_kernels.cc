#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "onnx/image/detection.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/image/regions.h"
#include "ops/kernels/image/suppression.h"
#include "ops/kernels/support/convert.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

// An empty tensor counts as left out.
bool IsGiven(const Tensor* input) { return input != nullptr && input->size() > 0; }

}  // namespace

absl::Status MaxRoiPool(const Tensor& x, const Tensor& rois, const MaxRoiPoolAttrs& attrs,
                        Results& results) {
  return PoolRegions(x, {.rois = rois, .scale = attrs.spatial_scale}, results[0]);
}

absl::Status RoiAlign(const Tensor& x, const Tensor& rois, const Tensor& batch_indices,
                      const RoiAlignAttrs& attrs, Results& results) {
  using enum RoiAlignAttrs::CoordinateTransformationMode;
  return AlignRegions(
      x, {rois, &batch_indices, attrs.spatial_scale},
      {.value = attrs.mode == RoiAlignAttrs::Mode::kAvg ? BinValue::kMean : BinValue::kMaxTerm,
       .samples = attrs.sampling_ratio,
       .half_pixel = attrs.coordinate_transformation_mode == kHalfPixel},
      results[0]);
}

absl::Status NonMaxSuppression(const Tensor& boxes, const Tensor& scores,
                               const Tensor* max_output_boxes_per_class,
                               const Tensor* iou_threshold, const Tensor* score_threshold,
                               const NonMaxSuppressionAttrs& attrs, Results& results) {
  const Suppression suppression = {
      .threshold = IsGiven(iou_threshold) ? ElementAs<float>(*iou_threshold) : 0,
      .limit = IsGiven(max_output_boxes_per_class) ? ElementAs<int64_t>(*max_output_boxes_per_class)
                                                   : 0};
  if (!(suppression.threshold >= 0 && suppression.threshold <= 1)) {
    return ValueError("iou_threshold must be from 0 to 1, not ", suppression.threshold);
  }
  const auto passes = [&](float score) {
    return !IsGiven(score_threshold) || score > *score_threshold->data<float>();
  };
  OPFORGE_ASSIGN_OR_RETURN(
      const std::vector<Detection> kept,
      SuppressByClass(
          boxes, scores,
          {suppression, passes, attrs.center_point_box ? Box::FromCentre : Box::FromCorners}));
  OPFORGE_RETURN_IF_ERROR(results.Allocate(0, std::array<int64_t, 2>{std::ssize(kept), 3}));
  WriteDetections(kept, results[0].mutable_data<int64_t>());
  return absl::OkStatus();
}

}  // namespace opforge::onnx::kernels
