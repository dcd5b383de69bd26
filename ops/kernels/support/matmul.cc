#include "ops/kernels/support/matmul.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "opforge/core/cancel.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/instruction_sets.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// Multiplications that are worth a thread.
constexpr int64_t kGrain = 1 << 20;
// Multiplications that take a fraction of a second.
constexpr int64_t kUninterrupted = int64_t{1} << 31;
// Threads take rows or columns in multiples of this, which Eigen's register blocks divide.
constexpr int64_t kPanel = 48;

// The part of `view` that starts at a given row and column of the factor.
template <typename T>
MatrixView<Wrapping<T>> Corner(const MatrixView<T>& view, int64_t row, int64_t column) {
  const int64_t offset = view.transposed ? column * view.stride + row : row * view.stride + column;
  return {reinterpret_cast<const Wrapping<T>*>(view.data + offset), view.stride, view.transposed};
}

template <typename T>
void MultiplyPart(const MatrixProduct<T>& whole, int64_t row, int64_t rows, int64_t column,
                  int64_t columns) {
  const auto add_product = OPFORGE_FOR_THIS_CPU(AddProduct<Wrapping<T>>);
  auto* c = reinterpret_cast<Wrapping<T>*>(whole.c + row * whole.c_stride + column);
  if (!whole.accumulate) {
    for (int64_t i = 0; i < rows; ++i) std::fill_n(c + i * whole.c_stride, columns, 0);
  }
  if (whole.k == 0) return;
  // In tiles, between which the work can be cancelled.
  const int64_t area = kUninterrupted / whole.k + 1;
  const int64_t height =
      std::min(rows, std::max(area / columns, static_cast<int64_t>(std::sqrt(area))));
  const int64_t width = area / height;
  for (int64_t i = 0; i < rows; i += height) {
    for (int64_t j = 0; j < columns; j += width) {
      ThrowIfCancelled();
      add_product({std::min(height, rows - i), std::min(width, columns - j), whole.k,
                   Corner(whole.a, row + i, 0), Corner(whole.b, 0, column + j),
                   c + i * whole.c_stride + j, whole.c_stride});
    }
  }
}

}  // namespace

template <typename T>
void MatMul(const MatrixProduct<T>& product) {
  if (product.m == 0 || product.n == 0) return;
  // Each thread packs the whole of the factor that is not split, so split the larger one.
  const bool by_rows = product.m > product.n;
  const int64_t extent = std::max(product.m, product.n);
  const int64_t panels = (extent + kPanel - 1) / kPanel;
  const int64_t work = std::min(product.m, product.n) * std::max<int64_t>(product.k, 1);
  const int64_t grain = std::max(kGrain / kPanel / work + 1, panels / NumThreads());
  ParallelFor(panels, grain, [&](int64_t begin, int64_t end) {
    const int64_t first = begin * kPanel;
    const int64_t count = std::min(end * kPanel, extent) - first;
    if (by_rows) {
      MultiplyPart(product, first, count, 0, product.n);
    } else {
      MultiplyPart(product, 0, product.m, first, count);
    }
  });
}

template void MatMul(const MatrixProduct<float>&);
template void MatMul(const MatrixProduct<double>&);
template void MatMul(const MatrixProduct<int32_t>&);
template void MatMul(const MatrixProduct<int64_t>&);

}  // namespace opforge::kernels
