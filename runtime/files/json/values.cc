#include "opforge/files/json/values.h"

#include <optional>
#include <utility>

#include "opforge/core/value.h"
#include "opforge/files/support/encoding.h"
#include "opforge/ir/op_set.h"

namespace opforge::files {
namespace {

absl::StatusOr<Value> ReadValue(const Json& json, const std::vector<Tensor>& tensors);

absl::StatusOr<std::string> ReadBytes(const Json& json) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, json.AsString());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor bytes, DecodeBase64(text));
  return std::string(bytes.bytes());
}

absl::StatusOr<Value> ReadMap(const Json& json, const std::vector<Tensor>& tensors) {
  OPFORGE_ASSIGN_OR_RETURN(const auto entries, json.AsArray());
  Value::Map map;
  for (const Json& entry : entries) {
    OPFORGE_ASSIGN_OR_RETURN(const auto pair, entry.AsArray(2, 2));
    OPFORGE_ASSIGN_OR_RETURN(const std::string key, ReadString(pair[0]));
    OPFORGE_ASSIGN_OR_RETURN(Value value, ReadValue(pair[1], tensors));
    if (!map.emplace(key, std::move(value)).second) {
      return ValueError("the key ", Quoted(key), " is given twice");
    }
  }
  return map;
}

absl::StatusOr<Value> ReadTagged(const Json& json, const std::vector<Tensor>& tensors) {
  OPFORGE_ASSIGN_OR_RETURN(const auto members, json.AsObject());
  if (members.size() != 1) return ValueError("an object that stands for a value must have one key");
  const auto& [tag, content] = members[0];
  if (tag == "map") return ReadMap(content, tensors);
  if (tag == "attrs") return ReadAttrs(content, tensors);
  if (tag == "tensor") return EntryOf(tensors, content, "tensors");
  if (tag == "dtype") return ReadDType(content);
  if (tag == "str") return ReadBytes(content);
  if (tag == "bytes") {
    OPFORGE_ASSIGN_OR_RETURN(std::string bytes, ReadBytes(content));
    return Bytes{std::move(bytes)};
  }
  if (tag != "dim" && tag != "index_map" && tag != "float") {
    return ValueError("unknown kind of value ", Quoted(tag));
  }
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, content.AsString());
  if (tag == "dim") return Dim::Parse(text);
  if (tag == "index_map") return IndexMap::Parse(text);
  if (const std::optional<double> number = ReadExactFloat(text)) return *number;
  return content.IsNot("a float");
}

absl::StatusOr<Value> ReadValue(const Json& json, const std::vector<Tensor>& tensors) {
  switch (json.kind()) {
    case Json::Kind::kNull:
      return Value();
    case Json::Kind::kBool:
      return json.boolean();
    case Json::Kind::kInt:
      return json.integer();
    case Json::Kind::kFloat:
      return json.real();
    case Json::Kind::kString:
      return ReadString(json);
    case Json::Kind::kObject:
      return ReadTagged(json, tensors);
    case Json::Kind::kArray:
      break;
  }
  OPFORGE_ASSIGN_OR_RETURN(const auto items, json.AsArray());
  Value::List list(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(list[i], ReadValue(items[i], tensors));
  }
  return list;
}

absl::StatusOr<Dim> ReadDim(const Json& json) {
  if (json.is_null()) return Dim::Unknown();
  if (json.kind() == Json::Kind::kInt) return Dim(json.integer());
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, json.AsString());
  return Dim::Parse(text);
}

}  // namespace

absl::StatusOr<std::string> ReadString(const Json& json) {
  if (json.kind() == Json::Kind::kObject) {
    OPFORGE_RETURN_IF_ERROR(json.CheckKeys({"str"}));
    return ReadBytes(json["str"]);
  }
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, json.AsString());
  return std::string(text);
}

absl::StatusOr<DType> ReadDType(const Json& json) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view name, json.AsString());
  return ParseDType(name);
}

absl::StatusOr<Ref<TensorType>> ReadTensorType(const Json& dtype_json, const Json& shape_json) {
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, ReadDType(dtype_json));
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Dim> shape, ReadEach<Dim>(shape_json, ReadDim));
  return TensorType::Make(shape, dtype);
}

absl::StatusOr<Attrs> ReadAttrs(const Json& json, const std::vector<Tensor>& tensors,
                                const AttrsType* type) {
  OPFORGE_ASSIGN_OR_RETURN(const auto parts, json.AsArray(2, 2));
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view type_key, parts[0].AsString());
  if (type == nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(type, GetAttrsType(type_key));
  }
  OPFORGE_ASSIGN_OR_RETURN(const auto fields, parts[1].AsObject());
  AttrsBuilder builder(*type);
  for (const auto& [name, content] : fields) {
    OPFORGE_ASSIGN_OR_RETURN(const int index, FieldIndex(*type, name));
    if (builder.IsGiven(index)) return ValueError("the field ", Quoted(name), " is given twice");
    const absl::StatusOr<Value> value = ReadValue(content, tensors);
    if (!value.ok()) return Annotate(value.status(), absl::StrCat(name, ": "));
    OPFORGE_RETURN_IF_ERROR(builder.Set(name, *value));
  }
  return std::move(builder).Finish();
}

}  // namespace opforge::files
