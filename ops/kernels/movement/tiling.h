// What the movement primitives share: a walk over an index space in two-dimensional tiles, and the
// dispatch on how many bytes move at a time.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_TILING_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_TILING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "ops/kernels/support/extents.h"

namespace opforge::kernels {

// The least that is worth handing to another thread.
inline constexpr int64_t kBytesPerThread = int64_t{1} << 18;

// Cuts the last two axes of a space into tiles, which are numbered in row-major order.
class Tiling {
 public:
  // `sizes` has at least two axes, none of them empty, and outlives the tiling.
  Tiling(std::span<const int64_t> sizes, int64_t tile_rows, int64_t tile_columns)
      : sizes_(sizes), row_axis_(sizes.size() - 2), rows_(tile_rows), columns_(tile_columns) {}

  int64_t count() const {
    int64_t count = 1;
    for (size_t axis = 0; axis < sizes_.size(); ++axis) count *= Steps(axis);
    return count;
  }

  // Calls `visit(corner, rows, columns)` on tiles `begin` to `end`, until it returns false.
  template <typename Visit>
  void ForEach(int64_t begin, int64_t end, const Visit& visit) const {
    Extents corner(sizes_.size(), 0);
    size_t axis = sizes_.size();
    for (int64_t rest = begin; rest > 0; rest /= Steps(axis)) {
      --axis;
      corner[axis] = rest % Steps(axis) * Step(axis);
    }
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t rows = std::min(rows_, sizes_[row_axis_] - corner[row_axis_]);
      const int64_t columns = std::min(columns_, sizes_.back() - corner.back());
      if (!visit(std::span<const int64_t>(corner), rows, columns)) return;
      for (axis = sizes_.size(); axis-- > 0;) {
        corner[axis] += Step(axis);
        if (corner[axis] < sizes_[axis]) break;
        corner[axis] = 0;
      }
    }
  }

 private:
  int64_t Step(size_t axis) const {
    if (axis < row_axis_) return 1;
    return axis == row_axis_ ? rows_ : columns_;
  }
  int64_t Steps(size_t axis) const {
    return sizes_[axis] <= Step(axis) ? 1 : (sizes_[axis] - 1) / Step(axis) + 1;
  }

  std::span<const int64_t> sizes_;
  size_t row_axis_;
  int64_t rows_;
  int64_t columns_;
};

// Calls `body(width)`, with the width as a compile-time constant if it is not worth a call.
template <typename Body>
void DispatchWidth(int64_t width, const Body& body) {
  switch (width) {
    case 1:
      return body(std::integral_constant<int64_t, 1>{});
    case 2:
      return body(std::integral_constant<int64_t, 2>{});
    case 4:
      return body(std::integral_constant<int64_t, 4>{});
    case 8:
      return body(std::integral_constant<int64_t, 8>{});
    case 16:
      return body(std::integral_constant<int64_t, 16>{});
    case 32:
      return body(std::integral_constant<int64_t, 32>{});
    default:
      return body(width);
  }
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_TILING_H_
