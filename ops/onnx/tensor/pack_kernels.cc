// The kernels that store small codes in a stream of bits, and read them back.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/numeric/int128.h"
#include "onnx/tensor/pack.decl.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

// A group of codes is the digits of one number, which takes `width` bits of the stream.
struct Grouping {
  template <typename Fields>
  explicit Grouping(const Fields& attrs)
      : radix(attrs.radix.value_or(1 << attrs.bits.value_or(0))),
        size(attrs.group_size.value_or(1)) {
    uint64_t numbers = 1;
    for (int64_t i = 0; i < size; ++i) numbers *= radix;
    width = static_cast<int>(std::bit_width(numbers - 1));
  }

  uint64_t radix;
  int64_t size;
  int width = 0;
};

template <typename Word>
void PackLine(const uint8_t* codes, int64_t count, Word* words, int64_t stride,
              const Grouping& grouping) {
  constexpr int kBits = 8 * sizeof(Word);
  absl::uint128 pending = 0;
  int held = 0;
  int64_t written = 0;
  for (int64_t first = 0; first < count; first += grouping.size) {
    const int64_t end = std::min(first + grouping.size, count);
    uint64_t number = 0;
    for (int64_t i = end; i-- > first;)
      number = number * grouping.radix + codes[i * stride] % grouping.radix;
    pending |= absl::uint128{number} << held;
    for (held += grouping.width; held >= (end == count ? 1 : kBits); held -= kBits) {
      words[written++ * stride] = static_cast<Word>(pending);
      pending >>= kBits;
    }
  }
}

template <typename Word>
void UnpackLine(const Word* words, uint8_t* codes, int64_t count, int64_t stride,
                const Grouping& grouping) {
  constexpr int kBits = 8 * sizeof(Word);
  absl::uint128 pending = 0;
  int held = 0;
  int64_t read = 0;
  for (int64_t first = 0; first < count; first += grouping.size) {
    for (; held < grouping.width; held += kBits)
      pending |= absl::uint128{words[read++ * stride]} << held;
    uint64_t number = static_cast<uint64_t>(pending) & ((uint64_t{1} << grouping.width) - 1);
    pending >>= grouping.width;
    held -= grouping.width;
    for (int64_t i = first; i < std::min(first + grouping.size, count); ++i) {
      codes[i * stride] = number % grouping.radix;
      number /= grouping.radix;
    }
  }
}

// Calls `visit<Word>(start in codes, start in words, count, stride)` for each line along `axis`.
template <typename Visit>
absl::Status ForEachLine(const Tensor& codes, const Tensor& words, int64_t axis,
                         const Visit& visit) {
  if (codes.size() == 0) return absl::OkStatus();
  const AxisSplit plain = SplitAt(codes, axis);
  const AxisSplit packed = SplitAt(words, axis);
  ParallelFor(plain.num_lines(), GrainFor(8 * plain.extent), [&](int64_t begin, int64_t end) {
    DispatchSize(words.dtype(), [&]<typename Word>() {
      for (int64_t line = begin; line < end; ++line) {
        visit.template operator()<Word>(plain.line_start(line), packed.line_start(line),
                                        plain.extent, plain.inner);
      }
    });
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status Pack(const Tensor& x, const PackAttrs& attrs, Results& results) {
  const Grouping grouping(attrs);
  const auto pack = [&]<typename Word>(int64_t code, int64_t word, int64_t count, int64_t stride) {
    PackLine(x.data<uint8_t>() + code, count, results[0].mutable_data<Word>() + word, stride,
             grouping);
  };
  return ForEachLine(x, results[0], attrs.axis, pack);
}

absl::Status Unpack(const Tensor& x, const Tensor& /*count*/, const UnpackAttrs& attrs,
                    Results& results) {
  const Grouping grouping(attrs);
  const auto unpack = [&]<typename Word>(int64_t code, int64_t word, int64_t count,
                                         int64_t stride) {
    UnpackLine(x.data<Word>() + word, results[0].mutable_data<uint8_t>() + code, count, stride,
               grouping);
  };
  return ForEachLine(results[0], x, attrs.axis, unpack);
}

}  // namespace opforge::onnx::kernels
