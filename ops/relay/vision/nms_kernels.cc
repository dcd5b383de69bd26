#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/image/suppression.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/vision/nms.decl.h"

namespace opforge::relay::kernels {
namespace {

constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

void FillWithMinusOne(const Tensor& result) {
  constexpr int32_t kMinusOne = -1;
  FillWith(Element(&kMinusOne, DType::kInt32, result.dtype()), result);
}

// Both count the rows of [batch, boxes, values] as one list.
void CopyBox(const Tensor& data, int64_t from, const Tensor& result, int64_t to) {
  const int64_t values = data.dim(2);
  std::memcpy(MutableAt(result, to * values), At(data, from * values), values * ElementSize(data));
}

// For each place in the result, which of the first `valid` boxes of an image it holds, or -1.
std::vector<int64_t> ArrangeBoxes(const float* rows, int64_t values, int64_t valid,
                                  const Suppression& suppression,
                                  const NonMaximumSuppressionAttrs& attrs) {
  std::vector<int64_t> places(valid);
  std::iota(places.begin(), places.end(), 0);
  if (!(suppression.threshold > 0)) return places;
  const auto score_of = [&](int64_t i) { return rows[i * values + attrs.score_index]; };
  const auto box_of = [&](int64_t i) {
    Box box = Box::FromCorners(rows + i * values + attrs.coord_start);
    if (attrs.id_index < 0) return box;
    // A box of a negative class suppresses none. No label equals a NaN.
    const float label = rows[i * values + attrs.id_index];
    box.label = label < 0 ? NAN : attrs.force_suppress ? 0 : label;
    return box;
  };
  places = RankByScore(valid, score_of);
  if (attrs.top_k > 0 && attrs.top_k < std::ssize(places)) places.resize(attrs.top_k);
  // A box without a positive score is not compared, and stays unless the limit has been reached.
  const auto unscored =
      std::ranges::partition_point(places, [&](int64_t i) { return score_of(i) > 0; });
  const std::vector<int64_t> kept = Suppress({places.begin(), unscored}, box_of, suppression);
  auto next = kept.begin();
  for (auto place = places.begin(); place != places.end(); ++place) {
    if (next != kept.end() && *next == *place) {
      ++next;
    } else if (place < unscored || std::ssize(kept) == suppression.limit) {
      *place = -1;
    }
  }
  return places;
}

}  // namespace

absl::Status GetValidCounts(const Tensor& data, const Tensor& score_threshold,
                            const GetValidCountsAttrs& attrs, Results& results) {
  FillWithMinusOne(results[1]);
  FillWithMinusOne(results[2]);
  // The threshold is compared in the dtype of the scores.
  OPFORGE_ASSIGN_OR_RETURN(const Tensor rounded, Stage(score_threshold, data.dtype()));
  const auto threshold = ElementAs<double>(rounded);
  const int64_t boxes = data.dim(1);
  for (int64_t image = 0; image < data.dim(0); ++image) {
    int32_t count = 0;
    for (int64_t box = 0; box < boxes; ++box) {
      const int64_t row = (image * boxes + box) * data.dim(2);
      if (!(ElementAs<double>(data, row + attrs.score_index) > threshold)) continue;
      if (attrs.id_index >= 0 && !(ElementAs<double>(data, row + attrs.id_index) >= 0)) continue;
      CopyBox(data, image * boxes + box, results[1], image * boxes + count);
      results[2].mutable_data<int32_t>()[image * boxes + count++] = static_cast<int32_t>(box);
    }
    results[0].mutable_data<int32_t>()[image] = count;
  }
  return absl::OkStatus();
}

absl::Status NonMaxSuppression(const Tensor& data, const Tensor& valid_count, const Tensor& indices,
                               const Tensor& max_output_size, const Tensor& iou_threshold,
                               const NonMaximumSuppressionAttrs& attrs, Results& results) {
  const int64_t boxes = data.dim(1);
  const int64_t values = data.dim(2);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor rows, Stage(data, DType::kFloat32));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor valid,
                           ReadIndicesBelow("valid_count", valid_count, boxes + 1));
  const auto limit = ElementAs<int64_t>(max_output_size);
  const Suppression suppression = {ElementAs<float>(iou_threshold), /*inclusive=*/true,
                                   limit < 0 ? kNoLimit : limit};
  FillWithMinusOne(results[0]);
  for (int64_t image = 0; image < data.dim(0); ++image) {
    const int64_t first = image * boxes;
    std::vector<int64_t> places = ArrangeBoxes(rows.data<float>() + first * values, values,
                                               valid.data<int64_t>()[image], suppression, attrs);
    if (attrs.return_indices || attrs.invalid_to_bottom) std::erase(places, -1);
    for (int64_t place = 0; place < std::ssize(places); ++place) {
      if (attrs.return_indices) {
        results[0].mutable_data<int32_t>()[first + place] =
            indices.data<int32_t>()[first + places[place]];
      } else if (places[place] >= 0) {
        CopyBox(data, first + places[place], results[0], first + place);
      }
    }
    if (attrs.return_indices)
      results[1].mutable_data<int32_t>()[image] = static_cast<int32_t>(places.size());
  }
  return absl::OkStatus();
}

