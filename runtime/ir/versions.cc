#include "opforge/ir/versions.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "opforge/core/reflection.h"
#include "opforge/ir/op.h"

namespace opforge {
namespace {

Versions OfDType(std::span<const DTypeVersions> groups, DType dtype) {
  for (const DTypeVersions& group : groups) {
    if ((group.dtypes & DTypeBit(dtype)) != 0) return group.versions;
  }
  return {};
}

Versions OfType(std::span<const DTypeVersions> groups, const TypeNode* type) {
  if (type == nullptr || groups.empty()) return {};
  if (const std::optional<DType> dtype = DTypeOfTensor(type)) return OfDType(groups, *dtype);
  Versions versions;
  if (const CompoundType* compound = AsCompound(*type)) {
    for (const Type& part : compound->parts()) versions = versions & OfType(groups, part.get());
  }
  return versions;
}

Versions OfStruct(const AttrsType& type, const void* data, std::string_view set_name);

Versions OfValue(const ValueType& type, const void* data, const Field& field,
                 std::string_view set_name) {
  if (type.kind == ValueKind::kEnum) return type.choices[StoredAs<int32_t>(data)].versions;
  if (type.kind == ValueKind::kStruct) return OfStruct(*type.struct_type, data, set_name);
  if (type.kind == ValueKind::kDType && field.bounds != nullptr) {
    return OfDType(field.bounds->dtypes, StoredAs<DType>(data));
  }
  Versions versions;
  for (size_t i = 0; type.element != nullptr && i < SizeOf(type, data); ++i) {
    versions = versions & OfValue(*type.element, ElementAt(type, data, i), field, set_name);
  }
  return versions;
}

Versions OfStruct(const AttrsType& type, const void* data, std::string_view set_name) {
  // A struct of another set counts that set's versions.
  const std::string_view key = type.type_key;
  if (key.substr(0, key.find('.')) != set_name) return {};
  Versions versions;
  for (const Field& field : type.fields) {
    const void* value = FieldOf(data, field);
    Versions used = OfValue(*field.type, value, field, set_name);
    if (field.bounds != nullptr) used = used & field.bounds->versions;
    if (used == Versions()) continue;
    if (field.required || !StoredEqual(*field.type, value, FieldOf(DefaultsOf(type), field))) {
      versions = versions & used;
    }
  }
  return versions;
}

Versions OfOutputs(std::span<const Output> outputs, const TypeNode* result) {
  if (outputs.empty() || result == nullptr) return {};
  const auto* tuple = result->As<TupleType>();
  if (tuple == nullptr) return outputs[0].versions;
  Versions versions;
  for (size_t i = 0; i < std::min(outputs.size(), tuple->fields().size()); ++i) {
    if (!IsOmitted(tuple->fields()[i].get())) versions = versions & outputs[i].versions;
  }
  return versions;
}

}  // namespace

Versions VersionsOf(const Call& call) {
  const Op* op = call.op();
  if (op == nullptr || op->op_set() == nullptr || op->op_set()->version == 1) return {};
  const OpExtras& extras = op->extras();
  Versions versions = op->versions() & OfOutputs(extras.outputs, call.checked_type().get());
  if (call.attrs()) {
    versions = versions & OfStruct(call.attrs().type(), call.attrs().data(), op->op_set()->name);
  }
  for (size_t i = 0; i < std::min(call.args().size(), extras.input_versions.size()); ++i) {
    const TypeNode* type = call.args()[i]->checked_type().get();
    const InputVersions& input = extras.input_versions[i];
    if (!IsOmitted(type)) versions = versions & input.versions & OfType(input.dtypes, type);
  }
  return versions;
}

}  // namespace opforge
