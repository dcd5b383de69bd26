// The CPU multiplies four unsigned bytes by four signed ones at a time. So the left factor is
// shifted to be unsigned and the right to be signed, and their zero points with them. Those are
// then taken out of the finished sums:
//
//   sum((a - za) * (b - zb)) = sum(a * b) - zb * sum(a) - za * (sum(b) - k * zb)

#include "ops/kernels/support/byte_matmul.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <numeric>
#include <vector>

#include "hwy/aligned_allocator.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/matmul_tile.h"

// Highway compiles the rest of this file once per instruction set. Only this file also has a use
// for AVX-512 with VNNI.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (OPFORGE_UNUSED_TARGETS & ~HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/support/byte_matmul.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A panel holds this many lines of a factor. Its first row has the zero point of each line and its
// second their sums. Each later row has a quad of each line: four elements in one word.
constexpr int64_t kLines = 64;
constexpr int64_t kHeaderRows = 2;

using Words = hn::ScalableTag<int32_t>;
using Bytes = hn::Repartition<uint8_t, Words>;
using Sums = hn::Vec<Words>;

constexpr int64_t kLanes = hn::MaxLanes(Words());
// The sums of this many rows and vectors are kept in registers.
constexpr int kRows = 4;
constexpr int kVectors = HWY_REGISTERS >= 32 ? 4 : 2;
constexpr int32_t kOnes = 0x0101'0101;

HWY_INLINE Sums AddQuads(Sums left, Sums right, Sums sums) {
  return hn::SumOfMulQuadAccumulate(Words(), hn::BitCast(hn::Repartition<uint8_t, Words>(), left),
                                    hn::BitCast(hn::Repartition<int8_t, Words>(), right), sums);
}

// What makes a left factor unsigned, or a right one signed.
struct Shift {
  Shift(const ByteFactor& factor, bool is_left)
      : flip(is_left == (factor.dtype == DType::kInt8) ? 0x80 : 0),
        amount(is_left ? flip : -flip) {}

  // The zero point of a line, once it is shifted.
  int32_t ZeroOf(const ByteFactor& factor, int64_t line) const {
    return amount + (factor.zeros ? factor.zeros[line * factor.zero_step] : 0);
  }

  // The bit to toggle in each element, and what that adds to it.
  uint8_t flip;
  int32_t amount;
};

// Fills `whole` rows of quads with `count` lines.
void PackQuads(const uint8_t* lines, const ByteFactor& factor, int64_t count, int64_t whole,
               int32_t* HWY_RESTRICT quads) {
  const int64_t step = factor.depth_step;
  if (step != 1) {
    const Bytes d;
    for (int64_t q = 0; q < whole; ++q) {
      for (int64_t line = 0; line < count; line += 4 * kLanes) {
        const auto load = [&](int64_t i) HWY_ATTR {
          const uint8_t* in = lines + (4 * q + i) * step + line;
          return count - line >= 4 * kLanes ? hn::LoadU(d, in) : hn::LoadN(d, in, count - line);
        };
        hn::StoreInterleaved4(load(0), load(1), load(2), load(3), d,
                              reinterpret_cast<uint8_t*>(quads + q * kLines + line));
      }
    }
  } else if (factor.line_step % 4 == 0 && reinterpret_cast<uintptr_t>(lines) % 4 == 0) {
    CopyMatrix<int32_t>({reinterpret_cast<const int32_t*>(lines), 1, factor.line_step / 4}, whole,
                        count, quads, kLines);
  } else {
    for (int64_t line = 0; line < count; ++line) {
      for (int64_t q = 0; q < whole; ++q) {
        std::memcpy(quads + q * kLines + line, lines + line * factor.line_step + 4 * q, 4);
      }
    }
  }
}

