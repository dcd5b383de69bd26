// A convolution on channels-first tensors that already have the dtype in which it is computed.

#ifndef OPFORGE_OPS_KERNELS_NN_DIRECT_CONVOLUTION_H_
#define OPFORGE_OPS_KERNELS_NN_DIRECT_CONVOLUTION_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/nn/window.h"

namespace opforge::kernels {

// `weight` holds [output channels, input channels of a group, taps], under any shape. No tensor is
// empty, and all have the same ProductDType. `bias` may be null.
absl::Status ConvolveDirectly(const Tensor& data, const Tensor& weight, const Tensor& bias,
                              const Window& window, int64_t groups, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_DIRECT_CONVOLUTION_H_
