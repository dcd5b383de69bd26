#include "ops/kernels/support/matmul_tile.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/support/matmul_tile.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
constexpr int64_t kLanes = hn::MaxLanes(Tag<T>());

// The sums of kTileRows rows of a panel fill three quarters of the registers.
constexpr int kPanelVectors = HWY_REGISTERS >= 32 ? 4 : 2;

int64_t BytesOfPanel() { return kPanelVectors * kLanes<uint8_t>; }

// Calls `visit.operator()<count>(first)` on runs that cover the rows.
template <typename Visit>
HWY_INLINE void ForRunsOfRows(int64_t rows, const Visit& visit) {
  int64_t row = 0;
  // Two runs of four keep the CPU busier than one of six and one of two.
  for (; row + kTileRows <= rows && row + 8 != rows; row += kTileRows) {
    visit.template operator()<kTileRows>(row);
  }
  for (; row + 4 <= rows; row += 4) visit.template operator()<4>(row);
  for (; row < rows; ++row) visit.template operator()<1>(row);
}

// Computes `count` columns from `column` on, which lie in one panel and start at `b`.
template <int kRows, int kVectors, typename T>
HWY_NOINLINE void MultiplyBlock(const Tile<T>& tile, int64_t row, int64_t column, int64_t count,
                                const T* b) {
  const Tag<T> d;
  Vector<T> sums[kRows][kVectors];
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i) sums[i / kVectors][i % kVectors] = hn::Zero(d);
  Strided<const T> a = tile.a.From(row, 0);
  const int64_t* offset = tile.offsets;
  const int64_t* const end = offset + tile.depth;
  // If the rows of `a` follow one another, the next ones are fetched meanwhile.
  const T* ahead = a.data;
  const bool fetches =
      a.row_step == tile.depth && a.column_step == 1 && row + 2 * kRows <= tile.rows;
  if (fetches) ahead = a.at(kRows, 0);
  const int64_t pace = fetches ? kRows : 0;
  do {
    if constexpr (kRows == kTileRows) __builtin_prefetch(ahead, 0, 2);
    ahead += pace;
    Vector<T> right[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) right[v] = hn::LoadU(d, b + *offset + v * kLanes<T>);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Vector<T> left = hn::Set(d, *a.at(r, 0));
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
    }
    a.data += a.column_step;
  } while (++offset != end);

  // Vector stores may change any memory, as far as the compiler knows.
  const Strided<T> c = tile.c.From(row, column);
  const T* biases = tile.biases;
  const bool accumulate = tile.accumulate;
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
    const Vector<T> bias = hn::Set(d, biases == nullptr ? T{0} : biases[row + r]);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      T* out = c.at(r, 0) + v * kLanes<T>;
      if (v + 1 < kVectors || count == kVectors * kLanes<T>) {
        hn::StoreU(hn::Add(accumulate ? hn::LoadU(d, out) : bias, sums[r][v]), d, out);
      } else {
        const int64_t rest = count - v * kLanes<T>;
        hn::StoreN(hn::Add(accumulate ? hn::LoadN(d, out, rest) : bias, sums[r][v]), d, out, rest);
      }
    }
  }
}

// The same with as few vectors as hold the columns.
template <int kRows, int kVectors, typename T>
HWY_INLINE void MultiplyPanel(const Tile<T>& tile, int64_t row, int64_t column, int64_t count,
                              const T* b) {
  if constexpr (kVectors > 1) {
    if (count <= (kVectors - 1) * kLanes<T>) {
      return MultiplyPanel<kRows, kVectors - 1>(tile, row, column, count, b);
    }
  }
  MultiplyBlock<kRows, kVectors>(tile, row, column, count, b);
}

template <int kRows, typename T>
HWY_NOINLINE void AddDotsOfRows(const DotProducts<T>& dots, int64_t row) {
  // Long sums are made in pieces, to keep their rounding error small.
  constexpr int64_t kPiece = 256 * kLanes<T>;
  const Tag<T> d;
  const Strided<const T> many = dots.many.From(row, 0);
  for (int64_t k = 0; k < dots.depth; k += kPiece) {
    const int64_t end = std::min(dots.depth, k + kPiece);
    for (int64_t column = 0; column < dots.columns; ++column) {
      const T* few = dots.few.at(column, 0);
      Vector<T> sums[kRows];
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) sums[r] = hn::Zero(d);
      const auto add = [&](const auto& load) HWY_ATTR {
        const Vector<T> shared = load(few);
#pragma GCC unroll 8
        for (int r = 0; r < kRows; ++r) sums[r] = hn::MulAdd(load(many.at(r, 0)), shared, sums[r]);
      };
      int64_t i = k;
      for (; i + kLanes<T> <= end; i += kLanes<T>) {
        add([&](const T* line) HWY_ATTR { return hn::LoadU(d, line + i); });
      }
      if (i < end) add([&](const T* line) HWY_ATTR { return hn::LoadN(d, line + i, end - i); });
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) {
        T& total = *dots.c.at(row + r, column);
        total = Plus()(total, hn::ReduceSum(d, sums[r]));
      }
    }
  }
}

template <typename T>
void AddDots(const DotProducts<T>& dots) {
  ForRunsOfRows(dots.rows,
                [&]<int kRows>(int64_t row) HWY_ATTR { AddDotsOfRows<kRows>(dots, row); });
}