// Packs the lines from `first` on, of which the factor has `lines`.
void PackPanel(const ByteFactor& factor, bool is_left, int64_t first, int64_t lines, int64_t k,
               int32_t* panel) {
  const int64_t count = std::min(kLines, lines - first);
  const int64_t rows = kHeaderRows + CeilDiv(k, 4);
  const Shift shift(factor, is_left);
  const uint8_t* data = factor.data + first * factor.line_step;
  if (count < kLines) std::fill_n(panel, rows * kLines, 0);
  PackQuads(data, factor, count, k / 4, panel + kHeaderRows * kLines);
  if (k % 4 != 0) {
    // The last quads are filled up with what the shift turns into zeros.
    auto* last = reinterpret_cast<uint8_t*>(panel + (rows - 1) * kLines);
    std::fill_n(last, 4 * kLines, shift.flip);
    for (int64_t i = k / 4 * 4; i < k; ++i) {
      for (int64_t line = 0; line < count; ++line) {
        last[4 * line + i % 4] = data[line * factor.line_step + i * factor.depth_step];
      }
    }
  }
  for (int64_t line = 0; line < count; ++line) panel[line] = shift.ZeroOf(factor, first + line);
  const Words d;
  const Sums ones = hn::Set(d, kOnes);
  const Sums flips = hn::BitCast(d, hn::Set(Bytes(), shift.flip));
  for (int64_t line = 0; line < count; line += kVectors * kLanes) {
    Sums sums[kVectors] = {};
    for (int64_t row = kHeaderRows; row < rows; ++row) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        int32_t* at = panel + row * kLines + line + v * kLanes;
        const Sums quads = hn::Xor(hn::LoadU(d, at), flips);
        hn::StoreU(quads, d, at);
        sums[v] = is_left ? AddQuads(quads, ones, sums[v]) : AddQuads(ones, quads, sums[v]);
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, panel + kLines + line + v * kLanes);
  }
}

// Takes out the zero points, and stores at most `count` sums. `a` and `b` point at lines of panels.
HWY_INLINE void StoreSums(Sums sums, const int32_t* a, const int32_t* b, int64_t k, int64_t count,
                          int32_t* c) {
  const Words d;
  const Sums b_zeros = hn::LoadU(d, b);
  const Sums b_sums =
      hn::NegMulAdd(hn::Set(d, static_cast<int32_t>(k)), b_zeros, hn::LoadU(d, b + kLines));
  sums = hn::NegMulAdd(b_zeros, hn::Set(d, a[kLines]), sums);
  hn::StoreN(hn::NegMulAdd(hn::Set(d, a[0]), b_sums, sums), d, c, count);
}

