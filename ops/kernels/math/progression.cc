#include "ops/kernels/math/progression.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "opforge/core/dtype.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kGrain = int64_t{1} << 16;

// Each value is computed on its own as a double, so that rounding errors do not build up.
void CountFloats(double first, double step, const Tensor& result) {
  ParallelFor(result.size(), kGrain, [=, &result](int64_t begin, int64_t end) {
    constexpr int kBlock = 1024;
    double block[kBlock];
    for (int64_t at = begin; at < end; at += kBlock) {
      const int count = static_cast<int>(std::min<int64_t>(kBlock, end - at));
      for (int i = 0; i < count; ++i) block[i] = first + (static_cast<double>(at) + i) * step;
      Convert(block, DType::kFloat64, MutableAt(result, at), result.dtype(), count);
    }
  });
}

// Unsigned arithmetic wraps, and so gives the right bits for signed values too.
template <typename Word>
void CountIntegers(Word first, Word step, Word* out, int64_t count) {
  ParallelFor(count, kGrain, [=](int64_t begin, int64_t end) {
    auto value = static_cast<Word>(first + static_cast<uint64_t>(begin) * step);
    std::generate(out + begin, out + end,
                  [&value, step] { return std::exchange(value, value + step); });
  });
}

}  // namespace

absl::Status FillProgression(const Tensor& start, const Tensor& step, const Tensor& result) {
  if (KindOf(start.dtype()) == DTypeKind::kFloat) {
    CountFloats(ElementAs<double>(start), ElementAs<double>(step), result);
  } else {
    DispatchSize(start.dtype(), [&]<typename Word>() {
      CountIntegers(*start.data<Word>(), *step.data<Word>(), result.mutable_data<Word>(),
                    result.size());
    });
  }
  return absl::OkStatus();
}

}  // namespace opforge::kernels
