// The parts of GraphReader that turn one node into an expression.

#include <algorithm>
#include <optional>

#include "absl/strings/escaping.h"
#include "opforge/core/reflection.h"
#include "opforge/ir/versions.h"
#include "ops/onnx/files/attributes.h"
#include "ops/onnx/files/foreign.h"
#include "ops/onnx/files/graph_reader.h"

namespace opforge::onnx {
namespace {

// With the references to a function's attributes replaced, or dropped if the call gives no value.
Attributes Resolve(const onnx_NodeProto* node, const Namespace& names, Arena& arena) {
  Attributes attributes;
  for (const auto* attribute : All(node, onnx_NodeProto_attribute)) {
    const std::string_view reference = View(onnx_AttributeProto_ref_attr_name(attribute));
    if (reference.empty()) {
      attributes.push_back(attribute);
    } else if (const auto found = names.attributes.find(reference);
               found != names.attributes.end()) {
      onnx_AttributeProto* value = arena.ShallowCopy(found->second);
      onnx_AttributeProto_set_name(value, onnx_AttributeProto_name(attribute));
      attributes.push_back(value);
    }
  }
  return attributes;
}

// A node with only what says which op it calls, and how.
onnx_NodeProto* CoreOf(const onnx_NodeProto* node, const Attributes& attributes, Arena& arena) {
  auto* core = arena.New<onnx_NodeProto>();
  onnx_NodeProto_set_op_type(core, onnx_NodeProto_op_type(node));
  onnx_NodeProto_set_domain(core, onnx_NodeProto_domain(node));
  if (onnx_NodeProto_has_overload(node)) {
    onnx_NodeProto_set_overload(core, onnx_NodeProto_overload(node));
  }
  for (const auto* attribute : attributes) {
    Append(core, onnx_NodeProto_attribute, onnx_NodeProto_resize_attribute, attribute, arena);
  }
  return core;
}

absl::Status KeepRemainder(const onnx_NodeProto* node, Arena& arena, Value::Map& notes) {
  const auto inputs = All(node, onnx_NodeProto_input);
  if (!inputs.empty() && inputs.back().size == 0) notes[kInputsKey] = int64_t{std::ssize(inputs)};
  if (onnx_NodeProto_doc_string(node).size == 0 && !HasUnknownFields(node) &&
      All(node, onnx_NodeProto_metadata_props).empty() &&
      All(node, onnx_NodeProto_device_configurations).empty()) {
    return absl::OkStatus();
  }
  onnx_NodeProto* rest = arena.ShallowCopy(node);
  for (const auto clear :
       {onnx_NodeProto_clear_input, onnx_NodeProto_clear_output, onnx_NodeProto_clear_name,
        onnx_NodeProto_clear_op_type, onnx_NodeProto_clear_domain, onnx_NodeProto_clear_overload,
        onnx_NodeProto_clear_attribute}) {
    clear(rest);
  }
  return arena.Store(rest, kNodeKey, notes);
}

Label LabelOf(const onnx_NodeProto* node) {
  Label label = {.name = std::string(View(onnx_NodeProto_name(node)))};
  for (const upb_StringView output : All(node, onnx_NodeProto_output)) {
    label.results.emplace_back(View(output));
  }
  return label;
}

// The tensor of a Constant node's `value_int`, `value_floats` and so on.
absl::StatusOr<Tensor> TensorOf(const Value& value, std::string_view attribute) {
  if (const auto* tensor = value.As<Tensor>()) return *tensor;
  const auto* list = value.As<Value::List>();
  const std::span<const Value> items = list != nullptr ? *list : std::span(&value, 1);
  const std::vector<int64_t> shape(list != nullptr ? 1 : 0, std::ssize(items));
  const auto gather = [&]<typename Item, typename Element>(std::vector<Element>& elements) {
    for (const Value& item : items) {
      if (const auto* element = item.As<Item>()) elements.push_back(static_cast<Element>(*element));
    }
  };
  const auto numbers = [&]<typename Item, typename Element>(DType dtype) {
    std::vector<Element> elements;
    gather.template operator()<Item>(elements);
    return Tensor::FromBytes(
        *TensorType::Make(shape, dtype),
        {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)});
  };
  if (attribute.starts_with("value_int"))
    return numbers.operator()<int64_t, int64_t>(DType::kInt64);
  if (attribute.starts_with("value_float"))
    return numbers.operator()<double, float>(DType::kFloat32);
  if (!attribute.starts_with("value_string")) return ValueError(attribute, " must be a tensor");
  std::vector<std::string_view> strings;
  gather.operator()<std::string>(strings);
  return Tensor::FromStrings(shape, strings);
}

// The node's flat inputs as the op takes them: a variadic one is a tuple of all that remain, and a
// function has an empty place.
absl::StatusOr<std::vector<Expr>> Arrange(const Op& op, absl::Span<const Expr> flat) {
  const size_t given = flat.size();
  std::vector<Expr> args;
  for (const Input& input : op.info().descriptor->inputs) {
    if (input.form == InputForm::kTuple || (input.form == InputForm::kAny && flat.size() > 1 &&
                                            &input == &op.info().descriptor->inputs.back())) {
      OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), Tuple::Make(std::exchange(flat, {})));
    } else if (input.form == InputForm::kFunction) {
      args.emplace_back();
    } else if (flat.empty() || IsOmitted(flat[0])) {
      if (!input.optional) return TypeCheckError(op.name(), " needs its input ", input.name);
      args.emplace_back();
      flat = flat.subspan(flat.empty() ? 0 : 1);
    } else {
      args.push_back(flat[0]);
      flat.remove_prefix(1);
    }
  }
  if (flat.empty()) return args;
  return TypeCheckError(op.name(), " takes at most ", given - flat.size(), " inputs, not ", given);
}

