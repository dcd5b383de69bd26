// Between data and the expressions that spell them.

#ifndef OPFORGE_EVAL_CONSTANTS_H_
#define OPFORGE_EVAL_CONSTANTS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/expr.h"

namespace opforge {

// Whether `expr` is a Constant, or a Tuple of such expressions.
bool IsConstant(const Expr& expr);
// Whether `datum` is a tensor, or a tuple of such data.
bool IsConstant(const Datum& datum);

// Each is an error unless IsConstant. The tensors are shared.
absl::StatusOr<Datum> AsDatum(const Expr& constant);
absl::StatusOr<Expr> AsExpr(const Datum& datum, Ref<Span> span = nullptr);
// As AsExpr, for the value of the call at `span`. Each of several results gets its own name.
absl::StatusOr<Expr> AsResults(const Datum& value, const Ref<Span>& span);

// More than any memory, and small enough to add up.
inline constexpr int64_t kHugeBytes = int64_t{1} << 48;
// The bytes of the parts of `type` whose size is known, up to kHugeBytes.
int64_t KnownBytesOf(const TypeNode& type);

}  // namespace opforge

#endif  // OPFORGE_EVAL_CONSTANTS_H_
