// Scaling regions of a batch of feature maps to one size. All tensors hold floats.
//
// A row of `rois` is left, top, right and bottom. If there are no `images`, which say where each
// region lies, the row starts with that number.

#ifndef OPFORGE_OPS_KERNELS_IMAGE_REGIONS_H_
#define OPFORGE_OPS_KERNELS_IMAGE_REGIONS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

struct Regions {
  const Tensor& rois;
  const Tensor* images = nullptr;
  // From the coordinates of `rois` to those of the data.
  double scale = 1;
  std::string_view layout = "NCHW";
};

// How the samples of a bin are combined.
enum class BinValue : uint8_t {
  kMean,
  kMax,
  // The largest of the four weighted terms of any sample.
  kMaxTerm,
};

inline constexpr int64_t kMaxBinSamples = 256;

struct RegionSampling {
  BinValue value;
  // Per bin and axis, at most kMaxBinSamples. Anything below 1 takes about one per element.
  int64_t samples;
  // Whether a coordinate is at the edge of an element, or else at its centre. In the second case a
  // region is at least one element wide.
  bool half_pixel = false;
};

// Takes bilinear samples in each bin, as Mask R-CNN does.
absl::Status AlignRegions(const Tensor& data, const Regions& regions,
                          const RegionSampling& sampling, const Tensor& result);

// Rounds each bin outwards to whole elements and takes their largest, as Fast R-CNN does.
absl::Status PoolRegions(const Tensor& data, const Regions& regions, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_IMAGE_REGIONS_H_