absl::Status CheckVersion(const Call& call, int64_t version) {
  const Versions valid = VersionsOf(call);
  if (valid.Contains(version)) return absl::OkStatus();
  std::vector<Type> types;
  for (const Expr& arg : call.args()) types.push_back(arg->checked_type());
  return TypeCheckError(call.op()->name(), ": this call is valid ",
                        version < valid.since ? absl::StrCat("from version ", valid.since)
                                              : absl::StrCat("before version ", valid.until),
                        ", but the model uses ", version, "\n  in ",
                        call.op()->DescribeCall(types, call.attrs()));
}

}  // namespace

absl::StatusOr<Expr> GraphReader::ReadConstant(const Attributes& attributes, Label& label,
                                               Value::Map& notes) {
  if (attributes.size() != 1) {
    return ValueError("a Constant has one attribute, not ", attributes.size());
  }
  const std::string_view name = View(onnx_AttributeProto_name(attributes[0]));
  OPFORGE_RETURN_IF_ERROR(FieldIndex(*Op::Find("onnx.Constant")->attrs_type(), name).status());
  OPFORGE_ASSIGN_OR_RETURN(const Value value, ReadAttribute(attributes[0], model_.tensors()));
  OPFORGE_ASSIGN_OR_RETURN(Tensor data, TensorOf(value, name));
  if (const onnx_TensorProto* tensor = onnx_AttributeProto_t(attributes[0])) {
    OPFORGE_RETURN_IF_ERROR(KeepTensorRemainder(tensor, model_.arena(), notes));
  }
  // A third of an exported model's nodes are constants that say no more than this.
  static const auto* const plain = new Attrs(*FreezeEntries({{kConstantKey, "value"}}));
  if (notes.empty() && name == "value") {
    label.metadata = *plain;
  } else {
    notes[kConstantKey] = std::string(name);
    OPFORGE_ASSIGN_OR_RETURN(label.metadata, FreezeEntries(std::move(notes)));
  }
  return Constant::Make(std::move(data), Span::WithLabel(model_.span(), std::move(label)));
}

