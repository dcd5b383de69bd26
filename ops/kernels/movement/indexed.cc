#include "ops/kernels/movement/indexed.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <mutex>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/tiling.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

// Addresses are worked out a tile at a time. The loop that then moves the elements has no branch,
// so the CPU keeps many of its cache misses in flight.
constexpr int64_t kTilePoints = 1024;

// The points of a tile, as positions in some operand.
struct TileView {
  int64_t start = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
};

// Where an index that is outside [0, extent) leads, or -1 if nowhere.
template <typename Index>
int64_t Redirect(Index index, int64_t extent, OutOfRange policy) {
  if (extent == 0) return -1;
  const bool negative = std::cmp_less(index, 0);
  switch (policy) {
    case OutOfRange::kClip:
      return negative ? 0 : extent - 1;
    case OutOfRange::kWrap:
      if (negative) return extent - 1 - (-(static_cast<int64_t>(index) + 1) % extent);
      return static_cast<int64_t>(static_cast<uint64_t>(index) % static_cast<uint64_t>(extent));
    case OutOfRange::kFromEnd:
      break;
  }
  return negative ? static_cast<int64_t>(index) + extent : -1;
}

template <typename Index>
absl::Status AddIndexOffsets(const IndexOperand& operand, OutOfRange policy, TileView view,
                             int64_t rows, int64_t columns, int64_t* __restrict offsets) {
  const int64_t extent = operand.extent;
  const int64_t stride = operand.stride;
  for (int64_t i = 0; i < rows; ++i) {
    const Index* row = static_cast<const Index*>(operand.data) + view.start + i * view.row_stride;
    for (int64_t j = 0; j < columns; ++j) {
      const Index index = row[j * view.column_stride];
      auto position = static_cast<int64_t>(+index);
      if (static_cast<uint64_t>(position) >= static_cast<uint64_t>(extent)) [[unlikely]] {
        position = Redirect(+index, extent, policy);
        if (position < 0) {
          return ValueError("index ", +index, " is out of range for an axis of size ", extent);
        }
      }
      *offsets++ += position * stride;
    }
  }
  return absl::OkStatus();
}

// The tiles of an index space, in an order that keeps the points in row-major order.
class AddressTiles {
 public:
  AddressTiles(const Addressing& addressing, int64_t max_points) : addressing_(addressing) {
    for (size_t axis = 0; axis < addressing.sizes.size(); ++axis) {
      const int64_t size = addressing.sizes[axis];
      if (size == 1) continue;
      if (!axes_.empty() && Continues(axes_.back(), axis)) {
        axes_.back() = static_cast<int64_t>(axis);
        sizes_.back() *= size;
      } else {
        axes_.push_back(static_cast<int64_t>(axis));
        sizes_.push_back(size);
      }
    }
    while (axes_.size() < 2) {
      axes_.insert(axes_.begin(), kNoAxis);
      sizes_.insert(sizes_.begin(), 1);
    }
    columns_ = std::min(sizes_.back(), max_points);
    rows_ = std::min(sizes_[sizes_.size() - 2], max_points / columns_);
  }

  int64_t count() const { return Tiling(sizes_, rows_, columns_).count(); }
  int64_t points_per_tile() const { return rows_ * columns_; }

  absl::Status Visit(int64_t begin, int64_t end, AddressVisitor visit) const {
    absl::Status status;
    int64_t offsets[kTilePoints];
    const auto visit_tile = [&](std::span<const int64_t> corner, int64_t rows, int64_t columns) {
      status = Resolve(corner, rows, columns, offsets);
      if (!status.ok()) return false;
      int64_t first = 0;
      for (size_t i = 0; i < corner.size(); ++i) first = first * sizes_[i] + corner[i];
      visit(first, rows * columns, offsets);
      return true;
    };
    Tiling(sizes_, rows_, columns_).ForEach(begin, end, visit_tile);
    return status;
  }

 private:
  static constexpr int64_t kNoAxis = -1;

  // Whether every operand steps through `outer` and `inner` as through one axis.
  bool Continues(size_t outer, size_t inner) const {
    const auto continues = [&](const Extents& strides) {
      return strides[outer] == strides[inner] * addressing_.sizes[inner];
    };
    return continues(addressing_.strides) &&
           std::ranges::all_of(addressing_.indices, continues, &IndexOperand::strides);
  }

  TileView View(const Extents& strides, std::span<const int64_t> corner) const {
    TileView view;
    for (size_t i = 0; i < axes_.size(); ++i) {
      view.row_stride = view.column_stride;
      view.column_stride = axes_[i] == kNoAxis ? 0 : strides[axes_[i]];
      view.start += corner[i] * view.column_stride;
    }
    return view;
  }

