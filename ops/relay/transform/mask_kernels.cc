// Kernels that choose each element by its position.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/create.decl.h"
#include "relay/transform/mask.decl.h"

namespace opforge::relay::kernels {
namespace {

// The elements that are worth a thread.
constexpr int64_t kGrain = int64_t{1} << 16;

template <typename Word>
Word WordOf(const Element& element) {
  Word word;
  std::memcpy(&word, element.data(), sizeof(word));
  return word;
}

template <typename Word>
void MarkClasses(const Tensor& indices, int64_t begin, int64_t end, const AxisSplit& parts, Word on,
                 Word* out) {
  constexpr int64_t kBlock = 512;
  // A negative index wraps to one that is too large.
  uint64_t classes[kBlock];
  int64_t column = begin % parts.inner;
  out += begin / parts.inner * parts.extent * parts.inner;
  for (int64_t at = begin; at < end; at += kBlock) {
    const int64_t count = std::min(kBlock, end - at);
    Convert(At(indices, at), indices.dtype(), classes, DType::kUInt64, count);
    for (int64_t i = 0; i < count; ++i) {
      if (classes[i] < static_cast<uint64_t>(parts.extent))
        out[classes[i] * parts.inner + column] = on;
      if (++column == parts.inner) {
        column = 0;
        out += parts.extent * parts.inner;
      }
    }
  }
}

// Masks one row of `data`: the `columns` runs of `inner` elements that share an index on axis 0.
template <typename Word, typename Masked>
void MaskRow(const Word* in, Word* out, int64_t columns, int64_t inner, Word mask, Masked masked) {
  if (inner == 1) {
    for (int64_t j = 0; j < columns; ++j) {
      // Written without a branch, which would be as hard to predict as the lengths.
      const auto select = static_cast<Word>(-static_cast<Word>(masked(j)));
      out[j] = (mask & select) | (in[j] & ~select);
    }
    return;
  }
  for (int64_t j = 0; j < columns; ++j) {
    if (masked(j)) {
      std::fill_n(out + j * inner, inner, mask);
    } else {
      std::copy_n(in + j * inner, inner, out + j * inner);
    }
  }
}

}  // namespace

absl::Status OneHot(const Tensor& indices, const Tensor& on_value, const Tensor& off_value,
                    const OneHotAttrs& attrs, Results& results) {
  const Tensor& result = results[0];
  if (result.size() == 0) return absl::OkStatus();
  FillWith(Element(off_value, result.dtype()), result);
  const Element on(on_value, result.dtype());
  const AxisSplit parts = SplitAt(result, attrs.axis);
  ParallelFor(indices.size(), kGrain / 4, [&](int64_t begin, int64_t end) {
    DispatchElement(result.dtype(), [&]<typename Word>() {
      MarkClasses(indices, begin, end, parts, WordOf<Word>(on), result.mutable_data<Word>());
    });
  });
  return absl::OkStatus();
}

absl::Status DynOneHot(const Tensor& indices, const Tensor& on_value, const Tensor& off_value,
                       const Tensor& /*depth*/, const OneHotAttrs& attrs, Results& results) {
  return OneHot(indices, on_value, off_value, attrs, results);
}

absl::Status SequenceMask(const Tensor& data, const Tensor& valid_length,
                          const SequenceMaskAttrs& attrs, Results& results) {
  if (data.size() == 0) return absl::OkStatus();
  absl::InlinedVector<double, 32> lengths(valid_length.size());
  Convert(valid_length.data(), valid_length.dtype(), lengths.data(), DType::kFloat64,
          valid_length.size());
  const Element mask(&attrs.mask_value, DType::kFloat64, data.dtype());
  const AxisSplit parts = SplitAt(data, 1);
  const int64_t pitch = parts.extent * parts.inner;
  ParallelFor(parts.outer, kGrain / pitch + 1, [&](int64_t begin, int64_t end) {
    DispatchSize(data.dtype(), [&]<typename Word>() {
      for (int64_t i = begin; i < end; ++i) {
        const auto mask_row = [&](auto masked) {
          MaskRow(data.data<Word>() + i * pitch, results[0].mutable_data<Word>() + i * pitch,
                  parts.extent, parts.inner, WordOf<Word>(mask), masked);
        };
        if (attrs.axis == 0) {
          mask_row([step = static_cast<double>(i), of = lengths.data()](int64_t item) {
            return step >= of[item];
          });
        } else {
          mask_row(
              [length = lengths[i]](int64_t step) { return static_cast<double>(step) >= length; });
        }
      }
    });
  });
  return absl::OkStatus();
}

absl::Status Trilu(const Tensor& data, const Tensor& k, const TriluAttrs& attrs, Results& results) {
  // A double holds every diagonal that matters, whatever its dtype.
  return KeepTriangle(data, ElementAs<double>(k), attrs.upper, results[0]);
}

absl::Status MatrixSetDiag(const Tensor& input, const Tensor& diagonal,
                           const MatrixSetDiagAttrs& attrs, Results& results) {
  if (input.size() == 0) return absl::OkStatus();
  CopyElements(input, results[0]);
  const int64_t rows = input.dim(-2);
  const int64_t columns = input.dim(-1);
  const int64_t matrices = input.size() / (rows * columns);
  const int64_t longest = diagonal.dim(-1);
  for (int64_t k = attrs.k1; k <= attrs.k2; ++k) {
    const int64_t row = std::max<int64_t>(-k, 0);
    const int64_t column = std::max<int64_t>(k, 0);
    const int64_t length = std::min(rows - row, columns - column);
    const bool right_aligned = k >= 0 ? attrs.super_diag_right_align : attrs.sub_diag_right_align;
    const int64_t start = (attrs.k2 - k) * longest + (right_aligned ? longest - length : 0);
    CopyStrided({{matrices, diagonal.size() / matrices, rows * columns}, {length, 1, columns + 1}},
                At(diagonal, start), MutableAt(results[0], row * columns + column),
                ElementSize(input));
  }
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
