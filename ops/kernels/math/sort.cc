// Elements become unsigned keys that compare as they should, and Highway sorts those. To be
// stable, a key carries its position in its low half.

#include "ops/kernels/math/sort.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <type_traits>

#include "hwy/contrib/sort/vqsort.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

// Elements to sort that are worth a thread.
constexpr int64_t kGrain = 1 << 13;
// A line at least this long is split between threads.
constexpr int64_t kLongLine = 1 << 17;

// Maps the bits of an element to a key, and back.
template <typename Key>
class Order {
 public:
  Order(DTypeKind kind, bool ascending) : direction_(ascending ? 0 : ~Key{0}) {
    using Float = std::conditional_t<sizeof(Key) == 4, float, double>;
    if (kind != DTypeKind::kUInt) direction_ ^= kSign;
    if (kind == DTypeKind::kFloat) {
      negative_flip_ = ~kSign;
      infinity_ = std::bit_cast<Key>(std::numeric_limits<Float>::infinity());
      nan_ = std::bit_cast<Key>(std::numeric_limits<Float>::quiet_NaN());
    }
  }

  Key ToKey(Key bits) const { return Flip((bits & ~kSign) > infinity_ ? nan_ : bits) ^ direction_; }
  Key FromKey(Key key) const { return Flip(key ^ direction_); }
  // Also makes the two zeros of a float equal.
  Key ToTiedKey(Key bits) const { return ToKey(bits == kSign && nan_ != 0 ? 0 : bits); }

 private:
  static constexpr int kLastBit = 8 * sizeof(Key) - 1;
  static constexpr Key kSign = Key{1} << kLastBit;

  // Among negative floats, a larger magnitude is a smaller number.
  Key Flip(Key bits) const { return bits ^ ((0 - (bits >> kLastBit)) & negative_flip_); }

  Key direction_;
  Key negative_flip_ = 0;
  Key infinity_ = ~kSign;
  Key nan_ = 0;
};

template <typename Entry>
void SortEntries(Entry* entries, int64_t count, int threads) {
  if (threads < 2 || count < kLongLine) {
    hwy::VQSort(entries, count, hwy::SortAscending());
    return;
  }
  const int64_t half = count / 2;
  hwy::VQSelect(entries, count, half, hwy::SortAscending());
  ParallelFor(2, 1, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      SortEntries(entries + part * half, part == 0 ? half : count - half, (threads + 1) / 2);
    }
  });
}

// Room for the entries that SortLine holds at once.
int64_t Capacity(int64_t length, int64_t kept) { return std::min(length, 2 * kept + 128); }

// Like SortLine, for so few that it is quickest to keep them in order all along.
template <typename Entry, typename MakeEntry>
void InsertFew(MakeEntry entry, int64_t length, int64_t kept, Entry* entries) {
  for (int64_t next = 0; next < length; ++next) {
    const Entry candidate = entry(next);
    if (next >= kept && !(candidate < entries[kept - 1])) continue;
    int64_t at = std::min(next, kept - 1);
    for (; at > 0 && candidate < entries[at - 1]; --at) entries[at] = entries[at - 1];
    entries[at] = candidate;
  }
}

// Leaves the `kept` smallest of entry(0) to entry(length - 1) at the front of `entries`, in order.
// When few are kept, most entries are dropped after one comparison.
template <typename Entry, typename MakeEntry>
void SortLine(MakeEntry entry, int64_t length, int64_t kept, Entry* entries, int threads) {
  // Highway selects among entries of up to 64 bits faster than that.
  if (sizeof(Entry) > 8 && kept <= 4) return InsertFew(entry, length, kept, entries);
  const int64_t capacity = Capacity(length, kept);
  for (int64_t i = 0; i < capacity; ++i) entries[i] = entry(i);
  int64_t next = capacity;
  for (int64_t held = capacity; held > kept;) {
    hwy::VQSelect(entries, held, kept - 1, hwy::SortAscending());
    const Entry largest = entries[kept - 1];
    for (held = kept; next < length; ++next) {
      const Entry candidate = entry(next);
      if (!(candidate < largest)) [[likely]]
        continue;
      if (held == capacity) break;
      entries[held++] = candidate;
    }
  }
  SortEntries(entries, kept, threads);
}

struct Job {
  AxisSplit in;
  AxisSplit out;
  DTypeKind kind;
  bool ascending;
  const void* data;
  void* values;
  // int32 or int64.
  const Tensor* positions;

  int threads_per_line() const { return static_cast<int>(NumThreads() / in.num_lines()); }
};

