#include "opforge/ir/builder.h"

#include <algorithm>
#include <span>
#include <vector>

#include "opforge/core/value.h"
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

absl::StatusOr<Expr> OutputOf(const Call& call, size_t index) {
  const auto outputs = call.op() != nullptr ? call.op()->outputs() : std::span<const Output>();
  if (index >= outputs.size()) return ValueError("the call has no output ", index);
  Expr whole(&call);
  if (outputs.size() == 1) return whole;
  const Output& output = outputs[index];
  const auto place = static_cast<int64_t>(index);
  if (!call.checked_type()) {
    const bool is_tuple = !std::ranges::all_of(outputs.subspan(1), &Output::optional);
    if (is_tuple && !output.optional && !output.tuple) return TupleGetItem::Make(whole, place);
    return TypeCheckError(call.op()->name(), ": ", output.name, " needs the type of the call");
  }
  const auto* tuple = call.checked_type()->As<TupleType>();
  const int64_t count = tuple != nullptr ? std::ssize(tuple->fields()) : 1;
  if (output.tuple) {
    std::vector<Expr> rest;
    for (int64_t i = place; i < count; ++i) {
      OPFORGE_ASSIGN_OR_RETURN(rest.emplace_back(), TupleGetItem::Make(whole, i));
    }
    return Tuple::Make(rest);
  }
  if (tuple == nullptr) return index == 0 ? whole : nullptr;
  if (place >= count || IsOmitted(tuple->fields()[index].get())) return Expr();
  return TupleGetItem::Make(whole, place);
}

const char* OperatorIn(const OpSetDescriptor* op_set, const char* Operators::* member) {
  if (op_set == nullptr) return nullptr;
  const char* name = op_set->operators.*member;
  for (size_t i = 0; name == nullptr && i < op_set->deps.size(); ++i) {
    name = OperatorIn(op_set->deps[i], member);
  }
  return name;
}

absl::StatusOr<Expr> BuildDims(const OpSetDescriptor* op_set, absl::Span<const Dim> dims,
                               absl::Span<const int64_t> shape, DType dtype) {
  const char* name = OperatorIn(op_set, &Operators::dims);
  if (name == nullptr) {
    return ValueError("a dimension must be a number here, as the op set has no op that makes a ",
                      "tensor of named sizes");
  }
  OPFORGE_ASSIGN_OR_RETURN(const Ref<Op> op, Op::Get(name));
  OPFORGE_ASSIGN_OR_RETURN(
      Attrs attrs,
      Attrs::Make(*op->attrs_type(), {{"dims", Value::List(dims.begin(), dims.end())},
                                      {"shape", Value::List(shape.begin(), shape.end())},
                                      {"dtype", dtype}}));
  return Call::Make(op, {}, std::move(attrs));
}

}  // namespace opforge
