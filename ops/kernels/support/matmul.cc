#include "ops/kernels/support/matmul.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "opforge/core/cancel.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/matmul_tile.h"

namespace opforge::kernels {
namespace {

// Multiplications that are worth a thread.
constexpr int64_t kGrain = 1 << 20;
// The right factor is packed a block at a time, which stays in the second-level cache.
constexpr int64_t kBlockBytes = 128 << 10;
constexpr int64_t kBlockDepth = 256;
// A factor that is read only once is not packed. Then few of its rows are read side by side, unless
// they are short, or the sums so long that they would be rounded too often.
constexpr int64_t kLeastDepth = 8;
constexpr int64_t kLeastUnpacked = 4096;
// Up to so many lines of one factor, dot products are quicker than tiles.
constexpr int64_t kFewLines = 4;

// c = a * b + biases, or c += a * b.
template <typename T>
struct Product {
  Product Rows(int64_t first, int64_t count) const {
    return {
        count,     n, k, a.From(first, 0), b, c.From(first, 0), biases ? biases + first : biases,
        accumulate};
  }
  Product Columns(int64_t first, int64_t count) const {
    return {m, count, k, a, b.From(0, first), c.From(0, first), biases, accumulate};
  }

  int64_t m;
  int64_t n;
  int64_t k;
  Strided<const T> a;
  Strided<const T> b;
  Strided<T> c;
  const T* biases;
  bool accumulate;
};

template <typename T>
Strided<const T> StepsOf(const MatrixView<T>& view) {
  const Strided<const T> stored = {view.data, view.stride};
  return view.transposed ? stored.Transposed() : stored;
}

// Sets c to what the sums are added to.
template <typename T>
void Start(const Product<T>& product) {
  for (int64_t i = 0; i < product.m && !product.accumulate; ++i) {
    std::fill_n(product.c.at(i, 0), product.n, product.biases ? product.biases[i] : T{0});
  }
}

// `few` is copied a piece at a time, unless the elements of its rows are neighbours already.
template <typename T>
void MultiplyByDots(const DotProducts<T>& whole) {
  constexpr int64_t kPiece = 2048;
  const int64_t grain = GrainFor(kTileRows * whole.depth * whole.columns / 4);
  ParallelFor(CeilDiv(whole.rows, kTileRows), grain, [&](int64_t begin, int64_t end) {
    alignas(kMostVectorBytes) std::array<T, kFewLines * kPiece> copy;
    const int64_t row = begin * kTileRows;
    const int64_t piece = whole.few.column_step == 1 ? whole.depth : kPiece;
    for (int64_t k = 0; k < whole.depth; k += piece) {
      const int64_t depth = std::min(piece, whole.depth - k);
      Strided<const T> few = whole.few.From(0, k);
      if (few.column_step != 1) {
        CopyMatrix(few, whole.columns, depth, copy.data(), kPiece);
        few = {copy.data(), kPiece};
      }
      AddDotProducts<T>({std::min(end * kTileRows, whole.rows) - row, whole.columns, depth,
                         whole.many.From(row, k), few, whole.c.From(row, 0)});
    }
  });
}

// Asks for a block of b a few cache lines at a time, so that it arrives during the work on the
// block before it.
template <typename T>
class Prefetcher {
 public:
  Prefetcher() = default;
  Prefetcher(Strided<const T> block, int64_t rows, int64_t columns, int64_t turns)
      : block_(block.column_step == 1 ? block : block.Transposed()),
        rows_(block.column_step == 1 ? rows : columns),
        columns_(block.column_step == 1 ? columns : rows),
        share_(rows_ / turns + 1) {}

  void TakeTurn() {
    constexpr int64_t kLine = 64 / sizeof(T);
    for (const int64_t end = std::min(rows_, row_ + share_); row_ < end; ++row_) {
      for (int64_t j = 0; j < columns_; j += kLine) __builtin_prefetch(block_.at(row_, j), 0, 2);
    }
  }

