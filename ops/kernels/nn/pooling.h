// Pooling over the spatial axes, in any layout that keeps them whole.
// The tensors must be those that the op's rule accepted, and the result that it gave.

#ifndef OPFORGE_OPS_KERNELS_NN_POOLING_H_
#define OPFORGE_OPS_KERNELS_NN_POOLING_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/nn/window.h"

namespace opforge::kernels {

enum class Pooled : uint8_t { kMax, kSum, kMean, kMeanWithPadding };

// The elements of the data that one window covers along one axis.
struct Cover {
  int64_t first;
  int64_t count;
  int64_t step;
  int64_t divisor;  // Of a mean. At least 1.
};

Cover SlidingCover(const WindowAxis& axis, int64_t window, Pooled pooled);

struct Pooling {
  Pooled pooled;
  // Empty for channels-first data, which may have any number of spatial axes.
  std::string_view layout;
  std::span<const int64_t> size;
  WindowSteps steps;
};

absl::Status Pool(const Tensor& data, const Pooling& pooling, const Tensor& result);

// The p-norm of each window of floats. `pooling` is for kSum.
absl::Status PoolNorms(const Tensor& data, const Pooling& pooling, double p, const Tensor& result);

// Finds where in channels-first `data` each of its pooled `maxima` first lies, as an int64 index
// into all its elements, or -1 for a window of padding. With `column_major`, the first spatial axis
// changes fastest in that index.
absl::Status LocateMaxima(const Tensor& data, const Pooling& pooling, const Tensor& maxima,
                          bool column_major, const Tensor& result);

// Takes its windows from the sizes of `data` and `result`.
absl::Status PoolAdaptively(const Tensor& data, Pooled pooled, std::string_view layout,
                            const Tensor& result);

// The gradient of Pool with respect to its data. Two spatial axes only, and floats only.
absl::Status PoolGradient(const Tensor& out_grad, const Tensor& data, const Pooling& pooling,
                          const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_POOLING_H_
