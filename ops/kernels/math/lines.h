// A dense tensor seen as lines that run along one axis.

#ifndef OPFORGE_OPS_KERNELS_MATH_LINES_H_
#define OPFORGE_OPS_KERNELS_MATH_LINES_H_

#include <cstdint>

#include "opforge/core/tensor.h"

namespace opforge::kernels {

// The shape [outer, length, inner]. The elements of a line lie `inner` apart.
struct Lines {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;

  // `tensor` must not be empty. A negative axis counts from the end.
  static Lines Along(const Tensor& tensor, int64_t axis) {
    if (axis < 0) axis += tensor.rank();
    Lines lines;
    for (int i = 0; i < tensor.rank(); ++i) {
      (i < axis ? lines.outer : i == axis ? lines.length : lines.inner) *= tensor.dim(i);
    }
    return lines;
  }

  int64_t count() const { return outer * inner; }
  // Where the first element of a line is.
  int64_t start(int64_t line) const { return line / inner * length * inner + line % inner; }
};

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_LINES_H_
