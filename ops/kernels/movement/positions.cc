#include "ops/kernels/movement/positions.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

// Elements are converted to one type this many at a time, on the stack.
constexpr int64_t kBlock = 1024;
constexpr int64_t kBlocksPerThread = 32;

int64_t CountBlocks(const Tensor& tensor) { return CeilDiv(tensor.size(), kBlock); }

// Returns how many elements the block has.
int64_t ReadBlock(const Tensor& tensor, int64_t block, void* out, DType dtype) {
  const int64_t count = std::min(kBlock, tensor.size() - block * kBlock);
  Convert(At(tensor, block * kBlock), tensor.dtype(), out, dtype, count);
  return count;
}

// `limit` is at most INT64_MAX. Sign bits are tested because SSE2 cannot compare 64-bit numbers.
bool AnyAbove(const uint64_t* values, int64_t count, uint64_t limit) {
  uint64_t bits = 0;
  for (int64_t i = 0; i < count; ++i) bits |= values[i] | (limit - values[i]);
  return (bits >> 63) != 0;
}

// Moves `index` on by `steps` places in row-major order. It must stay within the shape.
void Advance(Extents& index, std::span<const int64_t> shape, int64_t steps) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    index[axis] += steps;
    if (index[axis] < shape[axis]) return;
    steps = index[axis] / shape[axis];
    index[axis] %= shape[axis];
  }
}

// Writes exactly `rows` rows, even if the caller's array changes meanwhile on another thread.
void WriteNonzero(const Tensor& data, int64_t block, int64_t rows, int32_t* out) {
  uint8_t flags[kBlock];
  const int64_t count = ReadBlock(data, block, flags, DType::kBool);
  // Collected without a branch, which would be as hard to predict as the data.
  int32_t hits[kBlock];
  int32_t found = 0;
  for (int32_t i = 0; i < count; ++i) {
    hits[found] = i;
    found += flags[i];
  }
  std::fill(hits + found, hits + std::max<int64_t>(found, rows), count - 1);
  const std::span<const int64_t> shape = data.shape();
  Extents index(shape.size(), 0);
  int64_t position = 0;
  for (int32_t i = 0; i < rows; ++i) {
    const int64_t next = block * kBlock + hits[i];
    Advance(index, shape, next - std::exchange(position, next));
    for (const int64_t coordinate : index) *out++ = static_cast<int32_t>(coordinate);
  }
}

}  // namespace

absl::StatusOr<Tensor> NonzeroCoordinates(const Tensor& data) {
  for (const int64_t size : data.shape()) {
    if (data.size() > 0 && !std::in_range<int32_t>(size - 1)) {
      return ValueError("the indices of an axis of size ", size, " do not fit in int32");
    }
  }
  // For each block, how many rows come before its own.
  Extents starts(CountBlocks(data) + 1, 0);
  ParallelFor(CountBlocks(data), kBlocksPerThread, [&](int64_t begin, int64_t end) {
    uint8_t flags[kBlock];
    for (int64_t block = begin; block < end; ++block) {
      const int64_t count = ReadBlock(data, block, flags, DType::kBool);
      starts[block + 1] = std::accumulate(flags, flags + count, 0);
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  OPFORGE_ASSIGN_OR_RETURN(Tensor result,
                           Tensor::Allocate({starts.back(), data.rank()}, DType::kInt32));
  ParallelFor(CountBlocks(data), kBlocksPerThread, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      if (starts[block] == starts[block + 1]) continue;
      WriteNonzero(data, block, starts[block + 1] - starts[block],
                   result.mutable_data<int32_t>() + starts[block] * data.rank());
    }
  });
  return result;
}

absl::Status Unravel(const Tensor& positions, std::span<const int64_t> shape,
                     const Tensor& result) {
  const auto outside = [&] {
    return ValueError("data has a position outside the shape [", absl::StrJoin(shape, ", "), "]");
  };
  if (positions.size() == 0) return absl::OkStatus();
  if (std::ranges::any_of(shape, [](int64_t size) { return size <= 0; })) return outside();

  std::atomic<bool> failed = false;
  ParallelFor(CountBlocks(positions), kBlocksPerThread, [&](int64_t begin, int64_t end) {
    uint64_t rest[kBlock];
    uint64_t remainders[kBlock];
    for (int64_t block = begin; block < end; ++block) {
      const int64_t count = ReadBlock(positions, block, rest, DType::kUInt64);
      const auto write_row = [&](int64_t axis, const uint64_t* coordinates) {
        const int64_t at = axis * positions.size() + block * kBlock;
        Convert(coordinates, DType::kUInt64, MutableAt(result, at), result.dtype(), count);
      };
      if (AnyAbove(rest, count, INT64_MAX)) failed = true;
      for (auto axis = std::ssize(shape) - 1; axis > 0; --axis) {
        const auto size = static_cast<uint64_t>(shape[axis]);
        for (int64_t i = 0; i < count; ++i) {
          remainders[i] = rest[i] % size;
          rest[i] /= size;
        }
        write_row(axis, remainders);
      }
      // What is left is the first coordinate, with no need to divide.
      if (AnyAbove(rest, count, shape.empty() ? 0 : shape[0] - 1)) failed = true;
      if (!shape.empty()) write_row(0, rest);
    }
  });
  return failed ? outside() : absl::OkStatus();
}

absl::Status Invert(const Tensor& permutation, const Tensor& result) {
  const int64_t size = permutation.size();
  // One bit per place, which stays in the cache far longer than the result does.
  Extents seen(size / 64 + 1, 0);
  int64_t places[kBlock];
  for (int64_t block = 0; block < CountBlocks(permutation); ++block) {
    const int64_t count = ReadBlock(permutation, block, places, DType::kInt64);
    for (const int64_t place : std::span(places, count)) {
      if (place < 0 || place >= size) {
        return ValueError("index ", place, " is out of range for a permutation of ", size);
      }
      const int64_t bit = int64_t{1} << (place % 64);
      if ((seen[place / 64] & bit) != 0) return ValueError("index ", place, " appears twice");
      seen[place / 64] |= bit;
    }
    DispatchSize(result.dtype(), [&]<typename Word>() {
      Word* out = result.mutable_data<Word>();
      for (int64_t i = 0; i < count; ++i) out[places[i]] = static_cast<Word>(block * kBlock + i);
    });
  }
  return absl::OkStatus();
}

}  // namespace opforge::kernels
