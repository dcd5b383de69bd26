#include "ops/kernels/nn/filter_tile.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/filter_tile.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
// Sums are kept in arrays of vectors, which scalable vectors cannot form.
#if HWY_HAVE_SCALABLE || HWY_TARGET_IS_SVE
void ComputeTile(const FilterTile<float>& tile) { ComputeTilePlainly(tile); }
#else
using Tag = hn::ScalableTag<float>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));
// The sums of a block fill three quarters of the registers.
constexpr int kMaxVectors = HWY_REGISTERS >= 32 ? 4 : 2;

template <int kRows, int kVectors>
void ComputeBlock(const FilterTile<float>& tile, int row, int column) {
  const Tag tag;
  const int64_t depth = tile.depth;
  const float* filters = tile.filters + row * depth;
  hn::Vec<Tag> sums[kRows][kVectors];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::Set(tag, tile.biases[row + r]);
  }
  for (int64_t k = 0; k < depth; ++k) {
    const float* input = tile.input + tile.offsets[k] + column;
    hn::Vec<Tag> values[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) values[v] = hn::LoadU(tag, input + v * kLanes);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto weight = hn::Set(tag, filters[r * depth + k]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(weight, values[v], sums[r][v]);
    }
  }
  float* out = tile.sums + row * kTileColumns + column;
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      hn::StoreU(sums[r][v], tag, out + r * kTileColumns + v * kLanes);
    }
  }
}

template <int kRows>
void ComputeRows(const FilterTile<float>& tile, int row) {
  for (int column = 0; column < tile.columns; column += kMaxVectors * kLanes) {
    if (tile.columns - column > kMaxVectors / 2 * kLanes) {
      ComputeBlock<kRows, kMaxVectors>(tile, row, column);
    } else {
      ComputeBlock<kRows, kMaxVectors / 2>(tile, row, column);
    }
  }
}

void ComputeTile(const FilterTile<float>& tile) {
  if (tile.rows == kTileRows) return ComputeRows<kTileRows>(tile, 0);
  int row = 0;
  for (; row + 2 <= tile.rows; row += 2) ComputeRows<2>(tile, row);
  if (row < tile.rows) ComputeRows<1>(tile, row);
}
#endif

}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(ComputeTile);

void ComputeFloatTile(const FilterTile<float>& tile) { HWY_DYNAMIC_DISPATCH(ComputeTile)(tile); }

}  // namespace opforge::kernels
#endif
