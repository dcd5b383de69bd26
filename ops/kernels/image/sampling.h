// Reading images at positions that another tensor gives. No position reads out of bounds.
// The tensors must be those that the op's rule accepted, and the result that it gave.

#ifndef OPFORGE_OPS_KERNELS_IMAGE_SAMPLING_H_
#define OPFORGE_OPS_KERNELS_IMAGE_SAMPLING_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/image/resample.h"

namespace opforge::kernels {

// What lies outside the data.
enum class Border : uint8_t { kZeros, kEdge, kReflection };

struct GridSampling {
  std::string_view layout;
  Interpolation method;
  Border border;
  bool align_corners;
  // Whether the coordinates of a position run along the grid's last axis, or else its second.
  bool coordinates_last = false;
};

absl::Status SampleGrid(const Tensor& data, const Tensor& grid, const GridSampling& sampling,
                        const Tensor& result);

// Applies each matrix to evenly spaced positions from -1 to 1. The flags are as in GridSampling.
absl::Status MakeAffineGrid(const Tensor& matrices, bool align_corners, bool coordinates_last,
                            const Tensor& result);

struct Cropping {
  std::string_view layout;
  Interpolation method;  // Nearest or linear.
  double extrapolation_value;
};

absl::Status CropBoxes(const Tensor& data, const Tensor& boxes, const Tensor& box_indices,
                       const Cropping& cropping, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_IMAGE_SAMPLING_H_