 private:
  Strided<const T> block_ = {};
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t share_ = 0;
  int64_t row_ = 0;
};

// Multiplies by blocks of b that have at most `most_depth` rows. Unless they are to be packed, the
// rows of b must be whole vectors.
template <typename T>
void MultiplyByTiles(const Product<T>& product, int64_t most_depth, bool pack) {
  constexpr int64_t kBlock = kBlockBytes / sizeof(T);
  alignas(kMostVectorBytes) std::array<T, kBlock> block;
  std::array<int64_t, kBlockDepth> offsets;
  const int64_t panel = PanelBytes() / static_cast<int64_t>(sizeof(T));
  const int64_t layers = CeilDiv(product.k, most_depth);
  const int64_t step = CeilDiv(product.k, layers);
  const int64_t width = kBlock / step / panel * panel;
  // A tile is the work of a few rows on a full block. The last one takes the rows that are left.
  const int64_t height = kTileRows * std::max<int64_t>(width / product.n, 1);
  const int64_t tiles = std::max<int64_t>(product.m / height, 1);
  for (int64_t k = 0; k < step; ++k) offsets[k] = k * (pack ? panel : product.b.row_step);
  for (int64_t column = 0; column < product.n; column += width) {
    const int64_t columns = std::min(width, product.n - column);
    for (int64_t k = 0; k < product.k; k += step) {
      const int64_t depth = std::min(step, product.k - k);
      for (int64_t j = 0; j < columns && pack; j += panel) {
        // Lanes that are left over are computed too, and should not hold subnormal numbers.
        if (columns - j < panel) std::fill_n(&block[j * depth], panel * depth, T{0});
        CopyMatrix(product.b.From(k, column + j), depth, std::min(panel, columns - j),
                   &block[j * depth], panel);
      }
      const int64_t next_k = k + step < product.k ? k + step : 0;
      const int64_t next_column = next_k == 0 ? column + width : column;
      Prefetcher<T> prefetcher;
      if (pack && next_column < product.n) {
        prefetcher = {product.b.From(next_k, next_column), std::min(step, product.k - next_k),
                      std::min(width, product.n - next_column), tiles};
      }
      for (int64_t tile = 0; tile < tiles; ++tile) {
        ThrowIfCancelled();
        prefetcher.TakeTurn();
        const int64_t row = tile * height;
        const Product<T> part = product.Rows(row, tile + 1 < tiles ? height : product.m - row);
        MultiplyTile<T>({.rows = part.m,
                         .columns = columns,
                         .depth = depth,
                         .a = part.a.From(0, k),
                         .b = pack ? block.data() : part.b.at(k, column),
                         .offsets = offsets.data(),
                         .panel_step = pack ? panel * depth : panel,
                         .c = part.c.From(0, column),
                         .biases = part.biases,
                         .accumulate = part.accumulate || k > 0});
      }
    }
  }
}

// How the work is shared does not change the order of any sum.
template <typename T>
void Multiply(const Product<T>& product) {
  if (product.k == 0) return Start(product);
  const bool long_lines = product.k >= 8 * std::min(product.m, product.n) &&
                          std::min(product.m, product.n) <= kFewLines;
  if (long_lines && product.n <= kFewLines && product.a.column_step == 1) {
    Start(product);
    return MultiplyByDots<T>(
        {product.m, product.n, product.k, product.a, product.b.Transposed(), product.c});
  }
  if (long_lines && product.m <= kFewLines && product.b.row_step == 1) {
    Start(product);
    return MultiplyByDots<T>({product.n, product.m, product.k, product.b.Transposed(), product.a,
                              product.c.Transposed()});
  }
  const bool read_once = product.m <= kTileRows && product.b.column_step == 1;
  const int64_t shallow =
      std::max({kLeastDepth, kLeastUnpacked / product.n, product.k / kBlockDepth});
  const int64_t depth = read_once ? std::min(shallow, kBlockDepth) : kBlockDepth;
  // Each thread packs the whole of b unless the columns are shared out.
  constexpr int64_t kPanel = kMostPanelBytes / sizeof(T);
  const bool by_rows = product.m > product.n;
  const int64_t unit = by_rows ? kTileRows : kPanel;
  const int64_t extent = std::max(product.m, product.n);
  const int64_t units = CeilDiv(extent, unit);
  const int64_t work = std::max(std::min(product.m, product.n), kTileRows) * product.k;
  const int64_t grain = std::max(kGrain / unit / work + 1, units / NumThreads());
  ParallelFor(units, grain, [&](int64_t begin, int64_t end) {
    const int64_t count = std::min(end * unit, extent) - begin * unit;
    const Product<T> part =
        by_rows ? product.Rows(begin * unit, count) : product.Columns(begin * unit, count);
    constexpr int64_t kVector = kMostVectorBytes / sizeof(T);
    const int64_t direct = read_once ? part.n / kVector * kVector : 0;
    if (direct > 0) MultiplyByTiles(part.Columns(0, direct), depth, /*pack=*/false);
    if (direct < part.n)
      MultiplyByTiles(part.Columns(direct, part.n - direct), depth, /*pack=*/true);
  });
}

}  // namespace

template <typename T>
void MatMul(const MatrixProduct<T>& product) {
  if (product.m == 0 || product.n == 0) return;
  const Strided<const T> a = StepsOf(product.a);
  const Strided<const T> b = StepsOf(product.b);
  if (product.n == 1 && product.c_stride == 1 && product.a.transposed && !product.biases) {
    // As a row, the result fills the vectors.
    return Multiply<T>({1,
                        product.m,
                        product.k,
                        b.Transposed(),
                        a.Transposed(),
                        {product.c, product.m},
                        nullptr,
                        product.accumulate});
  }
  Multiply<T>({product.m,
               product.n,
               product.k,
               a,
               b,
               {product.c, product.c_stride},
               product.biases,
               product.accumulate});
}

template void MatMul(const MatrixProduct<float>&);
template void MatMul(const MatrixProduct<double>&);
template void MatMul(const MatrixProduct<int32_t>&);
template void MatMul(const MatrixProduct<int64_t>&);

}  // namespace opforge::kernels
