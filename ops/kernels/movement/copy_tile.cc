#include "ops/kernels/movement/copy_tile.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "hwy/highway.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/movement/tiling.h"

namespace opforge::kernels {
namespace {

// Memory is what limits a transpose, so the 16-byte vectors that every CPU has are enough.
namespace hn = hwy::HWY_NAMESPACE;
constexpr int64_t kVectorBytes = 16;

// Transposes a square with one vector per row. Each round shuffles the two halves of the rows
// together, as a pack of cards is shuffled; after log2(rows) rounds the rows are the columns.
template <int64_t kWidth>
void TransposeSquare(const std::byte* src, int64_t src_pitch, std::byte* dst, int64_t dst_pitch) {
  constexpr int kSide = kVectorBytes / kWidth;
  const hn::Full128<uint8_t> bytes;
  const hn::Full128<hwy::UnsignedFromSize<kWidth>> words;
  using Rows = std::array<hn::Vec<decltype(words)>, kSide>;
  Rows rows;
  for (int i = 0; i < kSide; ++i) {
    const auto* from = reinterpret_cast<const uint8_t*>(src + i * src_pitch);
    rows[i] = hn::BitCast(words, hn::LoadU(bytes, from));
  }
  for (int round = 1; round < kSide; round *= 2) {
    Rows shuffled;
    for (int i = 0; i < kSide / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(words, rows[i], rows[i + kSide / 2]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(words, rows[i], rows[i + kSide / 2]);
    }
    rows = shuffled;
  }
  for (int i = 0; i < kSide; ++i) {
    hn::StoreU(hn::BitCast(bytes, rows[i]), bytes, reinterpret_cast<uint8_t*>(dst + i * dst_pitch));
  }
}

// Any of the three numbers may be a compile-time constant, which lets the loop be vectorised.
void CopyRows(CopyAxis row, int64_t columns, auto src_step, auto dst_step,
              const std::byte* __restrict src, std::byte* __restrict dst, auto width) {
  for (int64_t i = 0; i < row.size; ++i) {
    const std::byte* from = src + i * row.src;
    std::byte* to = dst + i * row.dst;
    for (int64_t j = 0; j < columns; ++j) {
      std::memcpy(to + j * dst_step, from + j * src_step, width);
    }
  }
}

void CopyElements(CopyAxis row, CopyAxis column, const std::byte* src, std::byte* dst, auto width) {
  // A short inner loop of small elements is mostly overhead, and the tile is cached in either
  // order.
  if (column.size < 8 && row.size > column.size && width <= 64) std::swap(row, column);
  CopyRows(row, column.size, column.src, column.dst, src, dst, width);
}

template <int64_t kWidth>
void Transpose(CopyAxis row, CopyAxis column, const std::byte* src, std::byte* dst) {
  constexpr int64_t kSide = kVectorBytes / kWidth;
  constexpr std::integral_constant<int64_t, kWidth> kElement;
  const int64_t rows = row.size / kSide * kSide;
  const int64_t columns = column.size / kSide * kSide;
  for (int64_t i = 0; i < rows; i += kSide) {
    for (int64_t j = 0; j < columns; j += kSide) {
      TransposeSquare<kWidth>(src + i * kWidth + j * column.src, column.src,
                              dst + i * row.dst + j * kWidth, row.dst);
    }
  }
  if (columns < column.size) {
    CopyElements({rows, row.src, row.dst}, {column.size - columns, column.src, column.dst},
                 src + columns * column.src, dst + columns * column.dst, kElement);
  }
  if (rows < row.size) {
    CopyElements({row.size - rows, row.src, row.dst}, column, src + rows * row.src,
                 dst + rows * row.dst, kElement);
  }
}

// A tile of elements that are narrower than a vector, whose rows are dense in the destination.
template <int64_t kWidth>
void CopyToDenseRows(CopyAxis row, CopyAxis column, const std::byte* src, std::byte* dst) {
  constexpr std::integral_constant<int64_t, kWidth> kElement;
  const auto with_step = [&]<int64_t kElements>() {
    constexpr std::integral_constant<int64_t, kElements * kWidth> kStep;
    CopyRows(row, column.size, kStep, kElement, src, dst, kElement);
  };
  if (row.src == kWidth && column.src != 0 && row.size * kWidth >= kVectorBytes) {
    return Transpose<kWidth>(row, column, src, dst);
  }
  if (column.size >= 8) {
    if (column.src == 0) return with_step.template operator()<0>();
    if (column.src == -kWidth) return with_step.template operator()<-1>();
    if (column.src == 2 * kWidth) return with_step.template operator()<2>();
  }
  CopyElements(row, column, src, dst, kElement);
}

}  // namespace

void CopyTile(CopyAxis row, CopyAxis column, const std::byte* src, std::byte* dst, int64_t width) {
  DispatchWidth(width, [&]<typename Width>(Width element) {
    if constexpr (!std::is_integral_v<Width>) {
      if constexpr (Width::value < kVectorBytes) {
        if (column.dst == element) return CopyToDenseRows<Width::value>(row, column, src, dst);
      }
    }
    CopyElements(row, column, src, dst, element);
  });
}

}  // namespace opforge::kernels
