#include "opforge/files/support/lenient.h"

#include <algorithm>
#include <string>
#include <utility>

#include "opforge/files/support/encoding.h"
#include "opforge/ir/op_set.h"

namespace opforge::files {
namespace {

bool IsNull(const ValueType& type, const Value& value) {
  const ValueType& held = type.kind == ValueKind::kOptional ? *type.element : type;
  const auto* text = value.As<std::string>();
  if (text == nullptr || held.kind != ValueKind::kDType) return value.is_none();
  return text->empty() || *text == "void";
}

}  // namespace

absl::Status Unsupported(std::string_view construct, std::string_view feature) {
  return absl::UnimplementedError(
      absl::StrCat("cannot read ", Quoted(construct), ": opforge has no ", feature));
}

absl::Status CheckAttrsKey(const Op& op, std::string_view type_key) {
  const AttrsType* own = op.attrs_type();
  if (own == nullptr) return ValueError(op.name(), " takes no attrs, but got ", Quoted(type_key));
  // A key that is not known may be an older one, and other tools give some structs the same key.
  const AttrsType* named = FindAttrsType(type_key);
  if (named == nullptr || NameOf(*own).ends_with(NameOf(*named))) return absl::OkStatus();
  return ValueError(op.name(), " takes ", NameOf(*own), ", not ", NameOf(*named));
}

LenientAttrsBuilder::LenientAttrsBuilder(const AttrsType& type, std::span<const uint32_t> unused)
    : builder_(type), unused_(unused) {
  builder_.Reset(unused);
}

absl::StatusOr<const Field*> LenientAttrsBuilder::Select(std::string_view name) const {
  if (&builder_.type() == &DictAttrs::kAttrsType && name == "__dict__") name = "dict";
  OPFORGE_ASSIGN_OR_RETURN(const int index, FieldIndex(builder_.type(), name));
  if (std::ranges::find(unused_, static_cast<uint32_t>(index)) != unused_.end()) return nullptr;
  if (builder_.IsGiven(index)) return ValueError("the field ", Quoted(name), " is given twice");
  return &builder_.type().fields[index];
}

absl::Status LenientAttrsBuilder::Set(const Field& field, const Value& value) {
  const ValueKind kind = field.type->kind;
  if (!IsNull(*field.type, value)) {
    const bool* flag = kind == ValueKind::kInt ? value.As<bool>() : nullptr;
    if (flag != nullptr) return builder_.Set(field.name, *flag ? 1 : 0);
    return builder_.Set(field.name, value);
  }
  if (kind == ValueKind::kOptional) return builder_.Set(field.name, Value());
  if (!field.required) return absl::OkStatus();
  return builder_.Set(field.name, kind == ValueKind::kList ? Value(Value::List()) : value);
}

}  // namespace opforge::files
