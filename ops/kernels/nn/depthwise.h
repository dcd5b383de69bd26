// The convolution of each channel with one filter of its own, on images whose channels come last.

#ifndef OPFORGE_OPS_KERNELS_NN_DEPTHWISE_H_
#define OPFORGE_OPS_KERNELS_NN_DEPTHWISE_H_

#include "opforge/core/tensor.h"
#include "ops/kernels/nn/window.h"

namespace opforge::kernels {

// `weight` has the channels of one tap after another. All three tensors have the same ProductDType,
// and none is empty.
void ConvolveDepthwise(const Tensor& data, const Tensor& weight, const Window& window,
                       const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_DEPTHWISE_H_
