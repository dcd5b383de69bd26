// The cost volume of two batches of images, as nn.correlation defines it.

#ifndef OPFORGE_OPS_KERNELS_NN_CORRELATION_H_
#define OPFORGE_OPS_KERNELS_NN_CORRELATION_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

struct PatchComparison {
  int64_t patch_size;
  int64_t patch_stride;
  int64_t max_shift;
  int64_t shift_stride;
  std::span<const int64_t> padding;
  bool multiply;
  std::string_view layout;
};

absl::Status Correlate(const Tensor& first, const Tensor& second, const PatchComparison& comparison,
                       const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_CORRELATION_H_
