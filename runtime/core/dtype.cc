#include "opforge/core/dtype.h"

#include <array>

#include "absl/strings/str_join.h"
#include "opforge/core/errors.h"
#include "opforge/core/literals.h"

namespace opforge {
namespace {

constexpr std::array<std::string_view, kNumDTypes> kNames = {
    "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",         "uint16",     "uint32",
    "uint64", "float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "float8_e5m2"};

}  // namespace

std::string_view NameOf(DType dtype) { return kNames[static_cast<int>(dtype)]; }

absl::StatusOr<DType> ParseDType(std::string_view name) {
  for (int i = 0; i < kNumDTypes; ++i) {
    if (kNames[i] == name) return static_cast<DType>(i);
  }
  if (name == "e4m3_float8") return DType::kFloat8E4M3Fn;
  if (name == "e5m2_float8") return DType::kFloat8E5M2;
  return ValueError(StringLiteral(name), " is none of the dtypes (", absl::StrJoin(kNames, ", "),
                    ")", DidYouMean(name, kNames));
}

}  // namespace opforge
