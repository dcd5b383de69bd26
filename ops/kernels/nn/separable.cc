#include "ops/kernels/nn/separable.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/rule/layout.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kBandElements = 1 << 20;

// A view of `slices` along `axis`, at the places `outer` of the axes before it. Unless it is at one
// such place, it must have all slices.
absl::StatusOr<Tensor> PieceOf(const Tensor& tensor, int axis, IndexRange outer,
                               IndexRange slices) {
  const AxisSplit split = SplitAt(tensor, axis);
  Extents shape(tensor.shape().begin(), tensor.shape().end());
  std::fill_n(shape.begin(), axis, 1);
  shape[0] = outer.size();
  shape[axis] = slices.size();
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TensorType::Make(shape, tensor.dtype()));
  const int64_t start = (outer.begin * split.extent + slices.begin) * split.inner;
  return Tensor::Borrow(std::move(type), At(tensor, start), nullptr, nullptr);
}

// The least range that holds what `slices` read, and at least one slice.
IndexRange Hull(IndexRange slices, absl::FunctionRef<IndexRange(int64_t)> reads) {
  IndexRange hull = {0, 0};
  for (int64_t i = slices.begin; i < slices.end; ++i) {
    const IndexRange read = reads(i);
    if (read.size() == 0) continue;
    if (hull.size() == 0) hull = read;
    hull = {std::min(hull.begin, read.begin), std::max(hull.end, read.end)};
  }
  return hull.size() == 0 ? IndexRange{0, 1} : hull;
}

}  // namespace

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

absl::Status InBands(
    const Tensor& data, int axis, DType dtype, const Tensor& result,
    absl::FunctionRef<IndexRange(int64_t)> reads,
    absl::FunctionRef<absl::Status(const Tensor&, const Tensor&, const Band&)> compute) {
  if (data.dtype() == dtype && result.dtype() == dtype) return compute(data, result, {});
  const AxisSplit split = SplitAt(result, axis);
  const int64_t slab = std::max(data.size(), result.size()) / split.outer;
  // A piece has either several slabs or a part of one.
  const int64_t slabs = std::max<int64_t>(kBandElements / slab, 1);
  const int64_t slices = std::max<int64_t>(split.extent / (slab / kBandElements + 1), 1);
  for (int64_t first = 0; first < split.outer; first += slabs) {
    const IndexRange outer = {first, std::min(first + slabs, split.outer)};
    for (int64_t slice = 0; slice < split.extent; slice += slices) {
      const IndexRange written = {slice, std::min(slice + slices, split.extent)};
      const IndexRange read = slices < split.extent && data.size() > 0
                                  ? Hull(written, reads)
                                  : IndexRange{0, data.dim(axis)};
      OPFORGE_ASSIGN_OR_RETURN(Tensor in, PieceOf(data, axis, outer, read));
      OPFORGE_ASSIGN_OR_RETURN(in, Stage(in, dtype));
      OPFORGE_ASSIGN_OR_RETURN(const Tensor piece, PieceOf(result, axis, outer, written));
      OPFORGE_RETURN_IF_ERROR(Produce(piece, dtype, {}, [&](const Tensor& out) {
        return compute(in, out, {first, read.begin, slice});
      }));
    }
  }
  return absl::OkStatus();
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
