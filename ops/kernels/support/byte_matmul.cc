// The CPU multiplies four unsigned bytes by four signed ones at a time. So the left factor is
// shifted to be unsigned and the right to be signed, and their zero points with them. Those are
// then taken out of the finished sums:
//
//   sum((a - za) * (b - zb)) = sum(a * b) - zb * sum(a) - za * (sum(b) - k * zb)

#include "ops/kernels/support/byte_matmul.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include "opforge/eval/parallel.h"
#include "ops/kernels/support/extents.h"

// Highway compiles the rest of this file once per instruction set. Only this file also has a use
// for AVX-512 with VNNI.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_SSE4 | HWY_SSSE3)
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
constexpr int64_t kLines = 32;
constexpr int64_t kHeaderRows = 2;

using Words = hn::CappedTag<int32_t, kLines / 2>;
using Sums = hn::Vec<Words>;

HWY_INLINE Sums AddQuads(Sums left, Sums right, Sums sums) {
  return hn::SumOfMulQuadAccumulate(Words(), hn::BitCast(hn::Repartition<uint8_t, Words>(), left),
                                    hn::BitCast(hn::Repartition<int8_t, Words>(), right), sums);
}

// Fills the rows of quads with `count` lines. `flip` is the bit to toggle in each element.
void PackQuads(const uint8_t* lines, const ByteFactor& factor, int64_t count, int64_t k,
               uint32_t flip, uint32_t* HWY_RESTRICT quads) {
  const int64_t whole = k / 4;
  const int64_t step = factor.depth_step;
  const uint32_t flips = flip * 0x0101'0101;
  if (step == 1) {
    for (int64_t line = 0; line < count; ++line) {
      const uint8_t* in = lines + line * factor.line_step;
      for (int64_t q = 0; q < whole; ++q) {
        uint32_t word;
        std::memcpy(&word, in + 4 * q, sizeof(word));
        quads[q * kLines + line] = word ^ flips;
      }
    }
  } else {
    for (int64_t q = 0; q < whole; ++q) {
      const uint8_t* in = lines + 4 * q * step;
      for (int64_t line = 0; line < count; ++line) {
        const uint32_t low = in[line] | in[line + step] << 8U;
        const uint32_t high = in[line + 2 * step] | in[line + 3 * step] << 8U;
        quads[q * kLines + line] = (low | high << 16U) ^ flips;
      }
    }
  }
  if (4 * whole == k) return;
  uint32_t* last = quads + whole * kLines;
  std::fill_n(last, kLines, 0);
  for (int64_t i = 4 * whole; i < k; ++i) {
    for (int64_t line = 0; line < count; ++line) {
      last[line] |= (lines[line * factor.line_step + i * step] ^ flip) << (i % 4 * 8);
    }
  }
}

