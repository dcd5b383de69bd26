// Elementwise ops whose parameters depend only on the position along one axis.
// A result has the type of the data.

#ifndef OPFORGE_OPS_KERNELS_NN_CHANNELS_H_
#define OPFORGE_OPS_KERNELS_NN_CHANNELS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// max(data, 0), for any dtype of numbers. A NaN stays.
absl::Status Rectify(const Tensor& data, const Tensor& result);

// Multiplies negative floats by `slopes`: one for all, or one per position along `axis`.
absl::Status RectifyLeakily(const Tensor& data, const Tensor& slopes, int64_t axis,
                            const Tensor& result);

// Vectors of floats along an axis. A null one is left out of the formula.
struct ChannelScaling {
  const Tensor* mean = nullptr;
  const Tensor* variance = nullptr;
  double epsilon = 0;
  const Tensor* gamma = nullptr;
  const Tensor* beta = nullptr;
};

// (data - mean) / sqrt(variance + epsilon) * gamma + beta
absl::Status ScaleChannels(const Tensor& data, int64_t axis, const ChannelScaling& scaling,
                           const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_CHANNELS_H_
