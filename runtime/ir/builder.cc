#include "opforge/ir/builder.h"

#include "opforge/ir/op_set.h"

namespace opforge {

absl::StatusOr<Expr> BuildCallFromFields(const OpSetDescriptor& op_set, std::string_view name,
                                         absl::Span<const Expr> args, AttrsBuilder* fields) {
  OPFORGE_RETURN_IF_ERROR(RegisterOpSet(op_set));
  OPFORGE_ASSIGN_OR_RETURN(Ref<Op> op, Op::Get(name));
  Attrs attrs;
  if (fields != nullptr) {
    fields->Reset(op->unused_fields());
    absl::StatusOr<Attrs> frozen = std::move(*fields).Finish();
    if (!frozen.ok()) return Annotate(frozen.status(), op->name() + ": ");
    attrs = *std::move(frozen);
  }
  return Call::Make(std::move(op), args, std::move(attrs));
}

}  // namespace opforge
