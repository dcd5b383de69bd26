// Stands in for a constant of a text that came without its metadata.
//
// It is a call of an op that has no kernel, so a program that holds one can be checked, rewritten
// and saved, but not run. The op is only registered once a file needs it.

#ifndef OPFORGE_FILES_SUPPORT_MISSING_CONSTANT_H_
#define OPFORGE_FILES_SUPPORT_MISSING_CONSTANT_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/op.h"

namespace opforge::files {

inline constexpr std::string_view kMissingConstant = "constant_without_metadata";

absl::StatusOr<Ref<Op>> MissingConstantOp();

// `index` tells it from the text's other constants.
absl::StatusOr<Expr> MissingConstant(int64_t index, const TensorType& type, Ref<Span> span);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_MISSING_CONSTANT_H_
