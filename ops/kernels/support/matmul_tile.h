// The vector loops that matrix products and convolutions share. They run on the calling thread,
// with the widest instructions that the CPU has. T is one of MatMul's four types.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_TILE_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_TILE_H_

#include <cstdint>

namespace opforge::kernels {

// No vector is longer, and a panel is a whole number of vectors and divides kMostPanelBytes.
inline constexpr int64_t kMostVectorBytes = 64;
inline constexpr int64_t kMostPanelBytes = 256;
// The rows of a tile that share each read of the right factor.
inline constexpr int64_t kTileRows = 6;

// The size of the columns of a tile whose sums are kept in registers together.
int64_t PanelBytes();

// Element (i, j) is data[i * row_step + j * column_step].
template <typename T>
struct Strided {
  T* at(int64_t row, int64_t column) const { return data + row * row_step + column * column_step; }
  Strided From(int64_t row, int64_t column) const {
    return {at(row, column), row_step, column_step};
  }
  Strided Transposed() const { return {data, column_step, row_step}; }

  T* data;
  int64_t row_step;
  int64_t column_step = 1;
};

// c(i, j) = start + sum over k of a(i, k) * b[offsets[k] + j], for j in the first panel. Each later
// panel of b lies `panel_step` further on. The start is c(i, j) if `accumulate`, or else biases[i],
// or zero if that is null.
//
// The rows of b may overlap, as those of a convolution do. Each must be readable up to a whole
// number of vectors. The columns of c are neighbours.
template <typename T>
struct Tile {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  Strided<const T> a;
  const T* b;
  const int64_t* offsets;
  int64_t panel_step;
  Strided<T> c;
  const T* biases = nullptr;
  bool accumulate = false;
  // Null, or room for kMostLooseColumns * depth elements. With it, and if the columns of `a` are
  // neighbours, a few columns after the last whole vector cost less than another vector.
  T* scratch = nullptr;
  // If not zero, each row has a b of its own, so far after that of the row before. There is no
  // scratch then.
  int64_t b_step = 0;
};
inline constexpr int64_t kMostLooseColumns = 4;

template <typename T>
void MultiplyTile(const Tile<T>& tile);

// Adds to c(i, j) the dot product of row i of `many` and row j of `few`. Both have rows of `depth`
// neighbouring elements.
template <typename T>
struct DotProducts {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  Strided<const T> many;
  Strided<const T> few;
  Strided<T> c;
};

template <typename T>
void AddDotProducts(const DotProducts<T>& products);

// Copies a matrix to rows of neighbouring elements that start `to_step` apart. It is made for rows
// that are too short to be worth a call each, and for transposing.
template <typename T>
void CopyMatrix(Strided<const T> from, int64_t rows, int64_t columns, T* to, int64_t to_step);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_MATMUL_TILE_H_
