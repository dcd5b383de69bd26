#include "ops/kernels/movement/strided.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/copy_tile.h"
#include "ops/kernels/movement/tiling.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

// A tile whose source and destination both stay in the first-level cache.
constexpr int64_t kTileBytes = int64_t{1} << 14;

// The same copy with as few axes as possible, strides in bytes, and the axis on which the
// destination moves least at the end.
CopyAxes Simplify(const CopyAxes& axes, int64_t element_size) {
  CopyAxes sorted;
  for (const CopyAxis& axis : axes) {
    if (axis.size == 1) continue;
    sorted.push_back({axis.size, axis.src * element_size, axis.dst * element_size});
    for (size_t i = sorted.size() - 1; i > 0; --i) {
      if (std::abs(sorted[i - 1].dst) >= std::abs(sorted[i].dst)) break;
      std::swap(sorted[i - 1], sorted[i]);
    }
  }
  size_t kept = 0;
  for (const CopyAxis& axis : sorted) {
    CopyAxis* outer = kept > 0 ? &sorted[kept - 1] : nullptr;
    if (outer != nullptr && outer->src == axis.src * axis.size &&
        outer->dst == axis.dst * axis.size) {
      *outer = {outer->size * axis.size, axis.src, axis.dst};
    } else {
      sorted[kept++] = axis;
    }
  }
  sorted.resize(kept);
  return sorted;
}

// If the source moves less on some other axis than on the last, puts that axis next to last and
// returns true. A tile over those two uses whole cache lines on both sides.
bool PairTransposedAxes(CopyAxes& axes) {
  const auto last = axes.end() - 1;
  auto closest = last;
  for (auto axis = axes.begin(); axis != last; ++axis) {
    if (axis->src != 0 && std::abs(axis->src) < std::abs(closest->src)) closest = axis;
  }
  if (closest == last) return false;
  std::rotate(closest, closest + 1, last);
  return true;
}

}  // namespace

void CopyStrided(const CopyAxes& all_axes, const void* src, void* dst, int element_size) {
  for (const CopyAxis& axis : all_axes) {
    if (axis.size == 0) return;
  }
  CopyAxes axes = Simplify(all_axes, element_size);

  // A run that is contiguous on both sides moves as one wide element.
  int64_t width = element_size;
  if (!axes.empty() && axes.back().src == width && axes.back().dst == width) {
    width *= axes.back().size;
    axes.pop_back();
  }
  if (axes.empty()) return CopyBytes(src, dst, width);
  if (axes.size() == 1) axes.insert(axes.begin(), {.size = 1, .src = 0, .dst = 0});

  const bool transposed = PairTransposedAxes(axes);
  const CopyAxis row = axes[axes.size() - 2];
  const CopyAxis column = axes.back();
  if (axes.size() == 2 && row.size * column.size * width <= kTileBytes) {
    return CopyTile(row, column, static_cast<const std::byte*>(src), static_cast<std::byte*>(dst),
                    width);
  }
  const int64_t capacity = std::max<int64_t>(kTileBytes / width, 1);
  const int64_t side = std::min<int64_t>(row.size, 64);
  const int64_t tile_columns =
      std::min(column.size, transposed ? std::max<int64_t>(capacity / side, 1) : capacity);
  const int64_t tile_rows = std::min(row.size, std::max<int64_t>(capacity / tile_columns, 1));

  Extents sizes;
  for (const CopyAxis& axis : axes) sizes.push_back(axis.size);
  const Tiling tiling(sizes, tile_rows, tile_columns);
  const int64_t grain = kBytesPerThread / (tile_rows * tile_columns * width) + 1;
  ParallelFor(tiling.count(), grain, [&](int64_t begin, int64_t end) {
    tiling.ForEach(begin, end, [&](std::span<const int64_t> corner, int64_t rows, int64_t columns) {
      const auto* from = static_cast<const std::byte*>(src);
      auto* to = static_cast<std::byte*>(dst);
      for (size_t i = 0; i < corner.size(); ++i) {
        from += corner[i] * axes[i].src;
        to += corner[i] * axes[i].dst;
      }
      CopyTile({rows, row.src, row.dst}, {columns, column.src, column.dst}, from, to, width);
      return true;
    });
  });
}

void CopyStrided(std::span<const int64_t> sizes, const void* src,
                 std::span<const int64_t> src_strides, void* dst,
                 std::span<const int64_t> dst_strides, int element_size) {
  CopyAxes axes;
  for (size_t i = 0; i < sizes.size(); ++i) {
    axes.push_back({sizes[i], src_strides[i], dst_strides[i]});
  }
  CopyStrided(axes, src, dst, element_size);
}

void CopyToDense(std::span<const int64_t> sizes, const void* src,
                 std::span<const int64_t> src_strides, void* dst, int element_size) {
  CopyStrided(sizes, src, src_strides, dst, DenseStrides(sizes), element_size);
}

void Permute(std::span<const int64_t> shape, std::span<const int64_t> order, const void* src,
             void* dst, int element_size) {
  const Extents dense = DenseStrides(shape);
  Extents sizes;
  Extents strides;
  for (const int64_t axis : order) {
    sizes.push_back(shape[axis]);
    strides.push_back(dense[axis]);
  }
  CopyToDense(sizes, src, strides, dst, element_size);
}

void CopyBytes(const void* src, void* dst, int64_t bytes) {
  ParallelFor(bytes, kBytesPerThread, [&](int64_t begin, int64_t end) {
    std::memcpy(static_cast<std::byte*>(dst) + begin, static_cast<const std::byte*>(src) + begin,
                end - begin);
  });
}

void Fill(const void* element, void* dst, int64_t count, int element_size) {
  const auto* bytes = static_cast<const std::byte*>(element);
  const bool is_one_byte = std::equal(bytes + 1, bytes + element_size, bytes);
  ParallelFor(count, kBytesPerThread / element_size, [&](int64_t begin, int64_t end) {
    std::byte* to = static_cast<std::byte*>(dst) + begin * element_size;
    if (is_one_byte) {
      std::memset(to, std::to_integer<int>(*bytes), (end - begin) * element_size);
    } else {
      CopyTile({1, 0, 0}, {end - begin, 0, element_size}, bytes, to, element_size);
    }
  });
}

void FillZero(void* dst, int64_t bytes) {
  constexpr std::byte kZero{0};
  Fill(&kZero, dst, bytes, 1);
}

}  // namespace opforge::kernels
