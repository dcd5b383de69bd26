// Non-maximum suppression: of boxes that overlap, only the one with the best score is kept.
//
//   std::vector<int64_t> ranked = RankByScore(count, [&](int64_t i) { return scores[i]; });
//   std::vector<int64_t> kept = Suppress(ranked, box_of, {.threshold = 0.5f});

#ifndef OPFORGE_OPS_KERNELS_IMAGE_SUPPRESSION_H_
#define OPFORGE_OPS_KERNELS_IMAGE_SUPPRESSION_H_

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

struct Box {
  // From two opposite corners, in either order.
  static Box FromCorners(const float* corners);
  // From the centre and the two sides.
  static Box FromCentre(const float* values);

  float low[2];
  float high[2];
  // A box only suppresses those of its own class.
  float label = 0;
};

struct Suppression {
  // The overlap, as intersection over union, above which the worse box is dropped.
  float threshold;
  // Whether it is dropped at exactly that overlap too.
  bool inclusive = false;
  // The most boxes to keep.
  int64_t limit = std::numeric_limits<int64_t>::max();
};

// The numbers below `count` from the best score down, with ties in order. One whose score is NaN is
// left out.
std::vector<int64_t> RankByScore(int64_t count, absl::FunctionRef<float(int64_t)> score_of);

// Those of `ranked` that no better box which is kept suppresses.
std::vector<int64_t> Suppress(std::span<const int64_t> ranked,
                              absl::FunctionRef<Box(int64_t)> box_of,
                              const Suppression& suppression);

struct Detection {
  int64_t image;
  int64_t label;
  int64_t box;
  float score;
};

struct ClassSuppression {
  Suppression suppression;
  // Whether a box with this score takes part at all.
  absl::FunctionRef<bool(float)> passes;
  Box (*read_box)(const float*) = Box::FromCorners;
};

// Suppresses `boxes`, [images, boxes, 4], by each class of `scores`, [images, classes, boxes], on
// its own. The result is in the order of the images, the classes and then the scores.
absl::StatusOr<std::vector<Detection>> SuppressByClass(const Tensor& boxes, const Tensor& scores,
                                                       const ClassSuppression& options);

// Writes a row of image, label and box for each.
void WriteDetections(std::span<const Detection> detections, int64_t* rows);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_IMAGE_SUPPRESSION_H_
