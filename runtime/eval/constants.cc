// Types are shallow, so the recursion here is too.

#include "opforge/eval/constants.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "opforge/passes/replacement.h"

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

absl::StatusOr<Expr> AsResults(const Datum& value, const Ref<Span>& span) {
  if (!value.is_tuple()) return AsExpr(value, span);
  std::vector<Expr> fields;
  for (size_t i = 0; i < value.fields().size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(),
                             AsExpr(value.fields()[i], SpanForResult(span, i)));
  }
  return Tuple::Make(fields, span);
}

int64_t KnownBytesOf(const TypeNode& type) {
  if (const auto* tensor = type.As<TensorType>(); tensor != nullptr && tensor->is_static()) {
    return std::min(ByteSizeOf(*tensor).value_or(kHugeBytes), kHugeBytes);
  }
  int64_t bytes = 0;
  if (const auto* tuple = type.As<TupleType>()) {
    for (const Type& field : tuple->fields())
      bytes = std::min(bytes + KnownBytesOf(*field), kHugeBytes);
  }
  return bytes;
}

}  // namespace opforge
