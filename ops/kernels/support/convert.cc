#include "ops/kernels/support/convert.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "opforge/core/storage_dtypes.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/support/convert_loops.h"
#include "ops/kernels/support/map.h"

namespace opforge::kernels {
namespace {

constexpr int64_t kBlock = 512;
constexpr int64_t kGrain = 1 << 16;

// Rounding to the nearest float and then to a narrower one could round twice in one direction.
// Marking an inexact value in its last bit leaves the second rounding all that it needs to know.
// This keeps 13 bits: two more than float16 has, and so few that a float holds them even where
// bfloat16 is subnormal.
double RoundToOdd(double value) {
  constexpr uint64_t kDropped = (uint64_t{1} << 40) - 1;
  const auto bits = std::bit_cast<uint64_t>(value);
  return std::bit_cast<double>((bits | ((bits & kDropped) + kDropped)) & ~kDropped);
}

// Converts at most kBlock elements by way of float32.
void ConvertBlock(const void* source, DType from, void* target, DType to, int64_t count) {
  alignas(64) float singles[kBlock];
  if (SizeOf(from) <= 2) {
    ConvertDirectly(source, from, singles, DType::kFloat32, count);
  } else {
    alignas(64) double doubles[kBlock];
    Convert(source, from, doubles, DType::kFloat64, count);
    std::transform(doubles, doubles + count, doubles, RoundToOdd);
    ConvertDirectly(doubles, DType::kFloat64, singles, DType::kFloat32, count);
  }
  ConvertDirectly(singles, DType::kFloat32, target, to, count);
}

// The number that each byte stands for in a dtype that is only stored. A float holds them all.
const std::array<float, 256>& ValuesOf(DType dtype) {
  static const auto kTables = [] {
    std::array<std::array<float, 256>, kNumDTypes> tables = {};
    for (int i = 0; i < kNumDTypes; ++i) {
      if (!IsStoredOnly(static_cast<DType>(i))) continue;
      for (int bits = 0; bits < 256; ++bits) {
        tables[i][bits] = static_cast<float>(DecodeStored(static_cast<DType>(i), bits));
      }
    }
    return tables;
  }();
  return kTables[static_cast<int>(dtype)];
}

void DecodeBlock(const void* source, DType from, void* target, DType to, int64_t count) {
  const std::array<float, 256>& values = ValuesOf(from);
  const auto* bytes = static_cast<const uint8_t*>(source);
  float singles[kBlock];
  std::transform(bytes, bytes + count, singles, [&](uint8_t bits) { return values[bits]; });
  if (KindOf(from) == DTypeKind::kFloat)
    return Convert(singles, DType::kFloat32, target, to, count);
  // Between integers a cast wraps around, where one from a float would saturate.
  int8_t integers[kBlock];
  Convert(singles, DType::kFloat32, integers, DType::kInt8, count);
  Convert(integers, DType::kInt8, target, to, count);
}

void EncodeBlock(const void* source, DType from, void* target, DType to, int64_t count) {
  auto* bytes = static_cast<uint8_t*>(target);
  if (KindOf(from) != DTypeKind::kFloat && KindOf(to) != DTypeKind::kFloat) {
    Convert(source, from, bytes, DType::kUInt8, count);
    for (int64_t i = 0; i < count; ++i) bytes[i] &= (1U << BitsOf(to)) - 1;
    return;
  }
  double doubles[kBlock];
  Convert(source, from, doubles, DType::kFloat64, count);
  for (int64_t i = 0; i < count; ++i) bytes[i] = EncodeStored(to, doubles[i]);
}

// Null if one loop does the whole conversion.
auto ChooseSteps(DType from, DType to) -> decltype(&ConvertBlock) {
  if (!IsReal(from) || !IsReal(to)) {
    throw std::invalid_argument(absl::StrCat(from, " cannot be cast to ", to));
  }
  if (IsStoredOnly(from)) return DecodeBlock;
  if (IsStoredOnly(to)) return EncodeBlock;
  if (from == DType::kFloat32 || to == DType::kFloat32) return nullptr;
  return IsNarrowFloat(from) || IsNarrowFloat(to) ? ConvertBlock : nullptr;
}

void ClampLoop(const void* const* inputs, void* output, int64_t count, const void* context) {
  const auto& range = *static_cast<const FiniteRange*>(context);
  const auto* in = static_cast<const double*>(inputs[0]);
  std::transform(in, in + count, static_cast<double*>(output),
                 [range](double x) { return std::clamp(x, range.lowest, range.highest); });
}

}  // namespace

void Convert(const void* source, DType from, void* target, DType to, int64_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memcpy(target, source, count * SizeOf(to));
  } else if (const auto steps = ChooseSteps(from, to)) {
    for (int64_t done = 0; done < count; done += kBlock) {
      steps(static_cast<const char*>(source) + done * SizeOf(from), from,
            static_cast<char*>(target) + done * SizeOf(to), to, std::min(kBlock, count - done));
    }
  } else {
    ConvertDirectly(source, from, target, to, count);
  }
}

FiniteRange RangeOf(DType dtype) {
  if (IsStoredOnly(dtype)) return {LowestStored(dtype), HighestStored(dtype)};
  return DispatchDType(dtype, []<typename T>() -> FiniteRange {
    if constexpr (std::is_arithmetic_v<T>) {
      return {static_cast<double>(std::numeric_limits<T>::lowest()),
              static_cast<double>(std::numeric_limits<T>::max())};
    } else {
      // The bits of the largest finite value come just before those of what overflows.
      const double highest = T::ToFloat(T::FromFloat(std::numeric_limits<float>::infinity()) - 1);
      return {-highest, highest};
    }
  });
}

void SaturateInto(const Tensor& source, const Tensor& target) {
  const FiniteRange range = RangeOf(target.dtype());
  Map({{source, DType::kFloat64}}, {ClampLoop, DType::kFloat64, &range}, target);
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