  absl::Status Resolve(std::span<const int64_t> corner, int64_t rows, int64_t columns,
                       int64_t* __restrict offsets) const {
    const TileView base = View(addressing_.strides, corner);
    for (int64_t i = 0; i < rows; ++i) {
      int64_t offset = base.start + i * base.row_stride;
      for (int64_t j = 0; j < columns; ++j, offset += base.column_stride) {
        offsets[i * columns + j] = offset;
      }
    }
    absl::Status status;
    for (const IndexOperand& operand : addressing_.indices) {
      DispatchInteger(operand.dtype, [&]<typename Index>() {
        status = AddIndexOffsets<Index>(operand, addressing_.out_of_range,
                                        View(operand.strides, corner), rows, columns, offsets);
      });
      if (!status.ok()) break;
    }
    return status;
  }

  const Addressing& addressing_;
  // The axes that are left after merging, each named by the innermost of its parts.
  Extents axes_;
  Extents sizes_;
  int64_t rows_;
  int64_t columns_;
};

// `width` is the size of a run in bytes.
void ReadRuns(const std::byte* __restrict src, const int64_t* offsets, int64_t count,
              std::byte* __restrict dst, int64_t element_size, auto width) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(dst + i * width, src + offsets[i] * element_size, width);
  }
}

// How many batches of `count` runs are worth a thread. A scattered read costs more than its few
// bytes suggest.
int64_t GrainOf(int64_t count, int64_t width) {
  return kBytesPerThread / count / std::max<int64_t>(width, 16) + 1;
}

bool IsEmpty(const Addressing& addressing) {
  return addressing.run == 0 || std::ranges::find(addressing.sizes, 0) != addressing.sizes.end();
}

}  // namespace

absl::Status GatherRuns(const Addressing& addressing, const void* src, void* dst,
                        int element_size) {
  if (IsEmpty(addressing)) return absl::OkStatus();
  const int64_t width = addressing.run * element_size;
  const auto move = [&](int64_t first, int64_t count, const int64_t* offsets) {
    DispatchWidth(width, [&](auto bytes) {
      ReadRuns(static_cast<const std::byte*>(src), offsets, count,
               static_cast<std::byte*>(dst) + first * width, element_size, bytes);
    });
  };

  const AddressTiles tiles(addressing,
                           std::clamp<int64_t>(kBytesPerThread / width, 1, kTilePoints));
  // The first bad index is the one reported, whichever thread meets it.
  std::mutex mutex;
  absl::Status error;
  int64_t error_at = std::numeric_limits<int64_t>::max();
  ParallelFor(tiles.count(), GrainOf(tiles.points_per_tile(), width),
              [&](int64_t begin, int64_t end) {
                absl::Status status = tiles.Visit(begin, end, move);
                if (status.ok()) return;
                const std::scoped_lock lock(mutex);
                if (begin < error_at) {
                  error_at = begin;
                  error = std::move(status);
                }
              });
  return error;
}

absl::Status GatherFromRows(const Addressing& addressing, int64_t rows, int64_t pitch,
                            const void* src, void* dst, int element_size) {
  if (rows == 0 || IsEmpty(addressing)) return absl::OkStatus();
  if (rows == 1) return GatherRuns(addressing, src, dst, element_size);
  absl::InlinedVector<int64_t, 128> offsets;
  OPFORGE_RETURN_IF_ERROR(
      ForEachAddress(addressing, [&](int64_t /*first*/, int64_t count, const int64_t* some) {
        offsets.insert(offsets.end(), some, some + count);
      }));
  const int64_t count = std::ssize(offsets);
  const int64_t width = addressing.run * element_size;
  ParallelFor(rows, GrainOf(count, width), [&](int64_t begin, int64_t end) {
    DispatchWidth(width, [&](auto bytes) {
      for (int64_t row = begin; row < end; ++row) {
        ReadRuns(static_cast<const std::byte*>(src) + row * pitch * element_size, offsets.data(),
                 count, static_cast<std::byte*>(dst) + row * count * width, element_size, bytes);
      }
    });
  });
  return absl::OkStatus();
}

absl::Status ScatterRuns(const Addressing& addressing, const void* src, void* dst,
                         int element_size) {
  if (IsEmpty(addressing)) return absl::OkStatus();
  const int64_t width = addressing.run * element_size;
  return ForEachAddress(addressing, [&](int64_t first, int64_t count, const int64_t* offsets) {
    const auto* __restrict from = static_cast<const std::byte*>(src) + first * width;
    auto* __restrict to = static_cast<std::byte*>(dst);
    DispatchWidth(width, [=, scale = int64_t{element_size}](auto bytes) {
      for (int64_t i = 0; i < count; ++i) {
        std::memcpy(to + offsets[i] * scale, from + i * bytes, bytes);
      }
    });
  });
}

absl::Status ForEachAddress(const Addressing& addressing, AddressVisitor visit) {
  if (IsEmpty(addressing)) return absl::OkStatus();
  const AddressTiles tiles(addressing, kTilePoints);
  return tiles.Visit(0, tiles.count(), visit);
}

}  // namespace opforge::kernels
