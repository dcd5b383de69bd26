#include "opforge/eval/datum.h"

#include "opforge/core/errors.h"
#include "runtime/eval/program.h"

namespace opforge {

absl::StatusOr<Datum> Datum::Tuple(std::vector<Datum> fields) {
  std::vector<Type> types;
  for (const Datum& field : fields) {
    if (!field.has_value()) return WrongKindError("a field of a tuple holds nothing");
    types.emplace_back(field.type());
  }
  OPFORGE_ASSIGN_OR_RETURN(Type type, TupleType::Make(std::move(types)));
  auto* node = new TupleNode;
  node->fields = std::move(fields);
  node->type = std::move(type);
  Datum tuple;
  tuple.tuple_ = Ref<TupleNode>::Adopt(node);
  return tuple;
}

const TypeNode* Datum::type() const {
  if (is_tensor()) return tensor_.type().get();
  if (is_tuple()) return tuple_->type.get();
  return closure_ != nullptr ? closure_->routine->function->checked_type().get() : nullptr;
}

absl::StatusOr<Datum> Datum::IntoExclusive() && {
  if (is_tensor()) {
    if (!tensor_.is_exclusive()) {
      OPFORGE_ASSIGN_OR_RETURN(tensor_, tensor_.Copy());
    }
    return std::move(*this);
  }
  if (!is_tuple()) return ValueError("a program cannot return a function");
  std::vector<Datum> owned = tuple_->fields;
  tuple_ = nullptr;
  for (Datum& field : owned) {
    OPFORGE_ASSIGN_OR_RETURN(field, std::move(field).IntoExclusive());
  }
  return Tuple(std::move(owned));
}

}  // namespace opforge
