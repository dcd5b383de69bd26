#include "ops/kernels/math/random.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/vector_math.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kBlock = 512;

// Reads `count` words from `first` on, of a draw of `total`.
void ReadWords(const RandomStream& stream, int64_t total, int64_t first, int64_t count,
               uint64_t* out) {
  const int64_t end = first + count;
  while (first < end) {
    const int64_t group = first / 4;
    RandomWords counter = stream.counter;
    if (group < total / 4) {
      for (uint64_t& word : counter) word += group;
    } else {  // The last few words, which do not make four.
      counter[3] += total / 4 * 4;
    }
    int64_t taken = first % 4 == 0 ? (end - first) / 4 * 4 : 0;
    if (taken > 0) {
      ThreefrySeries(stream.key, counter, taken / 4, out);
    } else {
      taken = std::min(4 - first % 4, end - first);
      std::copy_n(Threefry(stream.key, counter).begin() + first % 4, taken, out);
    }
    first += taken;
    out += taken;
  }
}

// The same as numbers in [0, 1). `count` is at most kBlock.
template <typename T>
void ReadFractions(const RandomStream& stream, int64_t total, int64_t first, int64_t count,
                   T* out) {
  using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr int kDropped = 8 * sizeof(T) - (std::numeric_limits<T>::digits - 1);
  uint64_t words[kBlock];
  ReadWords(stream, total, first, count, words);
  std::transform(words, words + count, out, [](uint64_t word) {
    // The bits become the fraction of a number from 1 to 2.
    return std::bit_cast<T>(static_cast<Word>(word) >> kDropped | std::bit_cast<Word>(T{1})) - 1;
  });
}

// Fills a result of floats with `offset + scale * x`, where `draw(first, count, x)` gives a block.
template <typename Draw>
void DrawFloats(double offset, double scale, const Tensor& result, const Draw& draw) {
  ParallelFor(result.size(), GrainFor(16), [&](int64_t begin, int64_t end) {
    DispatchFloat(result.dtype(), [&]<typename T>() {
      T block[kBlock];
      for (int64_t first = begin; first < end; first += kBlock) {
        const int64_t count = std::min(kBlock, end - first);
        draw(first, count, block);
        for (int64_t i = 0; i < count; ++i) {
          block[i] = block[i] * static_cast<T>(scale) + static_cast<T>(offset);
        }
        Convert(block, DTypeOf<T>(), MutableAt(result, first), result.dtype(), count);
      }
    });
  });
}

}  // namespace

void DrawWords(const RandomStream& stream, const Tensor& result) {
  ParallelFor(result.size(), GrainFor(16), [&](int64_t begin, int64_t end) {
    ReadWords(stream, result.size(), begin, end - begin, result.mutable_data<uint64_t>() + begin);
  });
}

void DrawUniform(const RandomStream& stream, double low, double high, const Tensor& result) {
  DrawFloats(low, high - low, result, [&](int64_t first, int64_t count, auto* out) {
    ReadFractions(stream, result.size(), first, count, out);
  });
}

// By the method of Box and Muller.
void DrawNormal(const RandomStream& stream, double mean, double scale, const Tensor& result) {
  DrawFloats(mean, scale, result, [&]<typename T>(int64_t first, int64_t count, T* out) {
    T angles[kBlock];
    ReadFractions(stream, 2 * result.size(), first, count, out);
    ReadFractions(stream, 2 * result.size(), result.size() + first, count, angles);
    for (int64_t i = 0; i < count; ++i) {
      out[i] = 1 - out[i];
      angles[i] *= 2 * std::numbers::pi_v<T>;
    }
    ApplyMath(MathFunction::kLog, out, out, count);
    ApplyMath(MathFunction::kSin, angles, angles, count);
    for (int64_t i = 0; i < count; ++i) out[i] = std::sqrt(-2 * out[i]) * angles[i];
  });
}

absl::Status DrawClasses(const RandomStream& stream, const Tensor& weights, bool logarithms,
                         const Tensor& result) {
  if (result.size() == 0) return absl::OkStatus();
  const int64_t classes = weights.dim(-1);
  const int64_t draws = result.dim(-1);
  std::vector<double> sums(classes);
  for (int64_t row = 0; row < result.size() / draws; ++row) {
    Convert(At(weights, row * classes), weights.dtype(), sums.data(), DType::kFloat64, classes);
    const double largest = logarithms && classes > 0 ? std::ranges::max(sums) : 0;
    double total = 0;
    for (double& sum : sums)
      sum = total += logarithms ? std::exp(sum - largest) : std::max(sum, 0.0);
    if (!(total > 0 && std::isfinite(total))) {
      return ValueError("the weights of row ", row, " add up to ", total,
                        ", which is no distribution");
    }
    for (int64_t first = row * draws; first < (row + 1) * draws; first += kBlock) {
      ThrowIfCancelled();
      const int64_t count = std::min(kBlock, (row + 1) * draws - first);
      float fractions[kBlock];
      int64_t drawn[kBlock];
      ReadFractions(stream, result.size(), first, count, fractions);
      std::transform(fractions, fractions + count, drawn, [&](float fraction) {
        return std::upper_bound(sums.begin(), sums.end() - 1, fraction * total) - sums.begin();
      });
      Convert(drawn, DType::kInt64, MutableAt(result, first), result.dtype(), count);
    }
  }
  return absl::OkStatus();
}

}  // namespace opforge::kernels
