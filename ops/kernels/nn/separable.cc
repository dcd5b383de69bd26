#include "ops/kernels/nn/separable.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/rule/layout.h"

namespace opforge::kernels {

std::vector<int> SpatialAxes(std::string_view layout) {
  const std::vector<LayoutAxis> all = ParseLayout(layout).value();
  std::vector<int> axes;
  for (const char name : {'D', 'H', 'W'}) {
    const auto found = std::ranges::find(all, name, &LayoutAxis::axis);
    if (found != all.end()) axes.push_back(static_cast<int>(found - all.begin()));
  }
  return axes;
}

std::vector<int64_t> ExtentsAt(const Tensor& tensor, std::span<const int> axes) {
  std::vector<int64_t> extents;
  for (const int axis : axes) extents.push_back(tensor.dim(axis));
  return extents;
}

absl::Status RunPasses(const Tensor& data, std::span<const int> axes, const Tensor& result,
                       absl::FunctionRef<void(int, const Tensor&, const Tensor&)> pass) {
  // Axes shrink before any grows. A pass along the innermost axis cannot use vectors, so that axis
  // comes where the tensor is smallest.
  const auto rank = static_cast<int>(axes.size());
  const auto grows = [&](int i) { return result.dim(axes[i]) > data.dim(axes[i]); };
  std::vector<int> order;
  for (int i = 0; i < rank; ++i) {
    if (!grows(i)) order.push_back(i);
  }
  for (int i = rank - 1; i >= 0; --i) {
    if (grows(i)) order.push_back(i);
  }

  Tensor from = data;
  std::vector<int64_t> shape(data.shape().begin(), data.shape().end());
  for (const int i : order) {
    Tensor to = result;
    if (i != order.back()) {
      shape[axes[i]] = result.dim(axes[i]);
      OPFORGE_ASSIGN_OR_RETURN(to, Tensor::Allocate(shape, result.dtype()));
    }
    pass(i, from, to);
    from = to;
  }
  return absl::OkStatus();
}

}  // namespace opforge::kernels
