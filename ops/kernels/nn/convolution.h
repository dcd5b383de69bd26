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
  // A float for each channel of the result, or null.
  const Tensor* bias = nullptr;
  // What Convolve subtracts first, if both factors are 8-bit integers and the result is int32: one
  // number for the data, and one for all filters or for each.
  const Tensor* data_zero = nullptr;
  const Tensor* weight_zeros = nullptr;
};

absl::Status Convolve(const Tensor& data, const Tensor& weight, const Convolution& convolution,
                      const Tensor& result);

absl::Status ConvolveTransposed(const Tensor& data, const Tensor& weight,
                                const Convolution& convolution, const Tensor& result);

// How far each tap of each window moves.
struct Deformation {
  // For each group, tap and spatial axis, one channel with an element for each window.
  const Tensor& offsets;
  // Factors of the samples, with a channel for each group and tap, or null.
  const Tensor* mask = nullptr;
  // How many groups of the data's channels move on their own.
  int64_t groups = 1;
  // Whether a position before the first element reads zero, or else a blend of the two.
  bool cut_at_start = false;
};

// Floats only.
absl::Status ConvolveDeformed(const Tensor& data, const Tensor& weight,
                              const Convolution& convolution, const Deformation& deformation,
                              const Tensor& result);

// Adds up `columns`, which has a row for each channel and tap and a column for each window, at the
// places of the channels-first `result` that those taps cover.
absl::Status FoldColumns(const Tensor& columns, const Window& window, const Tensor& result);

// The gradient of Convolve with respect to its weight. `grad` is in the `out_layout`.
absl::Status ConvolveForWeights(const Tensor& grad, const Tensor& data,
                                const Convolution& convolution, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_CONVOLUTION_H_
