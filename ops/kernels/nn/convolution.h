// Convolutions over one, two or three spatial axes, in any layout and any dtype of numbers.
// The tensors must be those that the op's rule accepted, and the result that it gave.

#ifndef OPFORGE_OPS_KERNELS_NN_CONVOLUTION_H_
#define OPFORGE_OPS_KERNELS_NN_CONVOLUTION_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/nn/window.h"

namespace opforge::kernels {

struct Convolution {
  WindowSteps steps;
  int64_t groups;
  std::string_view data_layout;
  std::string_view kernel_layout;
  std::string_view out_layout;
};

absl::Status Convolve(const Tensor& data, const Tensor& weight, const Convolution& convolution,
                      const Tensor& result);

absl::Status ConvolveTransposed(const Tensor& data, const Tensor& weight,
                                const Convolution& convolution, const Tensor& result);

// Two spatial axes only, and floats only.
absl::Status ConvolveDeformed(const Tensor& data, const Tensor& offset, const Tensor& weight,
                              const Convolution& convolution, int64_t deformable_groups,
                              const Tensor& result);

// The gradient of Convolve with respect to its weight. `grad` is in the `out_layout`.
absl::Status ConvolveForWeights(const Tensor& grad, const Tensor& data,
                                const Convolution& convolution, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_CONVOLUTION_H_