absl::StatusOr<Expr> GraphReader::ReadCall(const Op& op, const onnx_NodeProto* node,
                                           const Attributes& attributes, Args args,
                                           const Ref<Span>& span) {
  OPFORGE_ASSIGN_OR_RETURN(args, Arrange(op, args));
  const std::span<const Input> inputs = op.info().descriptor->inputs;
  std::vector<const onnx_GraphProto*> graphs;
  std::optional<AttrsBuilder> fields;
  if (op.attrs_type() != nullptr) fields.emplace(*op.attrs_type());
  for (const auto* attribute : attributes) {
    const std::string_view name = View(onnx_AttributeProto_name(attribute));
    if (name.starts_with("__")) continue;  // ONNX leaves such names to tools.
    const auto input = std::ranges::find_if(inputs, [&](const Input& candidate) {
      return candidate.form == InputForm::kFunction && candidate.name == name;
    });
    if (input != inputs.end()) {
      graphs.resize(inputs.size());
      graphs[input - inputs.begin()] = onnx_AttributeProto_g(attribute);
    } else if (!fields || name == kNumResultsField) {
      return ValueError(op.name(), " has no attribute ", name);
    } else if (absl::Status status = ReadField(attribute, model_.tensors(), *fields);
               !status.ok()) {
      return ValueError(op.name(), ": ", status.message());
    }
  }
  Attrs attrs;
  if (fields) {
    if (FindField(fields->type(), kNumResultsField) >= 0) {
      // The outputs of a variadic op count even if they have no names.
      auto outputs = All(node, onnx_NodeProto_output);
      const bool is_variadic = !op.outputs().empty() && op.outputs().back().tuple;
      while (!is_variadic && outputs.size() > 1 && outputs.back().size == 0) {
        outputs = outputs.first(outputs.size() - 1);
      }
      OPFORGE_RETURN_IF_ERROR(fields->Set(kNumResultsField, int64_t{std::ssize(outputs)}));
    }
    absl::StatusOr<Attrs> finished = std::move(*fields).Finish();
    if (!finished.ok()) return ValueError(op.name(), ": ", finished.status().message());
    attrs = *std::move(finished);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].form == InputForm::kFunction && (graphs.empty() || graphs[i] == nullptr)) {
      return ValueError(op.name(), " needs the subgraph ", inputs[i].name);
    }
  }
  if (!graphs.empty()) OPFORGE_RETURN_IF_ERROR(ReadSubgraphs(op, attrs, graphs, args));
  OPFORGE_ASSIGN_OR_RETURN(Ref<Call> call, Call::Make(Expr(&op), args, std::move(attrs), span));
  OPFORGE_RETURN_IF_ERROR(
      CheckVersion(*call, names_.opsets.at(DomainOf(onnx_NodeProto_domain(node)))));
  return call;
}

absl::StatusOr<Expr> GraphReader::ReadForeign(const onnx_NodeProto* core, Args args,
                                              std::optional<std::vector<Type>> types,
                                              const Ref<Span>& span) {
  OPFORGE_RETURN_IF_ERROR(model_.tensors().Embed(core, model_.arena()));
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view bytes, model_.arena().Encode(core));
  ForeignAttrs fields = {
      .name = absl::CHexEscape(
          absl::StrCat(View(onnx_NodeProto_domain(core)), ".", View(onnx_NodeProto_op_type(core)))),
      .node = std::string(bytes)};
  for (const std::string_view name : CapturedNames(SubgraphsOf(core))) {
    fields.captures.emplace_back(name);
    OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), Use(name));
  }
  if (types) {
    fields.outputs.emplace();
    for (const Type& type : *types) {
      fields.outputs->push_back(type ? std::optional(SpecOf(*type)) : std::nullopt);
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, Attrs::Freeze(std::move(fields)));
  return Call::Make(ForeignOp(), args, std::move(attrs), span);
}

absl::StatusOr<Expr> GraphReader::ReadNode(const onnx_NodeProto* node) {
  Ref<Span> span;
  absl::StatusOr<Expr> made = [&]() -> absl::StatusOr<Expr> {
    Label label = LabelOf(node);
    Value::Map notes;
    OPFORGE_RETURN_IF_ERROR(KeepRemainder(node, model_.arena(), notes));
    const Attributes attributes = Resolve(node, names_, model_.arena());
    OPFORGE_ASSIGN_OR_RETURN(const Op* op, model_.FindOp(node, names_));
    if (op != nullptr && op->name() == "onnx.Constant")
      return ReadConstant(attributes, label, notes);

    OPFORGE_ASSIGN_OR_RETURN(label.metadata, FreezeEntries(std::move(notes)));
    span = Span::WithLabel(model_.span(), std::move(label));
    Args args;
    for (const upb_StringView input : All(node, onnx_NodeProto_input)) {
      OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), Use(View(input)));
    }
    while (!args.empty() && IsOmitted(args.back())) args.pop_back();
    if (op != nullptr) return ReadCall(*op, node, attributes, std::move(args), span);

    const onnx_NodeProto* core = CoreOf(node, attributes, model_.arena());
    if (model_.FindFunction(node) != nullptr) {
      OPFORGE_ASSIGN_OR_RETURN(const Expr callee, model_.Instance(core, args));
      return Call::Make(callee, args, {}, span);
    }
    std::optional<std::vector<Type>> types(std::in_place);
    for (const upb_StringView output : All(node, onnx_NodeProto_output)) {
      OPFORGE_ASSIGN_OR_RETURN(Type type, DeclaredType(View(output)));
      if (!type && output.size != 0) types.reset();
      if (types) types->push_back(std::move(type));
    }
    return ReadForeign(core, std::move(args), std::move(types), span);
  }();
  if (made.ok()) return made;
  // An error from making the call already starts with the node.
  span = Span::WithLabel(model_.span(), LabelOf(node));
  if (made.status().message().starts_with(span->ToString() + ": ")) return made;
  return AtSpan(made.status(), span);
}

}  // namespace opforge::onnx
