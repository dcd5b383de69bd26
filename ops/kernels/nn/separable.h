// Pooling and resizing treat each spatial axis on its own, so they run as one pass per axis. That
// serves every rank, and every layout that keeps its spatial axes whole, without moving data.

#ifndef OPFORGE_OPS_KERNELS_NN_SEPARABLE_H_
#define OPFORGE_OPS_KERNELS_NN_SEPARABLE_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window.h"

namespace opforge::kernels {

// Where a valid `layout` has its spatial axes, in the order depth, height, width.
std::vector<int> SpatialAxes(std::string_view layout);

// The extents of `tensor` along `axes`.
std::vector<int64_t> ExtentsAt(const Tensor& tensor, std::span<const int> axes);

// Where a piece of the work starts: in the axes before the one that is cut, counted as one, and
// along that axis in the data and in the result.
struct Band {
  int64_t outer = 0;
  int64_t source = 0;
  int64_t target = 0;
};

// Like Stage and Produce together, but converts only a few megabytes to `dtype` at a time. It calls
// `compute(in, out, band)` on pieces that are cut along `axis` or before it, where `data` and
// `result` are alike. `reads(i)` gives the slices of the data that slice i of the result needs.
// `result` may not be empty.
absl::Status InBands(
    const Tensor& data, int axis, DType dtype, const Tensor& result,
    absl::FunctionRef<IndexRange(int64_t)> reads,
    absl::FunctionRef<absl::Status(const Tensor&, const Tensor&, const Band&)> compute);

// Calls `pass(i, from, to)` once for each axes[i], in an order that keeps the intermediate tensors
// small. `from` and `to` differ only along that axis. Neither `data` nor `result` may be empty.
absl::Status RunPasses(const Tensor& data, std::span<const int> axes, const Tensor& result,
                       absl::FunctionRef<void(int, const Tensor&, const Tensor&)> pass);

// Makes each slice of `to` along `axis` by calling `combine(recipe_for(index), in, inner, out)`.
// `out` is the slice's `inner` elements, and slice j of `from` starts at in + j * inner.
template <typename T, typename RecipeFor, typename Combine>
void CombineSlices(const Tensor& from, int axis, const Tensor& to, const RecipeFor& recipe_for,
                   const Combine& combine) {
  // Recipes are worked out once for all the outer axes, and a bounded number at a time.
  constexpr int64_t kBatch = 1024;
  const AxisSplit source = SplitAt(from, axis);
  const int64_t count = to.dim(axis);
  const int64_t inner = source.inner;
  std::vector<decltype(recipe_for(int64_t{0}))> recipes;
  for (int64_t first = 0; first < count; first += kBatch) {
    recipes.resize(std::min(kBatch, count - first));
    const auto size = static_cast<int64_t>(recipes.size());
    for (int64_t i = 0; i < size; ++i) recipes[i] = recipe_for(first + i);
    const int64_t work = std::max(size, source.extent / count * size) * inner;
    ParallelFor(
        source.outer, GrainFor(work), [&](int64_t begin, int64_t end) __attribute__((flatten)) {
          for (int64_t outer = begin; outer < end; ++outer) {
            const T* in = from.data<T>() + outer * source.extent * inner;
            T* out = to.mutable_data<T>() + (outer * count + first) * inner;
            if (inner == 1) {  // As a constant, it removes the loops of `combine` over a slice.
              for (int64_t i = 0; i < size; ++i) combine(recipes[i], in, int64_t{1}, out + i);
            } else {
              for (int64_t i = 0; i < size; ++i) combine(recipes[i], in, inner, out + i * inner);
            }
          }
        });
  }
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_SEPARABLE_H_
