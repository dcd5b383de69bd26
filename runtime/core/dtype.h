// DType: the type of a tensor's elements.
//
//   OPFORGE_ASSIGN_OR_RETURN(DType dtype, ParseDType("bfloat16"));
//   BitsOf(dtype);  // 16

#ifndef OPFORGE_CORE_DTYPE_H_
#define OPFORGE_CORE_DTYPE_H_

#include <cstdint>
#include <string_view>

#include "opforge/core/dtype_table.h"
#include "opforge/core/status_fwd.h"

namespace opforge {

// kBool, kInt8 ... kFloat32, kBFloat16, kInt4, kComplex64, kString: see dtype_table.h.
enum class DType : uint8_t {
#define OPFORGE_DTYPE_ENUMERATOR(enumerator, ...) enumerator,
  OPFORGE_FOR_EACH_DTYPE(OPFORGE_DTYPE_ENUMERATOR)
#undef OPFORGE_DTYPE_ENUMERATOR
};

enum class DTypeKind : uint8_t { kBool, kInt, kUInt, kFloat, kComplex, kString };

struct DTypeFacts {
  DTypeKind kind;
  uint8_t bits;
  uint8_t bytes;
  bool has_arithmetic;
};

inline constexpr DTypeFacts kDTypeFacts[] = {
#define OPFORGE_DTYPE_FACTS(enumerator, name, kind, bits, arithmetic) \
  {DTypeKind::kind, bits, ((bits) + 7) / 8, arithmetic},
    OPFORGE_FOR_EACH_DTYPE(OPFORGE_DTYPE_FACTS)
#undef OPFORGE_DTYPE_FACTS
};
inline constexpr int kNumDTypes = sizeof(kDTypeFacts) / sizeof(DTypeFacts);

constexpr DTypeKind KindOf(DType dtype) { return kDTypeFacts[static_cast<int>(dtype)].kind; }

// The bytes that one element takes in memory. One of fewer than 8 bits takes the low bits of a
// byte, as it does in ml_dtypes.
constexpr int SizeOf(DType dtype) { return kDTypeFacts[static_cast<int>(dtype)].bytes; }

// A bool has 8 bits, as it does in NumPy and DLPack.
constexpr int BitsOf(DType dtype) { return kDTypeFacts[static_cast<int>(dtype)].bits; }

// False for the dtypes that kernels only move and cast: those of fewer than 8 bits, the rarer kinds
// of float8, complex numbers and strings. "opforge/core/storage_dtypes.h" converts the real ones.
constexpr bool HasArithmetic(DType dtype) {
  return kDTypeFacts[static_cast<int>(dtype)].has_arithmetic;
}

// Whether it is a bool, an integer or a float.
constexpr bool IsReal(DType dtype) { return KindOf(dtype) <= DTypeKind::kFloat; }

// The name in NumPy or ml_dtypes, such as "float32" or "float8_e5m2"; or "string".
std::string_view NameOf(DType dtype);

// "bool", "int", "uint", "float", "complex" or "string".
std::string_view NameOf(DTypeKind kind);

// The inverse of NameOf. It also takes Relay's "e4m3_float8" and "e5m2_float8".
absl::StatusOr<DType> ParseDType(std::string_view name);

template <typename Sink>
void AbslStringify(Sink& sink, DType dtype) {
  sink.Append(NameOf(dtype));
}

}  // namespace opforge

#endif  // OPFORGE_CORE_DTYPE_H_
