#include "ops/kernels/movement/distinct.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "hwy/contrib/sort/vqsort.h"
#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kBlock = 512;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t KeyOf(double value) {
  if (std::isnan(value)) return std::numeric_limits<uint64_t>::max();
  const auto bits = std::bit_cast<uint64_t>(value == 0 ? 0.0 : value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

// Unsigned numbers that are equal, and ordered, as the elements from `first` on are.
void ReadKeys(const Tensor& data, int64_t first, int64_t count, uint64_t* keys) {
  const std::byte* elements = At(data, first);
  if (KindOf(ComputeDType(data.dtype())) == DTypeKind::kFloat) {
    double values[kBlock];
    Convert(elements, data.dtype(), values, DType::kFloat64, count);
    std::transform(values, values + count, keys, KeyOf);
    return;
  }
  Convert(elements, data.dtype(), keys, DType::kUInt64, count);
  if (KindOf(data.dtype()) != DTypeKind::kInt) return;
  for (int64_t i = 0; i < count; ++i) keys[i] ^= kSignBit;
}

using Numbering = absl::flat_hash_map<uint64_t, int32_t>;

// Numbers the values in the order in which they first appear.
Numbering NumberValues(const Tensor& data, const DistinctValues& out) {
  Numbering numbers;
  uint64_t keys[kBlock];
  for (int64_t at = 0; at < data.size(); at += kBlock) {
    const int64_t count = std::min(kBlock, data.size() - at);
    ReadKeys(data, at, count, keys);
    for (int64_t i = 0; i < count; ++i) {
      const auto [entry, is_new] =
          numbers.try_emplace(keys[i], static_cast<int32_t>(numbers.size()));
      if (is_new) out.first[entry->second] = static_cast<int32_t>(at + i);
      out.inverse[at + i] = entry->second;
    }
  }
  return numbers;
}

// Only the distinct values are sorted, which is little work if there are few.
void RenumberInOrder(const Numbering& numbers, int64_t size, const DistinctValues& out) {
  std::vector<hwy::K64V64> order;
  order.reserve(numbers.size());
  for (const auto [key, number] : numbers) {
    order.push_back({.value = static_cast<uint64_t>(number), .key = key});
  }
  hwy::VQSort(order.data(), order.size(), hwy::SortAscending());
  // Holds each value's first position until it has been moved, and its new number after that.
  std::vector<int32_t> by_old_number(out.first, out.first + order.size());
  for (int32_t rank = 0; std::cmp_less(rank, order.size()); ++rank) {
    out.first[rank] = std::exchange(by_old_number[order[rank].value], rank);
  }
  for (int64_t i = 0; i < size; ++i) out.inverse[i] = by_old_number[out.inverse[i]];
}

// Compares slices `a` and `b` by the first elements in which they differ, in the order of KeyOf.
template <typename T>
std::strong_ordering CompareSlices(const Tensor& data, const AxisSplit& parts, int64_t a,
                                   int64_t b) {
  const T* in = data.data<T>();
  for (int64_t start = 0; start < data.size(); start += parts.extent * parts.inner) {
    for (int64_t i = start; i < start + parts.inner; ++i) {
      const T x = in[i + a * parts.inner];
      const T y = in[i + b * parts.inner];
      if (x == y) continue;
      if constexpr (std::is_integral_v<T>) {
        return x <=> y;
      } else if (KeyOf(x) != KeyOf(y)) {
        return KeyOf(x) <=> KeyOf(y);
      }
    }
  }
  return std::strong_ordering::equal;
}

}  // namespace

absl::StatusOr<Tensor> NumberSlices(const Tensor& data, const AxisSplit& parts) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, CastTensor(data, ComputeDType(data.dtype())));
  OPFORGE_ASSIGN_OR_RETURN(Tensor numbers, Tensor::Allocate({parts.extent}, DType::kInt64));
  const auto compare = DispatchNumber(in.dtype(), []<typename T>() { return &CompareSlices<T>; });
  const auto is_less = [&](int64_t a, int64_t b) { return std::is_lt(compare(in, parts, a, b)); };
  std::vector<int64_t> order(parts.extent);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), is_less);
  int64_t number = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    if (i > 0 && is_less(order[i - 1], order[i])) ++number;
    numbers.mutable_data<int64_t>()[order[i]] = number;
  }
  return numbers;
}

absl::Status FindDistinct(const Tensor& data, bool sorted, const DistinctValues& out) {
  if (!std::in_range<int32_t>(data.size())) {
    return ValueError("data has ", data.size(), " elements, whose indices do not fit in int32");
  }
  const auto size = static_cast<int32_t>(data.size());
  const Numbering numbers = NumberValues(data, out);
  if (sorted) RenumberInOrder(numbers, size, out);

  const auto count = static_cast<int32_t>(numbers.size());
  *out.count = count;
  std::fill(out.first + count, out.first + size, size);
  DispatchSize(data.dtype(), [&]<typename Word>() {
    auto* values = static_cast<Word*>(out.values);
    for (int32_t i = 0; i < count; ++i) values[i] = data.data<Word>()[out.first[i]];
    std::fill(values + count, values + size, 0);
  });
  if (out.counts != nullptr) {
    std::fill_n(out.counts, size, 0);
    for (int32_t i = 0; i < size; ++i) ++out.counts[out.inverse[i]];
  }
  return absl::OkStatus();
}

}  // namespace opforge::kernels
