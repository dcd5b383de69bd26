#include "ops/kernels/math/search.h"

#include <algorithm>
#include <cstdint>
#include <functional>

#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kGrain = 1 << 12;
// Searches that advance in step, so that their reads of memory overlap.
constexpr int64_t kBatch = 128;
// Up to here, comparing with the whole row in vectors is quicker than halving it.
constexpr int64_t kShortRow = 16;

// `passes(element, value)` says that the value goes after the element.
template <typename T, typename Passes>
void Locate(const T* row, int64_t length, const T* values, int64_t count, Passes passes,
            int64_t* __restrict positions) {
  if (length <= kShortRow) {
    int32_t passed[kBatch] = {};
    for (int64_t place = 0; place < length; ++place) {
      for (int64_t i = 0; i < count; ++i) passed[i] += passes(row[place], values[i]) ? 1 : 0;
    }
    std::copy_n(passed, count, positions);
    return;
  }
  std::fill_n(positions, count, 0);
  // Each answer lies among the `candidates` places that start at its position.
  for (int64_t candidates = length + 1; candidates > 1; candidates -= candidates / 2) {
    const int64_t half = candidates / 2;
    for (int64_t i = 0; i < count; ++i) {
      positions[i] += half & -static_cast<int64_t>(passes(row[positions[i] + half - 1], values[i]));
    }
  }
}

template <typename T>
void SearchBatch(const T* row, int64_t length, const T* values, int64_t count, bool right,
                 int64_t* positions) {
  if (right) {
    Locate(row, length, values, count, std::less_equal<T>(), positions);
  } else {
    Locate(row, length, values, count, std::less<T>(), positions);
  }
  // Those comparisons are false for a NaN, which is right for an element but not for a value.
  for (int64_t i = 0; i < count; ++i) {
    if (!IsNanValue(values[i])) [[likely]]
      continue;
    const auto passes = [&](T element, T /*nan*/) { return right || !IsNanValue(element); };
    Locate(row, length, values + i, 1, passes, positions + i);
  }
}

template <typename T>
void Search(const Tensor& sorted, const Tensor& values, bool right, const Tensor& result) {
  const int64_t length = sorted.dim(-1);
  const int64_t per_row = sorted.rank() == 1 ? values.size() : values.dim(-1);
  ParallelFor(values.size(), kGrain, [&](int64_t begin, int64_t end) {
    while (begin < end) {
      const int64_t count = std::min({kBatch, end - begin, per_row - begin % per_row});
      int64_t positions[kBatch];
      SearchBatch(sorted.data<T>() + begin / per_row * length, length, values.data<T>() + begin,
                  count, right, positions);
      Convert(positions, DType::kInt64, MutableAt(result, begin), result.dtype(), count);
      begin += count;
    }
  });
}

}  // namespace

absl::Status SearchRows(const Tensor& sorted, const Tensor& values, bool right,
                        const Tensor& result) {
  const DType dtype = ComputeDType(sorted.dtype());
  OPFORGE_ASSIGN_OR_RETURN(Tensor rows, CastTensor(sorted, dtype));
  OPFORGE_ASSIGN_OR_RETURN(Tensor wanted, CastTensor(values, dtype));
  DispatchNumber(dtype, [&]<typename T>() { Search<T>(rows, wanted, right, result); });
  return absl::OkStatus();
}

}  // namespace opforge::kernels