absl::Status AllClassNonMaxSuppression(const Tensor& boxes, const Tensor& scores,
                                       const Tensor& max_output_boxes_per_class,
                                       const Tensor& iou_threshold, const Tensor& score_threshold,
                                       const AllClassNonMaximumSuppressionAttrs& attrs,
                                       Results& results) {
  const auto limit = ElementAs<int64_t>(max_output_boxes_per_class);
  const auto overlap = ElementAs<float>(iou_threshold);
  const Suppression suppression = {overlap, /*inclusive=*/overlap > 0,
                                   limit <= 0 ? kNoLimit : limit};
  const auto passes = [least = ElementAs<float>(score_threshold)](float score) {
    return score > least;
  };
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Detection> kept,
                           SuppressByClass(boxes, scores, {suppression, passes}));
  for (size_t i = 0; i < results.size(); ++i) OPFORGE_RETURN_IF_ERROR(FillWithZeros(results[i]));
  if (attrs.output_format == AllClassNonMaximumSuppressionAttrs::OutputFormat::kOnnx) {
    WriteDetections(kept, results[0].mutable_data<int64_t>());
    *results[1].mutable_data<int64_t>() = std::ssize(kept);
    return absl::OkStatus();
  }
  for (const Detection& detection : kept) {
    const int64_t row =
        detection.image * results[1].dim(1) + results[2].mutable_data<int64_t>()[detection.image]++;
    results[0].mutable_data<int64_t>()[2 * row] = detection.label;
    results[0].mutable_data<int64_t>()[2 * row + 1] = detection.box;
    results[1].mutable_data<float>()[row] = detection.score;
  }
  return absl::OkStatus();
}

absl::Status RegularNonMaxSuppression(const Tensor& boxes, const Tensor& scores,
                                      const RegularNonMaximumSuppressionAttrs& attrs,
                                      Results& results) {
  // The scores of the classes that are not the background, with the boxes last.
  OPFORGE_ASSIGN_OR_RETURN(
      const Tensor by_class,
      Tensor::Allocate({scores.dim(0), attrs.num_classes, scores.dim(1)}, scores.dtype()));
  if (by_class.size() > 0) {
    CopyToDense(by_class.shape(), At(scores, scores.dim(2) - attrs.num_classes),
                Extents{scores.dim(1) * scores.dim(2), 1, scores.dim(2)}, by_class.mutable_data(),
                ElementSize(scores));
  }
  const Suppression suppression = {.threshold = static_cast<float>(attrs.iou_threshold),
                                   .limit = attrs.max_detections_per_class};
  const auto passes = [&](float score) {
    return score >= static_cast<float>(attrs.score_threshold);
  };
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Detection> kept,
                           SuppressByClass(boxes, by_class, {suppression, passes}));
  std::ranges::stable_sort(kept, std::greater<>(), &Detection::score);
  for (size_t i = 0; i < results.size(); ++i) OPFORGE_RETURN_IF_ERROR(FillWithZeros(results[i]));
  for (const Detection& detection : kept) {
    int32_t& count = results[3].mutable_data<int32_t>()[detection.image];
    if (count == attrs.max_detections) continue;
    const int64_t row = detection.image * attrs.max_detections + count++;
    Convert(At(boxes, (detection.image * boxes.dim(1) + detection.box) * 4), boxes.dtype(),
            MutableAt(results[0], 4 * row), DType::kFloat32, 4);
    results[1].mutable_data<float>()[row] = static_cast<float>(detection.label);
    results[2].mutable_data<float>()[row] = detection.score;
  }
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
