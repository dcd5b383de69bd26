#include "ops/kernels/support/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "opforge/eval/parallel.h"
#include "ops/kernels/support/convert_loops.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kBlock = 512;
constexpr int64_t kGrain = 1 << 16;

// Rounding to the nearest float and then to a narrower one could round twice in one direction.
// Marking an inexact value in its last bit leaves the second rounding all that it needs to know.
float RoundToOdd(double value) {
  const auto nearest = static_cast<float>(value);
  const uint32_t toward_zero =
      std::bit_cast<uint32_t>(nearest) - (std::abs(nearest) > std::abs(value) ? 1 : 0);
  return std::bit_cast<float>(toward_zero | (nearest != value ? 1 : 0));
}

// Converts at most kBlock elements by way of float32.
void ConvertBlock(const void* source, DType from, void* target, DType to, int64_t count) {
  float singles[kBlock];
  if (IsNarrowFloat(from)) {
    ConvertDirectly(source, from, singles, DType::kFloat32, count);
  } else {
    double doubles[kBlock];
    Convert(source, from, doubles, DType::kFloat64, count);
    std::transform(doubles, doubles + count, singles, RoundToOdd);
  }
  ConvertDirectly(singles, DType::kFloat32, target, to, count);
}

}  // namespace

void Convert(const void* source, DType from, void* target, DType to, int64_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memcpy(target, source, count * SizeOf(to));
  } else if (from == DType::kFloat32 || to == DType::kFloat32 ||
             !(IsNarrowFloat(from) || IsNarrowFloat(to))) {
    ConvertDirectly(source, from, target, to, count);
  } else {
    for (int64_t done = 0; done < count; done += kBlock) {
      ConvertBlock(static_cast<const char*>(source) + done * SizeOf(from), from,
                   static_cast<char*>(target) + done * SizeOf(to), to,
                   std::min(kBlock, count - done));
    }
  }
}

void CastInto(const Tensor& source, const Tensor& target) {
  if (source.data() == target.data()) return;
  const DType from = source.dtype();
  const DType to = target.dtype();
  ParallelFor(target.size(), kGrain, [&](int64_t begin, int64_t end) {
    Convert(source.data<char>() + begin * SizeOf(from), from,
            target.mutable_data<char>() + begin * SizeOf(to), to, end - begin);
  });
}

absl::StatusOr<Tensor> CastTensor(const Tensor& tensor, DType dtype) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor result, ScratchFor(tensor, dtype));
  CastInto(tensor, result);
  return result;
}

absl::StatusOr<Tensor> ScratchFor(const Tensor& result, DType dtype) {
  if (result.dtype() == dtype) return result;
  return Tensor::Allocate(result.shape(), dtype);
}

absl::StatusOr<Tensor> ReadIndices(const Tensor& indices) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor result, CastTensor(indices, DType::kInt64));
  if (indices.dtype() == DType::kUInt64) {
    auto* values = result.mutable_data<int64_t>();
    std::replace_if(
        values, values + result.size(), [](int64_t wrapped) { return wrapped < 0; },
        std::numeric_limits<int64_t>::max());
  }
  return result;
}

}  // namespace opforge::kernels
