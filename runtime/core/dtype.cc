#include "opforge/core/dtype.h"

#include <array>

#include "absl/strings/str_join.h"
#include "opforge/core/errors.h"
#include "opforge/core/literals.h"

namespace opforge {
namespace {

constexpr std::array<std::string_view, kNumDTypes> kNames = {
#define OPFORGE_DTYPE_NAME(enumerator, name, ...) name,
    OPFORGE_FOR_EACH_DTYPE(OPFORGE_DTYPE_NAME)
#undef OPFORGE_DTYPE_NAME
};

}  // namespace

std::string_view NameOf(DType dtype) { return kNames[static_cast<int>(dtype)]; }

std::string_view NameOf(DTypeKind kind) {
  constexpr std::string_view kKinds[] = {"bool", "int", "uint", "float", "complex", "string"};
  return kKinds[static_cast<int>(kind)];
}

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
