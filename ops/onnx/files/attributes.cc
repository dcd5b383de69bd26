#include "ops/onnx/files/attributes.h"

#include <algorithm>
#include <string>
#include <utility>

#include "opforge/core/reflection.h"
#include "opforge/interop/onnx_conventions.h"
#include "ops/onnx/files/foreign.h"
#include "ops/onnx/files/type_reader.h"

namespace opforge::onnx {
namespace {

std::string AsString(upb_StringView text) { return std::string(View(text)); }

template <typename Item, typename Convert>
Value ListOf(std::span<const Item> items, Convert convert) {
  Value::List list;
  list.reserve(items.size());
  for (const Item& item : items) list.emplace_back(convert(item));
  return list;
}

class FieldWriter {
 public:
  FieldWriter(onnx_NodeProto* node, Arena& arena, TensorWriter& tensors, TypeWriter& types)
      : node_(node), arena_(arena), tensors_(tensors), types_(types) {}

  absl::Status Write(const Field& field, const Value& value) {
    const ValueKind kind = Innermost(*field.type).kind;
    const auto* list = value.As<Value::List>();
    const std::span<const Value> items = list != nullptr ? *list : std::span(&value, 1);
    const bool is_number = kind == ValueKind::kDim && std::ranges::all_of(items, AsInteger);
    const int32_t type = AttributeType(is_number ? ValueKind::kInt : kind, list != nullptr);
    onnx_AttributeProto* attribute = AddAttribute(node_, field.name, type, arena_);
    for (const Value& item : items) {
      if (!Add(attribute, type, item)) {
        return ValueError("no attribute of ONNX can hold ", field.name, "=", value.ToString());
      }
    }
    return absl::OkStatus();
  }

 private:
  static bool AsInteger(const Value& value) { return Integer(value).has_value(); }

  static std::optional<int64_t> Integer(const Value& value) {
    if (const auto* flag = value.As<bool>()) return *flag;
    if (const auto* dtype = value.As<DType>()) return CodeOf(*dtype);
    const auto* number = value.As<int64_t>();
    return number != nullptr ? std::optional(*number) : std::nullopt;
  }

  std::optional<upb_StringView> Text(const Value& value) {
    if (const auto* text = value.As<std::string>()) return Upb(arena_.Keep(*text));
    if (const auto* bytes = value.As<Bytes>()) return Upb(arena_.Keep(bytes->data));
    if (const auto* dim = value.As<Dim>()) return Upb(arena_.Keep(dim->ToString()));
    if (const auto* map = value.As<IndexMap>()) return Upb(arena_.Keep(map->ToString()));
    const auto* size = value.As<int64_t>();
    return size != nullptr ? Text(absl::StrCat(*size)) : std::nullopt;
  }

  static int32_t AttributeType(ValueKind kind, bool is_list) {
    switch (kind) {
      case ValueKind::kFloat:
        return is_list ? onnx_AttributeProto_FLOATS : onnx_AttributeProto_FLOAT;
      case ValueKind::kStr:
      case ValueKind::kBytes:
      case ValueKind::kEnum:
      case ValueKind::kDim:
      case ValueKind::kIndexMap:
        return is_list ? onnx_AttributeProto_STRINGS : onnx_AttributeProto_STRING;
      case ValueKind::kTensor:
        return is_list ? onnx_AttributeProto_TENSORS : onnx_AttributeProto_TENSOR;
      case ValueKind::kStruct:
        return is_list ? onnx_AttributeProto_UNDEFINED : onnx_AttributeProto_TYPE_PROTO;
      default:
        return is_list ? onnx_AttributeProto_INTS : onnx_AttributeProto_INT;
    }
  }

  // Returns whether an attribute of this type can hold the item.
  bool Add(onnx_AttributeProto* attribute, int32_t type, const Value& item) {
    if (type == onnx_AttributeProto_INT || type == onnx_AttributeProto_INTS) {
      const std::optional<int64_t> number = Integer(item);
      if (number && type == onnx_AttributeProto_INT) onnx_AttributeProto_set_i(attribute, *number);
      return number && (type == onnx_AttributeProto_INT ||
                        onnx_AttributeProto_add_ints(attribute, *number, arena_));
    }
    if (type == onnx_AttributeProto_STRING || type == onnx_AttributeProto_STRINGS) {
      const std::optional<upb_StringView> text = Text(item);
      if (text && type == onnx_AttributeProto_STRING) onnx_AttributeProto_set_s(attribute, *text);
      return text && (type == onnx_AttributeProto_STRING ||
                      onnx_AttributeProto_add_strings(attribute, *text, arena_));
    }
    if (const auto* wide = item.As<double>()) {
      const auto number = static_cast<float>(*wide);
      if (type == onnx_AttributeProto_FLOAT) onnx_AttributeProto_set_f(attribute, number);
      return type == onnx_AttributeProto_FLOAT ||
             onnx_AttributeProto_add_floats(attribute, number, arena_);
    }
    if (const auto* tensor = item.As<Tensor>()) {
      tensors_.Write(*tensor, type == onnx_AttributeProto_TENSOR
                                  ? onnx_AttributeProto_mutable_t(attribute, arena_)
                                  : onnx_AttributeProto_add_tensors(attribute, arena_));
      return true;
    }
    const auto* attrs = item.As<Attrs>();
    const TypeSpec* spec = attrs != nullptr ? attrs->As<TypeSpec>() : nullptr;
    if (spec == nullptr || type != onnx_AttributeProto_TYPE_PROTO) return false;
    const absl::StatusOr<Type> held = TypeOf(*spec);
    if (held.ok()) types_.Update(**held, onnx_AttributeProto_mutable_tp(attribute, arena_));
    return held.ok();
  }

