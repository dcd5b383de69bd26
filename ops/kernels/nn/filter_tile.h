// The innermost loop of a convolution: a few filters applied at a run of neighbouring positions.

#ifndef OPFORGE_OPS_KERNELS_NN_FILTER_TILE_H_
#define OPFORGE_OPS_KERNELS_NN_FILTER_TILE_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {

inline constexpr int kTileRows = 6;
inline constexpr int kTileColumns = 64;

// sums[r * kTileColumns + c] =
//     biases[r] + sum over k of filters[r * depth + k] * input[offsets[k] + c]
//
// It is a matrix product whose right factor has overlapping rows, so that no window is ever copied
// out. All kTileColumns elements from each offset must be readable, whatever `columns` is.
template <typename T>
struct FilterTile {
  const T* filters;
  const T* biases;
  const T* input;
  const int64_t* offsets;
  int64_t depth;
  int rows;
  int columns;
  T* sums;
};

template <typename T>
void ComputeTilePlainly(const FilterTile<T>& tile) {
  for (int r = 0; r < tile.rows; ++r) {
    std::array<T, kTileColumns> sums;
    sums.fill(tile.biases[r]);
    for (int64_t k = 0; k < tile.depth; ++k) {
      const T weight = tile.filters[r * tile.depth + k];
      const T* input = tile.input + tile.offsets[k];
      for (int c = 0; c < kTileColumns; ++c) {
        sums[c] = Plus()(sums[c], Times()(weight, input[c]));
      }
    }
    std::copy(sums.begin(), sums.end(), tile.sums + r * kTileColumns);
  }
}

// Uses the widest vector instructions that the CPU has.
void ComputeFloatTile(const FilterTile<float>& tile);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_FILTER_TILE_H_
