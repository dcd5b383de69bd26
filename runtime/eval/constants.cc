// Types are shallow, so the recursion here is too.

#include "opforge/eval/constants.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace opforge {

bool IsConstant(const Expr& expr) {
  if (expr->kind() != ExprKind::kTuple) return expr->kind() == ExprKind::kConstant;
  return std::ranges::all_of(expr->children(), [](const Expr& field) { return IsConstant(field); });
}

bool IsConstant(const Datum& datum) {
  if (!datum.is_tuple()) return datum.is_tensor();
  return std::ranges::all_of(datum.fields(), [](const Datum& field) { return IsConstant(field); });
}

absl::StatusOr<Datum> AsDatum(const Expr& constant) {
  if (const auto* tensor = constant->As<Constant>()) return Datum(tensor->data());
  if (constant->kind() != ExprKind::kTuple) {
    return WrongKindError("a ", NameOf(constant->kind()), " is not a constant");
  }
  std::vector<Datum> fields;
  for (const Expr& field : constant->children()) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), AsDatum(field));
  }
  return Datum::Tuple(std::move(fields));
}

absl::StatusOr<Expr> AsExpr(const Datum& datum, Ref<Span> span) {
  if (datum.is_tensor()) return Constant::Make(datum.tensor(), std::move(span));
  if (!datum.is_tuple()) return WrongKindError("no constant can hold a ", ToString(datum.type()));
  std::vector<Expr> fields;
  for (const Datum& field : datum.fields()) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), AsExpr(field));
  }
  return Tuple::Make(fields, std::move(span));
}

}  // namespace opforge