  onnx_NodeProto* node_;
  Arena& arena_;
  TensorWriter& tensors_;
  TypeWriter& types_;
};

}  // namespace

absl::StatusOr<Value> ReadAttribute(const onnx_AttributeProto* attribute, TensorReader& tensors) {
  const int32_t type = onnx_AttributeProto_type(attribute);
  const auto is = [&](int32_t wanted, bool has_content) {
    return type == onnx_AttributeProto_UNDEFINED ? has_content : type == wanted;
  };
  if (is(onnx_AttributeProto_INT, onnx_AttributeProto_has_i(attribute))) {
    return onnx_AttributeProto_i(attribute);
  }
  if (is(onnx_AttributeProto_FLOAT, onnx_AttributeProto_has_f(attribute))) {
    return AsWritten(onnx_AttributeProto_f(attribute));
  }
  if (is(onnx_AttributeProto_STRING, onnx_AttributeProto_has_s(attribute))) {
    return AsString(onnx_AttributeProto_s(attribute));
  }
  if (is(onnx_AttributeProto_TENSOR, onnx_AttributeProto_has_t(attribute))) {
    return tensors.Read(onnx_AttributeProto_t(attribute));
  }
  const auto floats = All(attribute, onnx_AttributeProto_floats);
  if (is(onnx_AttributeProto_FLOATS, !floats.empty())) return ListOf(floats, AsWritten);
  const auto strings = All(attribute, onnx_AttributeProto_strings);
  if (is(onnx_AttributeProto_STRINGS, !strings.empty())) return ListOf(strings, AsString);
  if (is(onnx_AttributeProto_INTS, true)) {
    return ListOf(All(attribute, onnx_AttributeProto_ints), std::identity());
  }
  if (type == onnx_AttributeProto_SPARSE_TENSOR) {
    return tensors.Read(onnx_AttributeProto_sparse_tensor(attribute));
  }
  if (type == onnx_AttributeProto_TENSORS) {
    Value::List list;
    for (const auto* tensor : All(attribute, onnx_AttributeProto_tensors)) {
      OPFORGE_ASSIGN_OR_RETURN(list.emplace_back(), tensors.Read(tensor));
    }
    return list;
  }
  if (type == onnx_AttributeProto_TYPE_PROTO) {
    OPFORGE_ASSIGN_OR_RETURN(const Type held, ReadType(onnx_AttributeProto_tp(attribute),
                                                       [](auto...) { return Dim::Unknown(); }));
    if (held) return Attrs::Freeze(SpecOf(*held));
  }
  return ValueError("no field can hold its kind of value");
}

absl::Status ReadField(const onnx_AttributeProto* attribute, TensorReader& tensors,
                       AttrsBuilder& fields) {
  const std::string_view name = View(onnx_AttributeProto_name(attribute));
  absl::StatusOr<Value> value = ReadAttribute(attribute, tensors);
  if (!value.ok()) return Annotate(value.status(), absl::StrCat("the attribute ", name, ": "));
  return SetField(name, *std::move(value), fields);
}

onnx_AttributeProto* AddAttribute(onnx_NodeProto* node, std::string_view name, int32_t type,
                                  Arena& arena) {
  onnx_AttributeProto* attribute = onnx_NodeProto_add_attribute(node, arena);
  onnx_AttributeProto_set_name(attribute, Upb(name));
  onnx_AttributeProto_set_type(attribute, type);
  return attribute;
}

absl::Status WriteFields(const Call& call, onnx_NodeProto* node, Arena& arena,
                         TensorWriter& tensors, TypeWriter& types) {
  if (!call.attrs()) return absl::OkStatus();
  FieldWriter writer(node, arena, tensors, types);
  absl::Status status;
  call.attrs().VisitNonDefaultFields([&](const Field& field, const Value& value) {
    const auto index = &field - call.attrs().type().fields.data();
    if (field.name == kNumResultsField || (value.is_none() && field.required) ||
        std::ranges::count(call.op()->unused_fields(), index) != 0) {
      return;
    }
    status.Update(writer.Write(field, value));
  });
  return status;
}

}  // namespace opforge::onnx