// Packs the lines from `first` on, of which the factor has `lines`.
void PackPanel(const ByteFactor& factor, bool is_left, int64_t first, int64_t lines, int64_t k,
               int32_t* panel) {
  const int64_t count = std::min(kLines, lines - first);
  const int64_t rows = kHeaderRows + (k + 3) / 4;
  if (count < kLines) std::fill_n(panel, rows * kLines, 0);
  const bool shifts = is_left == (factor.dtype == DType::kInt8);
  PackQuads(factor.data + first * factor.line_step, factor, count, k, shifts ? 0x80 : 0,
            reinterpret_cast<uint32_t*>(panel + kHeaderRows * kLines));
  const int32_t shift = !shifts ? 0 : is_left ? 128 : -128;
  for (int64_t line = 0; line < count; ++line) {
    panel[line] = shift + (factor.zeros ? factor.zeros[(first + line) * factor.zero_step] : 0);
  }
  const Words d;
  const Sums ones = hn::Set(d, 0x0101'0101);
  for (int64_t line = 0; line < kLines; line += static_cast<int64_t>(hn::Lanes(d))) {
    Sums sums = hn::Zero(d);
    for (int64_t row = kHeaderRows; row < rows; ++row) {
      const Sums quads = hn::LoadU(d, panel + row * kLines + line);
      sums = is_left ? AddQuads(quads, ones, sums) : AddQuads(ones, quads, sums);
    }
    hn::StoreU(sums, d, panel + kLines + line);
  }
}

// Takes out the zero points, and stores at most `count` sums. `a` and `b` point at lines of panels.
HWY_INLINE void StoreSums(Sums sums, const int32_t* a, const int32_t* b, int64_t k, int64_t count,
                          int32_t* c) {
  if (count <= 0) return;
  const Words d;
  const Sums b_zeros = hn::LoadU(d, b);
  const Sums b_sums =
      hn::NegMulAdd(hn::Set(d, static_cast<int32_t>(k)), b_zeros, hn::LoadU(d, b + kLines));
  sums = hn::NegMulAdd(b_zeros, hn::Set(d, a[kLines]), sums);
  hn::StoreN(hn::NegMulAdd(hn::Set(d, a[0]), b_sums, sums), d, c, count);
}

// Multiplies two panels into `rows` by `columns` elements of c, four rows by two vectors at a time.
void MultiplyPanels(const int32_t* left, const int32_t* right, int64_t k, int64_t rows,
                    int64_t columns, int32_t* c, int64_t c_stride) {
  const Words d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t end = (kHeaderRows + (k + 3) / 4) * kLines;
  for (int64_t row = 0; row < rows; row += 4) {
    for (int64_t column = 0; column < columns; column += 2 * lanes) {
      const int32_t* a = left + row;
      const int32_t* b = right + column;
      // Scalable vectors cannot form an array.
      Sums s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;  // NOLINT(readability-isolate-declaration)
      Sums t0 = s0, t1 = s0, t2 = s0, t3 = s0;           // NOLINT(readability-isolate-declaration)
      for (int64_t at = kHeaderRows * kLines; at < end; at += kLines) {
        const Sums near = hn::LoadU(d, b + at);
        const Sums far = hn::LoadU(d, b + at + lanes);
        const auto add = [&](int r, Sums& s, Sums& t) HWY_ATTR {
          const Sums quad = hn::Set(d, a[at + r]);
          s = AddQuads(quad, near, s);
          t = AddQuads(quad, far, t);
        };
        add(0, s0, t0);
        add(1, s1, t1);
        add(2, s2, t2);
        add(3, s3, t3);
      }
      const auto store = [&](int r, Sums s, Sums t) HWY_ATTR {
        if (row + r >= rows) return;
        int32_t* out = c + (row + r) * c_stride + column;
        StoreSums(s, a + r, b, k, columns - column, out);
        StoreSums(t, a + r, b + lanes, k, columns - column - lanes, out + lanes);
      };
      store(0, s0, t0);
      store(1, s1, t1);
      store(2, s2, t2);
      store(3, s3, t3);
    }
  }
}

void RunProduct(int64_t m, int64_t n, int64_t k, const ByteFactor& a, const ByteFactor& b,
                int32_t* c) {
  const int64_t panel_size = (kHeaderRows + (k + 3) / 4) * kLines;
  const int64_t left_panels = (m + kLines - 1) / kLines;
  const int64_t right_panels = (n + kLines - 1) / kLines;
  const auto left = std::make_unique_for_overwrite<int32_t[]>(left_panels * panel_size);
  ParallelFor(left_panels, GrainFor(panel_size), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      PackPanel(a, /*is_left=*/true, i * kLines, m, k, &left[i * panel_size]);
    }
  });
  // A panel of the right factor is packed just before its use, and so stays in the cache.
  ParallelFor(left_panels * right_panels, GrainFor(panel_size), [&](int64_t begin, int64_t end) {
    const auto right = std::make_unique_for_overwrite<int32_t[]>(panel_size);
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
