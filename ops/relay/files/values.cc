#include "ops/relay/files/values.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "opforge/files/support/encoding.h"
#include "opforge/ir/op_set.h"
#include "ops/relay/files/conventions.h"
#include "ops/relay/files/history.h"

namespace opforge::files {
namespace {

// A saved "3" is either the number 3 or the index of a node, and only the C++ type that TVM gave
// the field tells which. What may be null is always a node. These are the other numbers that are.
constexpr std::pair<std::string_view, std::string_view> kBoxedNumbers[] = {
    {"relay.attrs.CumsumAttrs", "exclusive"},
    {"relay.attrs.DFTAttrs", "inverse"},
    {"relay.attrs.GatherNDAttrs", "batch_dims"},
    {"relay.attrs.MultinomialAttrs", "num_samples"},
    {"relay.attrs.RepeatAttrs", "repeats"},
    {"relay.attrs.ReverseSequenceAttrs", "batch_axis"},
    {"relay.attrs.ReverseSequenceAttrs", "seq_axis"},
    {"relay.attrs.ScanopAttrs", "exclusive"},
    {"relay.attrs.ScatterAddAttrs", "axis"},
    {"relay.attrs.ScatterAttrs", "axis"},
    {"relay.attrs.ScatterElementsAttrs", "axis"},
    {"relay.attrs.StackAttrs", "axis"},
    {"relay.attrs.TakeAttrs", "batch_dims"},
    {"relay.attrs.YoloReorgAttrs", "stride"},
};

template <typename T>
absl::StatusOr<Value> NumberOf(std::string_view text) {
  if (const std::optional<T> number = ReadNumber<T>(text)) return *number;
  return ValueError("expected ", std::is_integral_v<T> ? "an integer" : "a number", ", found ",
                    Quoted(text));
}

}  // namespace

absl::StatusOr<Value> RelayValues::ValueOf(Id id, int depth) {
  OPFORGE_RETURN_IF_ERROR(CheckRelayDepth(id, depth));
  OPFORGE_RETURN_IF_ERROR(graph_.Charge(sizeof(Value)));
  const std::string_view kind = graph_.kind(id);
  if (kind == "IntImm") {
    OPFORGE_ASSIGN_OR_RETURN(const int64_t number, graph_.Integer(id, "value"));
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view dtype, graph_.Literal(id, "dtype"));
    return dtype == "bool" || dtype == "uint1" ? Value(number != 0) : Value(number);
  }
  if (kind == "FloatImm") {
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, graph_.Literal(id, "value"));
    return NumberOf<double>(text);
  }
  if (kind.empty()) return Value();
  if (kind == "Array") return ListOf(id, depth + 1);
  if (kind == "Map") return MapOf(id, depth + 1);
  if (kind == "runtime.String") return graph_.Text(id);
  if (kind == "tir.StringImm") return graph_.TextAt(id, "value");
  if (kind == "relay.Constant" || kind == "runtime.NDArray") return graph_.TensorOf(id);
  if (kind == "runtime.BoxInt" || kind == "runtime.BoxFloat" || kind == "runtime.BoxBool") {
    OPFORGE_ASSIGN_OR_RETURN(const std::string text, graph_.Text(id));
    if (kind == "runtime.BoxBool" && (text == "true" || text == "false")) return text == "true";
    return kind == "runtime.BoxFloat" ? NumberOf<double>(text) : NumberOf<int64_t>(text);
  }
  if (kind == "VirtualDevice") {
    OPFORGE_RETURN_IF_ERROR(CheckNoDevice(id));
    return Value();
  }
  if (kind == "tir.IndexMap") return types_.IndexMapOf(id);
  if (const AttrsType* type = FindAttrsType(kind)) return AttrsOf(id, *type, {}, depth + 1);
  // Expressions are the nodes of TIR that have a dtype.
  if (!kind.starts_with("tir.") || !graph_.Literal(id, "dtype").ok()) return Unsupported(kind);
  return types_.DimOf(id);
}

absl::StatusOr<Value> RelayValues::ListOf(Id id, int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> items, graph_.Items(id));
  Value::List list;
  for (const Id item : items) {
    OPFORGE_ASSIGN_OR_RETURN(Value value, ValueOf(item, depth));
    list.push_back(std::move(value));
  }
  return list;
}

absl::StatusOr<Value> RelayValues::MapOf(Id id, int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const auto entries, graph_.Entries(id));
  Value::Map map;
  for (const auto& [key, item] : entries) {
    OPFORGE_ASSIGN_OR_RETURN(Value value, ValueOf(item, depth));
    if (!map.emplace(key, std::move(value)).second) {
      return ValueError("the key ", Quoted(key), " is given twice");
    }
  }
  return map;
}

absl::StatusOr<Attrs> RelayValues::CallAttrsOf(Id id, const Op& op) {
  if (graph_.is_null(id)) return Attrs();
  if (const auto at = call_attrs_.find({id, &op}); at != call_attrs_.end()) return at->second;
  OPFORGE_RETURN_IF_ERROR(CheckAttrsKey(op, graph_.kind(id)));
  absl::StatusOr<Attrs> attrs = AttrsOf(id, *op.attrs_type(), op.unused_fields(), 0);
  if (!attrs.ok()) return Annotate(attrs.status(), absl::StrCat(op.name(), ": "));
  return call_attrs_[{id, &op}] = *std::move(attrs);
}