template <typename Key>
void SortValues(const Job& job, int64_t begin, int64_t end) {
  const Order<Key> order(job.kind, job.ascending);
  const int64_t length = job.in.extent;
  const int64_t kept = job.out.extent;
  const int64_t stride = job.in.inner;
  if (stride == 1 && kept == length) {
    // Whole, dense lines are sorted where they end up.
    for (int64_t line = begin; line < end; ++line) {
      const Key* in = static_cast<const Key*>(job.data) + line * length;
      Key* out = static_cast<Key*>(job.values) + line * length;
      for (int64_t i = 0; i < length; ++i) out[i] = order.ToKey(in[i]);
      SortEntries(out, length, job.threads_per_line());
      for (int64_t i = 0; i < length; ++i) out[i] = order.FromKey(out[i]);
    }
    return;
  }
  const auto keys = std::make_unique_for_overwrite<Key[]>(Capacity(length, kept));
  for (int64_t line = begin; line < end; ++line) {
    const Key* in = static_cast<const Key*>(job.data) + job.in.line_start(line);
    SortLine([=](int64_t i) { return order.ToKey(in[i * stride]); }, length, kept, keys.get(),
             job.threads_per_line());
    Key* out = static_cast<Key*>(job.values) + job.out.line_start(line);
    for (int64_t i = 0; i < kept; ++i) out[i * stride] = order.FromKey(keys[i]);
  }
}

uint64_t Pack(uint32_t key, int64_t position) { return uint64_t{key} << 32 | position; }
hwy::uint128_t Pack(uint64_t key, int64_t position) {
  return {.lo = static_cast<uint64_t>(position), .hi = key};
}
int64_t PositionOf(uint64_t entry) { return static_cast<uint32_t>(entry); }
int64_t PositionOf(const hwy::uint128_t& entry) { return static_cast<int64_t>(entry.lo); }

template <typename Key>
void SortPositions(const Job& job, int64_t begin, int64_t end) {
  using Entry = decltype(Pack(Key{}, 0));
  const Order<Key> order(job.kind, job.ascending);
  const int64_t kept = job.out.extent;
  const int64_t stride = job.in.inner;
  const auto entries = std::make_unique_for_overwrite<Entry[]>(Capacity(job.in.extent, kept));
  for (int64_t line = begin; line < end; ++line) {
    const Key* in = static_cast<const Key*>(job.data) + job.in.line_start(line);
    SortLine([=](int64_t i) { return Pack(order.ToTiedKey(in[i * stride]), i); }, job.in.extent,
             kept, entries.get(), job.threads_per_line());
    const int64_t start = job.out.line_start(line);
    const auto write = [&]<typename T>(T* out) {
      for (int64_t i = 0; i < kept; ++i) out[i * stride] = static_cast<T>(PositionOf(entries[i]));
    };
    if (job.positions->dtype() == DType::kInt32) {
      write(job.positions->mutable_data<int32_t>() + start);
    } else {
      write(job.positions->mutable_data<int64_t>() + start);
    }
    if (job.values == nullptr) continue;
    Key* out = static_cast<Key*>(job.values) + start;
    for (int64_t i = 0; i < kept; ++i) out[i * stride] = in[PositionOf(entries[i]) * stride];
  }
}

// A dtype of 32 or 64 bits that holds every value of `dtype`. With `wide` it has 64.
DType KeyDType(DType dtype, bool wide) {
  if (!HasArithmetic(dtype)) RefuseDType(dtype);
  if (SizeOf(dtype) == 8) return dtype;
  if (KindOf(dtype) == DTypeKind::kFloat) return wide ? DType::kFloat64 : DType::kFloat32;
  if (wide) return DType::kInt64;
  return SizeOf(dtype) == 4 ? dtype : DType::kInt32;
}

}  // namespace

absl::Status SortLines(const Tensor& data, int64_t axis, bool ascending, const Tensor* values,
                       const Tensor* positions) {
  const Tensor& result = values != nullptr ? *values : *positions;
  if (result.size() == 0) return absl::OkStatus();
  const AxisSplit lines = SplitAt(data, axis);
  const DType dtype = KeyDType(data.dtype(), lines.extent > std::numeric_limits<uint32_t>::max());
  OPFORGE_ASSIGN_OR_RETURN(Tensor in, CastTensor(data, dtype));
  Job job{lines, SplitAt(result, axis), KindOf(dtype), ascending, in.data(), nullptr, nullptr};
  Tensor sorted;
  if (values != nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(sorted, ScratchFor(*values, dtype));
    job.values = sorted.mutable_data();
  }
  auto sort = SizeOf(dtype) == 4 ? SortValues<uint32_t> : SortValues<uint64_t>;
  Tensor order;
  if (positions != nullptr) {
    const bool narrow = positions->dtype() == DType::kInt32;
    OPFORGE_ASSIGN_OR_RETURN(order, ScratchFor(*positions, narrow ? DType::kInt32 : DType::kInt64));
    job.positions = &order;
    sort = SizeOf(dtype) == 4 ? SortPositions<uint32_t> : SortPositions<uint64_t>;
  }
  ParallelFor(lines.num_lines(), kGrain / lines.extent + 1,
              [&](int64_t begin, int64_t end) { sort(job, begin, end); });
  if (values != nullptr) CastInto(sorted, *values);
  if (positions != nullptr) CastInto(order, *positions);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
