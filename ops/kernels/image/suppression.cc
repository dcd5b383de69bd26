#include "ops/kernels/image/suppression.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "hwy/contrib/sort/vqsort.h"
#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"

namespace opforge::kernels {
namespace {

float Area(const Box& box) { return (box.high[0] - box.low[0]) * (box.high[1] - box.low[1]); }

float Overlap(const Box& a, const Box& b) {
  float shared = 1;
  for (int i = 0; i < 2; ++i) {
    shared *= std::max(std::min(a.high[i], b.high[i]) - std::max(a.low[i], b.low[i]), 0.0F);
  }
  return shared > 0 ? shared / (Area(a) + Area(b) - shared) : 0;
}

}  // namespace

Box Box::FromCorners(const float* corners) {
  return {.low = {std::min(corners[0], corners[2]), std::min(corners[1], corners[3])},
          .high = {std::max(corners[0], corners[2]), std::max(corners[1], corners[3])}};
}

Box Box::FromCentre(const float* values) {
  return {.low = {values[0] - values[2] / 2, values[1] - values[3] / 2},
          .high = {values[0] + values[2] / 2, values[1] + values[3] / 2}};
}

std::vector<int64_t> RankByScore(int64_t count, absl::FunctionRef<float(int64_t)> score_of) {
  std::vector<hwy::uint128_t> entries;
  for (int64_t i = 0; i < count; ++i) {
    const float score = score_of(i);
    if (std::isnan(score)) continue;
    // The bits of a float rise as it falls if it is negative, and else once they are inverted.
    const auto bits = std::bit_cast<uint32_t>(score == 0 ? 0.0F : score);
    entries.push_back(
        {.lo = static_cast<uint64_t>(i), .hi = score < 0 ? bits : bits ^ 0x7FFF'FFFFU});
  }
  hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
  std::vector<int64_t> ranked(entries.size());
  std::ranges::transform(entries, ranked.begin(), &hwy::uint128_t::lo);
  return ranked;
}

std::vector<int64_t> Suppress(std::span<const int64_t> ranked,
                              absl::FunctionRef<Box(int64_t)> box_of,
                              const Suppression& suppression) {
  std::vector<int64_t> kept;
  std::vector<Box> boxes;
  for (const int64_t index : ranked) {
    if (std::ssize(kept) >= suppression.limit) break;
    ThrowIfCancelled();
    const Box box = box_of(index);
    const auto suppresses = [&](const Box& better) {
      if (better.label != box.label) return false;
      const float overlap = Overlap(better, box);
      return suppression.inclusive ? overlap >= suppression.threshold
                                   : overlap > suppression.threshold;
    };
    if (std::ranges::any_of(boxes, suppresses)) continue;
    kept.push_back(index);
    boxes.push_back(box);
  }
  return kept;
}

absl::StatusOr<std::vector<Detection>> SuppressByClass(const Tensor& boxes, const Tensor& scores,
                                                       const ClassSuppression& options) {
  if (scores.size() == 0) return std::vector<Detection>();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor corners, Stage(boxes, DType::kFloat32));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor merits, Stage(scores, DType::kFloat32));
  const int64_t classes = scores.dim(1);
  const int64_t count = scores.dim(2);
  std::vector<std::vector<int64_t>> kept(scores.dim(0) * classes);
  ParallelFor(std::ssize(kept), GrainFor(16 * count), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const float* own_scores = merits.data<float>() + row * count;
      const float* own_boxes = corners.data<float>() + row / classes * count * 4;
      const std::vector<int64_t> ranked = RankByScore(
          count, [&](int64_t i) { return options.passes(own_scores[i]) ? own_scores[i] : NAN; });
      kept[row] = Suppress(
          ranked, [&](int64_t i) { return options.read_box(own_boxes + 4 * i); },
          options.suppression);
    }
  });
  std::vector<Detection> detections;
  for (int64_t row = 0; row < std::ssize(kept); ++row) {
    for (const int64_t box : kept[row]) {
      detections.push_back(
          {row / classes, row % classes, box, merits.data<float>()[row * count + box]});
    }
  }
  return detections;
}

void WriteDetections(std::span<const Detection> detections, int64_t* rows) {
  for (const Detection& detection : detections) {
    for (const int64_t index : {detection.image, detection.label, detection.box}) *rows++ = index;
  }
}

}  // namespace opforge::kernels