template <typename T>
void Multiply(const Tile<T>& tile) {
  constexpr int64_t kPanel = kPanelVectors * kLanes<T>;
  const auto multiply_rows = [&]<int kRows>(int64_t row, int64_t columns) HWY_ATTR {
    const T* b = tile.b + row * tile.b_step;
    for (int64_t column = 0; column < columns; column += kPanel) {
      MultiplyPanel<kRows, kPanelVectors>(tile, row, column, std::min(kPanel, columns - column),
                                          b + column / kPanel * tile.panel_step);
    }
  };
  if (tile.b_step != 0) {
    for (int64_t i = 0; i < tile.rows; ++i) multiply_rows.template operator()<1>(i, tile.columns);
    return;
  }
  int64_t loose = tile.columns % kLanes<T>;
  if (tile.scratch == nullptr || tile.a.column_step != 1 || 4 * loose > kLanes<T>) loose = 0;
  const int64_t columns = tile.columns - loose;
  for (int64_t j = 0; j < loose; ++j) {
    const T* b = tile.b + columns / kPanel * tile.panel_step + columns % kPanel + j;
    for (int64_t k = 0; k < tile.depth; ++k) tile.scratch[j * tile.depth + k] = b[tile.offsets[k]];
    for (int64_t i = 0; i < tile.rows && !tile.accumulate; ++i) {
      *tile.c.at(i, columns + j) = tile.biases == nullptr ? T{0} : tile.biases[i];
    }
  }
  const DotProducts<T> dots = {
      tile.rows, loose, tile.depth, tile.a, {tile.scratch, tile.depth}, tile.c.From(0, columns)};
  ForRunsOfRows(tile.rows, [&]<int kRows>(int64_t row) HWY_ATTR {
    multiply_rows.template operator()<kRows>(row, columns);
    if (loose > 0) AddDotsOfRows<kRows>(dots, row);
  });
}

// Transposes a square with a vector for each row. Each round shuffles the two halves together.
template <typename T>
HWY_INLINE void TransposeSquare(const T* from, int64_t from_step, T* to, int64_t to_step) {
  constexpr int kSide = kLanes<T>;
  const Tag<T> d;
  Vector<T> lines[2][kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) lines[0][i] = hn::LoadU(d, from + i * from_step);
  int last = 0;
#pragma GCC unroll 4
  for (int done = 1; done < kSide; done *= 2, last ^= 1) {
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      const Vector<T> upper = lines[last][i];
      const Vector<T> lower = lines[last][i + kSide / 2];
      lines[last ^ 1][2 * i] = hn::InterleaveWholeLower(d, upper, lower);
      lines[last ^ 1][2 * i + 1] = hn::InterleaveWholeUpper(d, upper, lower);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) hn::StoreU(lines[last][i], d, to + i * to_step);
}

template <typename T>
void Copy(Strided<const T> from, int64_t rows, int64_t columns, T* to, int64_t to_step) {
  constexpr int64_t kSide = kLanes<T>;
  const Tag<T> d;
  if (from.column_step != 1 && from.row_step == 1 && std::min(rows, columns) >= kSide) {
    // The last square of a line may overlap the one before it.
    for (int64_t j = 0; j < columns; j += kSide) {
      for (int64_t i = 0; i < rows; i += kSide) {
        const int64_t row = std::min(i, rows - kSide);
        const int64_t column = std::min(j, columns - kSide);
        TransposeSquare(from.at(row, column), from.column_step, to + row * to_step + column,
                        to_step);
      }
    }
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    const T* in = from.at(row, 0);
    T* out = to + row * to_step;
    int64_t j = 0;
    if (from.column_step == 1) {
      for (; j + kSide <= columns; j += kSide) hn::StoreU(hn::LoadU(d, in + j), d, out + j);
      if (j < columns) hn::StoreN(hn::LoadN(d, in + j, columns - j), d, out + j, columns - j);
    } else if (from.column_step == 2) {
      for (; j + kSide < columns; j += kSide) {
        const Vector<T> far = hn::LoadU(d, in + 2 * j + kSide);
        hn::StoreU(hn::ConcatEven(d, far, hn::LoadU(d, in + 2 * j)), d, out + j);
      }
      const int64_t rest = 2 * (columns - j) - 1;
      const Vector<T> far =
          rest > kSide ? hn::LoadN(d, in + 2 * j + kSide, rest - kSide) : hn::Zero(d);
      hn::StoreN(hn::ConcatEven(d, far, hn::LoadN(d, in + 2 * j, rest)), d, out + j, columns - j);
    } else {
      for (; j < columns; ++j) out[j] = in[j * from.column_step];
    }
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(BytesOfPanel);

int64_t PanelBytes() { return HWY_DYNAMIC_DISPATCH(BytesOfPanel)(); }

template <typename T>
void MultiplyTile(const Tile<T>& tile) {
  HWY_EXPORT_T(Loops, Multiply<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(tile);
}

template <typename T>
void AddDotProducts(const DotProducts<T>& products) {
  HWY_EXPORT_T(Loops, AddDots<T>);
  HWY_DYNAMIC_DISPATCH_T(Loops)(products);
}

template <typename T>
void CopyMatrix(Strided<const T> from, int64_t rows, int64_t columns, T* to, int64_t to_step) {
  HWY_EXPORT_T(Loops, Copy<T>);
  if (columns > 0) HWY_DYNAMIC_DISPATCH_T(Loops)(from, rows, columns, to, to_step);
}

#define OPFORGE_INSTANTIATE(T)                         \
  template void MultiplyTile(const Tile<T>&);          \
  template void AddDotProducts(const DotProducts<T>&); \
  template void CopyMatrix<T>(Strided<const T>, int64_t, int64_t, std::add_pointer_t<T>, int64_t);
OPFORGE_INSTANTIATE(float)
OPFORGE_INSTANTIATE(double)
OPFORGE_INSTANTIATE(int32_t)
OPFORGE_INSTANTIATE(int64_t)
#undef OPFORGE_INSTANTIATE

}  // namespace opforge::kernels
#endif
