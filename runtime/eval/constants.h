// Between data and the expressions that spell them.

#ifndef OPFORGE_EVAL_CONSTANTS_H_
#define OPFORGE_EVAL_CONSTANTS_H_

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

}  // namespace opforge

#endif  // OPFORGE_EVAL_CONSTANTS_H_