absl::StatusOr<Value::Map> RelayValues::SavedFieldsOf(Id id, const Op& op) {
  Value::Map values;
  if (graph_.is_null(id)) return values;
  OPFORGE_RETURN_IF_ERROR(CheckAttrsKey(op, graph_.kind(id)));
  OPFORGE_ASSIGN_OR_RETURN(const auto fields, graph_.Fields(id));
  const LenientAttrsBuilder builder(*op.attrs_type(), op.unused_fields());
  const auto read = [&](const JsonMember& saved) -> absl::StatusOr<Value> {
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, saved.value.AsString());
    if (IsRetiredNumber(saved.key)) {
      return ReadNumber<int64_t>(text) ? NumberOf<int64_t>(text) : NumberOf<double>(text);
    }
    if (saved.key == "out_shape") {
      OPFORGE_ASSIGN_OR_RETURN(const Id shape, graph_.IdOf(text));
      return ValueOf(shape);
    }
    OPFORGE_ASSIGN_OR_RETURN(const Field* field, builder.Select(saved.key));
    return field != nullptr ? FieldValue(id, saved, *field, 0) : Value();
  };
  for (const JsonMember& saved : fields) {
    absl::StatusOr<Value> value = read(saved);
    if (value.ok() && !values.emplace(saved.key, std::move(*value)).second) {
      value = ValueError("the field ", Quoted(saved.key), " is given twice");
    }
    if (!value.ok()) return Annotate(value.status(), absl::StrCat(op.name(), ": "));
  }
  return values;
}

absl::StatusOr<Attrs> RelayValues::AttributesOf(Id owner) {
  OPFORGE_ASSIGN_OR_RETURN(const Id id, graph_.ChildOrNull(owner, "attrs"));
  if (graph_.is_null(id)) return Attrs();
  OPFORGE_RETURN_IF_ERROR(graph_.Expect(id, "DictAttrs"));
  return AttrsOf(id, DictAttrs::kAttrsType, {}, 0);
}

absl::StatusOr<Attrs> RelayValues::AttrsOf(Id id, const AttrsType& type,
                                           std::span<const uint32_t> unused, int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const auto fields, graph_.Fields(id));
  LenientAttrsBuilder builder(type, unused);
  for (const JsonMember& saved : fields) {
    OPFORGE_ASSIGN_OR_RETURN(const Field* field, builder.Select(saved.key));
    if (field == nullptr) continue;
    OPFORGE_ASSIGN_OR_RETURN(Value value, FieldValue(id, saved, *field, depth));
    OPFORGE_RETURN_IF_ERROR(
        builder.Set(*field, TodaysValue(type, saved.key, std::move(value), graph_.release())));
  }
  return std::move(builder).Finish();
}

absl::StatusOr<Value> RelayValues::FieldValue(Id owner, const JsonMember& saved, const Field& field,
                                              int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, saved.value.AsString());
  OPFORGE_RETURN_IF_ERROR(graph_.Charge(sizeof(Value) + text.size()));
  const bool optional = field.type->kind == ValueKind::kOptional;
  const ValueKind kind = (optional ? field.type->element : field.type)->kind;
  switch (kind) {
    case ValueKind::kDType:
      return std::string(text);
    case ValueKind::kStr:
    case ValueKind::kBytes:
    case ValueKind::kEnum: {
      // Releases differ in which strings are nodes, but a name is never just digits.
      const std::optional<Id> id = ReadNumber<Id>(text);
      if (id && *id < graph_.size() &&
          (graph_.is_null(*id) || graph_.kind(*id) == "runtime.String" ||
           graph_.kind(*id) == "VirtualDevice")) {
        return ValueOf(*id, depth);
      }
      return std::string(text);
    }
    case ValueKind::kInt:
    case ValueKind::kInt32:
    case ValueKind::kBool:
    case ValueKind::kFloat:
      if (optional || std::ranges::count(kBoxedNumbers, std::pair(graph_.kind(owner), saved.key))) {
        break;
      }
      return kind == ValueKind::kFloat ? NumberOf<double>(text) : NumberOf<int64_t>(text);
    default:
      break;
  }
  OPFORGE_ASSIGN_OR_RETURN(const Id id, graph_.IdOf(text));
  return ValueOf(id, depth);
}

absl::Status RelayValues::CheckNoDevice(Id id) {
  if (graph_.is_null(id)) return absl::OkStatus();
  OPFORGE_RETURN_IF_ERROR(graph_.Expect(id, "VirtualDevice"));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t type, graph_.Integer(id, "device_type_int"));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t number, graph_.Integer(id, "virtual_device_id"));
  OPFORGE_ASSIGN_OR_RETURN(const Id target, graph_.Child(id, "target"));
  OPFORGE_ASSIGN_OR_RETURN(const std::string scope, graph_.TextAt(id, "memory_scope"));
  if (type <= 0 && number < 0 && graph_.is_null(target) && scope.empty()) return absl::OkStatus();
  return Unsupported("VirtualDevice");
}

}  // namespace opforge::files