// Multiplies kRows lines of a left panel by kVectors vectors of lines of a right one. If anything
// but a store follows the loop, GCC keeps each sum in two registers and copies between them.
HWY_NOINLINE void SumBlock(const int32_t* a, const int32_t* b, int64_t k, int32_t* out) {
  const Words d;
  const int64_t end = (kHeaderRows + CeilDiv(k, 4)) * kLines;
  Sums sums[kRows * kVectors];
#pragma GCC unroll 16
  for (Sums& sum : sums) sum = hn::Zero(d);
  for (int64_t at = kHeaderRows * kLines; at < end; at += kLines) {
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = AddQuads(hn::Set(d, a[at + i / kVectors]),
                         hn::LoadU(d, b + at + i % kVectors * kLanes), sums[i]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) hn::Store(sums[i], d, out + i * kLanes);
}

// Multiplies two panels into `rows` by `columns` elements of c.
void MultiplyPanels(const int32_t* left, const int32_t* right, int64_t k, int64_t rows,
                    int64_t columns, int32_t* c, int64_t c_stride) {
  constexpr int64_t kWidth = kVectors * kLanes;
  HWY_ALIGN int32_t sums[kRows * kWidth];
  for (int64_t row = 0; row < rows; row += kRows) {
    for (int64_t column = 0; column < columns; column += kWidth) {
      SumBlock(left + row, right + column, k, sums);
      for (int64_t r = 0; r < std::min<int64_t>(kRows, rows - row); ++r) {
        for (int64_t j = 0; j < std::min(kWidth, columns - column); j += kLanes) {
          StoreSums(hn::Load(Words(), sums + r * kWidth + j), left + row + r, right + column + j, k,
                    columns - column - j, c + (row + r) * c_stride + column + j);
        }
      }
    }
  }
}

// For so few rows of `a` that packing `b` would take longer than the product. The elements of each
// line of `b` are neighbours.
void RunDots(int64_t m, int64_t n, int64_t k, const ByteFactor& a, const ByteFactor& b,
             int32_t* c) {
  const Shift a_shift(a, /*is_left=*/true);
  const Shift b_shift(b, /*is_left=*/false);
  std::vector<uint8_t> left(m * k);
  std::vector<uint32_t> left_sums(m);
  for (int64_t i = 0; i < m; ++i) {
    uint8_t* HWY_RESTRICT row = &left[i * k];
    for (int64_t j = 0; j < k; ++j)
      row[j] = a.data[i * a.line_step + j * a.depth_step] ^ a_shift.flip;
    left_sums[i] = std::accumulate(row, row + k, uint32_t{0});
  }
  ParallelFor(CeilDiv(n, kRows), GrainFor(m * k / 4), [&](int64_t begin, int64_t end) HWY_ATTR {
    const Words d;
    const Bytes bytes;
    const auto flips = hn::Set(bytes, b_shift.flip);
    for (int64_t first = begin * kRows; first < end * kRows; first += kRows) {
      // After the last line, that line is computed again.
      const auto line_of = [&](int r) { return std::min(first + r, n - 1); };
      for (int64_t i = 0; i < m; ++i) {
        Sums products[kRows] = {};
        Sums sums[kRows] = {};
        const auto add = [&](const auto& load) HWY_ATTR {
          const Sums quads = hn::BitCast(d, load(&left[i * k], hn::Zero(bytes)));
#pragma GCC unroll 4
          for (int r = 0; r < kRows; ++r) {
            const Sums right =
                hn::BitCast(d, hn::Xor(load(b.data + line_of(r) * b.line_step, flips), flips));
            products[r] = AddQuads(quads, right, products[r]);
            sums[r] = AddQuads(hn::Set(d, kOnes), right, sums[r]);
          }
        };
        int64_t j = 0;
        for (; j + 4 * kLanes <= k; j += 4 * kLanes) {
          add([&](const uint8_t* line, auto) HWY_ATTR { return hn::LoadU(bytes, line + j); });
        }
        if (j < k) {
          add([&](const uint8_t* line, auto filler)
                  HWY_ATTR { return hn::LoadNOr(filler, bytes, line + j, k - j); });
        }
        const int32_t a_zero = a_shift.ZeroOf(a, i);
        const uint32_t a_sum = left_sums[i] - static_cast<uint32_t>(k) * a_zero;
#pragma GCC unroll 4
        for (int r = 0; r < kRows; ++r) {
          const uint32_t sum =
              hn::ReduceSum(d, hn::NegMulAdd(hn::Set(d, a_zero), sums[r], products[r]));
          c[i * n + line_of(r)] = static_cast<int32_t>(sum - a_sum * b_shift.ZeroOf(b, line_of(r)));
        }
      }
    }
  });
}

// For one row of `a`, if the lines of `b` are neighbours. Its elements, of type B, are widened in
// the order in which they lie, as gathering quads would take longer than the product.
template <typename B>
void RunRow(int64_t n, int64_t k, const ByteFactor& a, const ByteFactor& b, int32_t* c) {
  constexpr int kDepth = 8;
  // After the last element come zeros, by which the last line of `b` is multiplied again.
  std::vector<uint32_t> left(k + kDepth);
  const Shift shift(a, /*is_left=*/true);
  for (int64_t i = 0; i < k; ++i)
    left[i] = (a.data[i * a.depth_step] ^ shift.flip) - shift.ZeroOf(a, 0);
  const uint32_t total = std::accumulate(left.begin(), left.end(), uint32_t{0});
  const int64_t vectors = CeilDiv(n, kLanes);
  ParallelFor(
      vectors, std::max(GrainFor(k), vectors / NumThreads()),
      [&](int64_t begin, int64_t end) HWY_ATTR {
        const Words d;
        const hn::Rebind<B, Words> narrow;
        const int64_t last = std::min(n, end * kLanes);
        for (int64_t j = begin * kLanes; j < last; ++j) {
          c[j] = b.zeros ? static_cast<int32_t>(-total * b.zeros[j * b.zero_step]) : 0;
        }
        for (int64_t i = 0; i < k; i += kDepth) {
          const B* rows[kDepth];
          Sums factors[kDepth];
#pragma GCC unroll 8
          for (int r = 0; r < kDepth; ++r) {
            rows[r] = reinterpret_cast<const B*>(b.data) + std::min(i + r, k - 1) * b.depth_step;
            factors[r] = hn::Set(d, static_cast<int32_t>(left[i + r]));
          }
          const auto add = [&](Sums sums, const auto& load) HWY_ATTR {
#pragma GCC unroll 8
            for (int r = 0; r < kDepth; ++r) {
              sums = hn::MulAdd(hn::PromoteTo(d, load(rows[r])), factors[r], sums);
            }
            return sums;
          };
          int32_t* const out = c;
          int64_t j = begin * kLanes;
          const auto whole = [&](const B* row) HWY_ATTR { return hn::LoadU(narrow, row + j); };
          const auto part = [&](const B* row)
                                HWY_ATTR { return hn::LoadN(narrow, row + j, last - j); };
          for (; j + kLanes <= last; j += kLanes)
            hn::StoreU(add(hn::LoadU(d, out + j), whole), d, out + j);
          if (j < last)
            hn::StoreN(add(hn::LoadN(d, out + j, last - j), part), d, out + j, last - j);
        }
      });
}

using Panels = hwy::AlignedFreeUniquePtr<int32_t[]>;

Panels AllocatePanels(int64_t words) {
  Panels panels = hwy::AllocateAligned<int32_t>(words);
  if (panels == nullptr) throw std::bad_alloc();
  return panels;
}

void RunProduct(int64_t m, int64_t n, int64_t k, const ByteFactor& a, const ByteFactor& b,
                int32_t* c) {
  if (m < kRows && b.depth_step == 1 && k >= kLines) return RunDots(m, n, k, a, b, c);
  if (m == 1 && b.line_step == 1) {
    return (b.dtype == DType::kInt8 ? RunRow<int8_t> : RunRow<uint8_t>)(n, k, a, b, c);
  }
  const int64_t panel_size = (kHeaderRows + CeilDiv(k, 4)) * kLines;
  const int64_t left_panels = CeilDiv(m, kLines);
  const int64_t right_panels = CeilDiv(n, kLines);
  const Panels left = AllocatePanels(left_panels * panel_size);
  ParallelFor(left_panels, GrainFor(panel_size), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      PackPanel(a, /*is_left=*/true, i * kLines, m, k, &left[i * panel_size]);
    }
  });
  // A panel of the right factor is packed just before its use, and so stays in the cache.
  ParallelFor(left_panels * right_panels, GrainFor(panel_size), [&](int64_t begin, int64_t end) {
    const Panels right = AllocatePanels(panel_size);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t row = i % left_panels * kLines;
      const int64_t column = i / left_panels * kLines;
      if (i == begin || row == 0) PackPanel(b, /*is_left=*/false, column, n, k, right.get());
      MultiplyPanels(&left[row / kLines * panel_size], right.get(), k, std::min(kLines, m - row),
                     std::min(kLines, n - column), c + row * n + column, n);
    }
  });
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(RunProduct);

void MultiplyBytes(int64_t m, int64_t n, int64_t k, const ByteFactor& a, const ByteFactor& b,
                   int32_t* c) {
  HWY_DYNAMIC_DISPATCH(RunProduct)(m, n, k, a, b, c);
}

}  // namespace opforge::kernels
#endif
