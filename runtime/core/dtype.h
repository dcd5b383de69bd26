// DType: the type of a tensor's elements.
//
//   OPFORGE_ASSIGN_OR_RETURN(DType dtype, ParseDType("bfloat16"));
//   BitsOf(dtype);  // 16

#ifndef OPFORGE_CORE_DTYPE_H_
#define OPFORGE_CORE_DTYPE_H_

#include <cstdint>
#include <string_view>

#include "opforge/core/status_fwd.h"

namespace opforge {

enum class DType : uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kFloat8E4M3Fn,
  kFloat8E5M2,
};
inline constexpr int kNumDTypes = 15;

enum class DTypeKind : uint8_t { kBool, kInt, kUInt, kFloat };

constexpr DTypeKind KindOf(DType dtype) {
  if (dtype == DType::kBool) return DTypeKind::kBool;
  if (dtype <= DType::kInt64) return DTypeKind::kInt;
  return dtype <= DType::kUInt64 ? DTypeKind::kUInt : DTypeKind::kFloat;
}

// The bytes that one element takes.
constexpr int SizeOf(DType dtype) {
  constexpr uint8_t kSizes[kNumDTypes] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 1, 1};
  return kSizes[static_cast<int>(dtype)];
}

// A bool has 8 bits, as it does in NumPy and DLPack.
constexpr int BitsOf(DType dtype) { return 8 * SizeOf(dtype); }

// "bool", "int8" ... "float64", "bfloat16", "float8_e4m3fn" or "float8_e5m2".
std::string_view NameOf(DType dtype);

// The inverse of NameOf. It also takes Relay's "e4m3_float8" and "e5m2_float8".
absl::StatusOr<DType> ParseDType(std::string_view name);

template <typename Sink>
void AbslStringify(Sink& sink, DType dtype) {
  sink.Append(NameOf(dtype));
}

}  // namespace opforge

#endif  // OPFORGE_CORE_DTYPE_H_
