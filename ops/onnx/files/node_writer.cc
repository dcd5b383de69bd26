// The parts of GraphWriter that write one node.

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "opforge/core/literals.h"
#include "opforge/interop/onnx_conventions.h"
#include "ops/onnx/files/attributes.h"
#include "ops/onnx/files/foreign.h"
#include "ops/onnx/files/graph_writer.h"

namespace opforge::onnx {
namespace {

// No node has more, so a damaged count cannot fill the memory.
constexpr int64_t kMaxEmptyInputs = 1024;
// Before this one, Identity takes only tensors.
constexpr int64_t kSequenceIdentityOpset = 14;

const Label& LabelOf(const ExprNode& node) {
  static const Label* const none = new Label;
  return node.span() && node.span()->label ? *node.span()->label : *none;
}

// A node without a domain or an op carries a branch that is never taken, and could not be read.
bool CarriesBranch(const Call* call) {
  return call != nullptr && call->callee() == ForeignOp() &&
         call->attrs().As<ForeignAttrs>()->name == ".";
}

// Writes `tensor` as `value_int`, `value_floats` and so on, or returns false if it is no such
// thing.
bool WriteShortForm(const Tensor& tensor, std::string_view form, onnx_NodeProto* node,
                    Arena& arena) {
  const bool is_list = tensor.rank() == 1;
  const std::string_view plural = is_list ? "s" : "";
  const auto is = [&](DType dtype, std::string_view word) {
    return tensor.dtype() == dtype && tensor.rank() <= 1 &&
           form == absl::StrCat("value_", word, plural);
  };
  const auto add = [&](int32_t one, int32_t several) {
    return AddAttribute(node, form, is_list ? several : one, arena);
  };
  if (is(DType::kInt64, "int")) {
    auto* attribute = add(onnx_AttributeProto_INT, onnx_AttributeProto_INTS);
    if (!is_list) onnx_AttributeProto_set_i(attribute, *tensor.data<int64_t>());
    const int64_t count = is_list ? tensor.size() : 0;
    std::copy_n(tensor.data<int64_t>(), count,
                onnx_AttributeProto_resize_ints(attribute, count, arena));
  } else if (is(DType::kFloat32, "float")) {
    auto* attribute = add(onnx_AttributeProto_FLOAT, onnx_AttributeProto_FLOATS);
    if (!is_list) onnx_AttributeProto_set_f(attribute, *tensor.data<float>());
    const int64_t count = is_list ? tensor.size() : 0;
    std::copy_n(tensor.data<float>(), count,
                onnx_AttributeProto_resize_floats(attribute, count, arena));
  } else if (is(DType::kString, "string")) {
    auto* attribute = add(onnx_AttributeProto_STRING, onnx_AttributeProto_STRINGS);
    if (!is_list) onnx_AttributeProto_set_s(attribute, Upb(tensor.strings()[0]));
    for (const std::string_view text : tensor.strings().first(is_list ? tensor.size() : 0)) {
      onnx_AttributeProto_add_strings(attribute, Upb(text), arena);
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace

absl::Status GraphWriter::WriteCopy(const Port& from, std::string_view to, Target& target) {
  model_.Import("", 0);
  const auto add = [&](std::string_view type, std::initializer_list<std::string_view> inputs,
                       std::string_view output) {
    onnx_NodeProto* node = onnx_GraphProto_add_node(target.proto, arena_);
    onnx_NodeProto_set_op_type(node, Upb(type));
    for (const std::string_view input : inputs) onnx_NodeProto_add_input(node, Upb(input), arena_);
    onnx_NodeProto_add_output(node, Upb(output), arena_);
    return node;
  };
  const SequenceType* sequence = from.type ? from.type->As<SequenceType>() : nullptr;
  const std::optional<DType> dtype =
      sequence != nullptr ? DTypeOfTensor(sequence->element().get()) : std::nullopt;
  if (!dtype || model_.opset() >= kSequenceIdentityOpset) {
    add("Identity", {from.name}, to);
    return absl::OkStatus();
  }
  // An empty tensor is appended and erased again. It has the elements' rank, so that stays known.
  const auto* element = sequence->element()->As<TensorType>();
  const std::vector<int64_t> shape(element != nullptr && element->rank() > 0 ? element->rank() : 1);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor empty, Tensor::Allocate(shape, *dtype));
  const std::string_view spare = Claim("", target);
  const std::string_view longer = Claim("", target);
  auto* value =
      AddAttribute(add("Constant", {}, spare), "value", onnx_AttributeProto_TENSOR, arena_);
  model_.tensors().Write(empty, onnx_AttributeProto_mutable_t(value, arena_));
  add("SequenceInsert", {from.name, spare}, longer);
  add("SequenceErase", {longer}, to);
  return absl::OkStatus();
}

absl::StatusOr<onnx_NodeProto*> GraphWriter::StartNode(Id id, Target& target) {
  const Label& label = LabelOf(graph_.node(id));
  OPFORGE_ASSIGN_OR_RETURN(onnx_NodeProto * node,
                           arena_.Restore<onnx_NodeProto>(label.metadata, kNodeKey));
  if (std::string_view name = label.name; !name.empty()) {
    // Runtimes refuse two nodes of one name, and a rewrite gives each of its nodes the old one's.
    while (!target.node_names.insert(name).second) {
      name = arena_.Keep(absl::StrCat(label.name, "_", next_suffix_++));
    }
    onnx_NodeProto_set_name(node, Upb(name));
  }
  const std::span<Port* const> results = ports_.of(id);
  size_t count = results.size();
  while (count < label.results.size() && label.results[count].empty()) ++count;
  upb_StringView* outputs = onnx_NodeProto_resize_output(node, count, arena_);
  for (size_t i = 0; i < count; ++i) {
    const Port* port = i < results.size() ? results[i] : nullptr;
    outputs[i] = Upb(port != nullptr ? port->name : "");
    if (port != nullptr) Describe(*port, false, target);
  }
  return node;
}

absl::Status GraphWriter::WriteConstant(Id id, Target& target) {
  const Tensor& data = graph_.node(id).As<Constant>()->data();
  const Attrs& notes = LabelOf(graph_.node(id)).metadata;
  const auto* form = Entry<std::string>(notes, kConstantKey);
  const bool is_sparse = Entry<bool>(notes, kSparseKey) || (form && *form == "sparse_value");
  const Port& port = *ports_.of(id)[0];
  OPFORGE_ASSIGN_OR_RETURN(onnx_TensorProto * tensor,
                           arena_.Restore<onnx_TensorProto>(notes, kTensorKey));
  if (form == nullptr &&
      (target.role == Role::kMain || (has_types_ && model_.subgraphs_have_initializers()))) {
    onnx_TensorProto_set_name(tensor, Upb(port.name));
    Describe(port, true, target);
    if (is_sparse) {
      return model_.tensors().Write(data, tensor,
                                    onnx_GraphProto_add_sparse_initializer(target.proto, arena_));
    }
    model_.tensors().Write(data, tensor);
    Append(target.proto, onnx_GraphProto_initializer, onnx_GraphProto_resize_initializer, tensor,
           arena_);
    return absl::OkStatus();
  }
  OPFORGE_ASSIGN_OR_RETURN(onnx_NodeProto * node, StartNode(id, target));
  Append(target.proto, onnx_GraphProto_node, onnx_GraphProto_resize_node, node, arena_);
  onnx_NodeProto_set_op_type(node, Upb("Constant"));
  model_.Import("", 0);
  if (is_sparse) {
    auto* attribute = AddAttribute(node, "sparse_value", onnx_AttributeProto_SPARSE_TENSOR, arena_);
    return model_.tensors().Write(data, tensor,
                                  onnx_AttributeProto_mutable_sparse_tensor(attribute, arena_));
  }
  if (form == nullptr || *form == "value" || !WriteShortForm(data, *form, node, arena_)) {
    model_.tensors().Write(data, tensor);
    onnx_AttributeProto_set_t(AddAttribute(node, "value", onnx_AttributeProto_TENSOR, arena_),
                              tensor);
  }
  return absl::OkStatus();
}

absl::Status GraphWriter::AddInput(Id id, bool may_be_several, onnx_NodeProto* node) {
  const std::span<Port* const> ports = ports_.of(id);
  if (ports.empty()) return ValueError("only an op's `function` input can be a function in ONNX");
  if (ports.size() > 1 && !may_be_several) {
    return ValueError("only the last input of an op can be a tuple in ONNX");
  }
  for (const Port* port : ports)
    onnx_NodeProto_add_input(node, Upb(port ? port->name : ""), arena_);
  return absl::OkStatus();
}

absl::Status GraphWriter::WriteSubgraph(Ports::GraphId id, std::string_view name,
                                        onnx_NodeProto* node) {
  const Call* call = graph_.node(graph_.children(id.first)[id.second]).As<Call>();
  onnx_AttributeProto* attribute = AddAttribute(node, name, onnx_AttributeProto_GRAPH, arena_);
  if (CarriesBranch(call)) {
    const std::string_view bytes = call->attrs().As<ForeignAttrs>()->node;
    OPFORGE_ASSIGN_OR_RETURN(const onnx_NodeProto* carrier, arena_.Decode<onnx_NodeProto>(bytes));
    const auto held = All(carrier, onnx_NodeProto_attribute);
    if (held.size() == 1) {
      onnx_GraphProto* branch =
          onnx_AttributeProto_mutable_g(const_cast<onnx_AttributeProto*>(held[0]), arena_);
      onnx_AttributeProto_set_g(attribute, branch);
      const auto nodes = All(branch, onnx_GraphProto_node);
      const std::vector<const onnx_NodeProto*> own(nodes.begin(), nodes.end());
      onnx_GraphProto_clear_node(branch);
      Target target = {branch, Role::kSubgraph};
      for (const Id inner : ports_.nodes(id)) {
        if (&graph_.node(inner) == call) {
          OPFORGE_RETURN_IF_ERROR(RestoreCaptures(inner, target));
        } else {
          for (Port* port : ports_.of(inner)) {
            if (port != nullptr) port->name = Claim(port->wanted, target);
          }
          OPFORGE_RETURN_IF_ERROR(WriteNode(inner, target));
        }
      }
      for (const auto* inner : own) {
        Append(branch, onnx_GraphProto_node, onnx_GraphProto_resize_node, inner, arena_);
      }
      return absl::OkStatus();
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(onnx_GraphProto * graph, WriteGraph(id, Role::kSubgraph));
  onnx_AttributeProto_set_g(attribute, graph);
  return absl::OkStatus();
}

absl::Status GraphWriter::WriteOpCall(Id id, onnx_NodeProto* node) {
  const Call& call = *graph_.node(id).As<Call>();
  const Op& op = *call.op();
  if (op.op_set() == nullptr) {
    return ValueError(op.name(), " belongs to no op set, and so to no domain of ONNX");
  }
  onnx_NodeProto_set_op_type(node, Upb(OpTypeOf(op)));
  const std::string_view domain = DomainOf(*op.op_set());
  if (!domain.empty()) onnx_NodeProto_set_domain(node, Upb(domain));
  OPFORGE_RETURN_IF_ERROR(WriteFields(call, node, arena_, model_.tensors(), model_.types()));
  OPFORGE_RETURN_IF_ERROR(model_.UseOp(call, node));

  const std::span<const Input> inputs = op.info().descriptor->inputs;
  const absl::Span<const Id> args = graph_.children(id).subspan(1);
  const auto is_value = [](const Input& input) { return input.form != InputForm::kFunction; };
  size_t room = std::ranges::count_if(inputs, is_value);
  for (size_t i = 0; i < args.size(); ++i) {
    if (is_value(inputs[i])) {
      if (inputs[i].form == InputForm::kTuple) room = 0;
      const bool is_last = std::ranges::none_of(inputs.subspan(i + 1), is_value);
      OPFORGE_RETURN_IF_ERROR(AddInput(args[i], is_last, node));
      if (inputs[i].form == InputForm::kTuple && IsOmitted(call.args()[i]->checked_type().get())) {
        onnx_NodeProto_resize_input(node, All(node, onnx_NodeProto_input).size() - 1, arena_);
      }
    } else if (Id function = ports_.Resolve(args[i]); graph_.node(function).As<Function>()) {
      // A branch that was not read cannot be upgraded. It never runs, so the other one will do.
      if (model_.is_upgraded() && op.name() == "onnx.If" &&
          CarriesBranch(graph_.node(function).As<Function>()->body()->As<Call>())) {
        const Id other = ports_.Resolve(args[3 - i]);
        if (graph_.node(other).As<Function>()) function = other;
      }
      const auto body = static_cast<uint32_t>(graph_.children(function).size() - 1);
      OPFORGE_RETURN_IF_ERROR(WriteSubgraph({function, body}, inputs[i].name, node));
    } else if (!IsOmitted(call.args()[i])) {
      return ValueError(op.name(), ": ", inputs[i].name, " must be written out as a function");
    }
  }
  if (const auto* count = Entry<int64_t>(LabelOf(call).metadata, kInputsKey)) {
    while (std::cmp_less(All(node, onnx_NodeProto_input).size(), std::min<int64_t>(*count, room))) {
      onnx_NodeProto_add_input(node, Upb(""), arena_);
    }
  }
  return absl::OkStatus();
}

// The subgraphs of a foreign node name the values that they use, so those must keep their names.
absl::Status GraphWriter::RestoreCaptures(Id id, Target& target) {
  const std::vector<std::string>& names =
      graph_.node(id).As<Call>()->attrs().As<ForeignAttrs>()->captures;
  const absl::Span<const Id> args = graph_.children(id).subspan(1);
  if (names.size() > args.size()) return ValueError("it lacks the values that it captures");
  for (size_t i = 0; i < names.size(); ++i) {
    const std::span<Port* const> ports = ports_.of(args.last(names.size())[i]);
    if (ports.size() == 1 && ports[0] && ports[0]->name == names[i]) continue;
    if (ports.size() != 1 || !ports[0] || Claim(names[i], target) != names[i]) {
      return ValueError("its subgraphs use ", StringLiteral(names[i]),
                        ", which is now another value");
    }
    OPFORGE_RETURN_IF_ERROR(WriteCopy(*ports[0], names[i], target));
  }
  return absl::OkStatus();
}

absl::Status GraphWriter::WriteForeignCall(Id id, onnx_NodeProto* node, Target& target) {
  const Call& call = *graph_.node(id).As<Call>();
  const ForeignAttrs& fields = *call.attrs().As<ForeignAttrs>();
  if (CarriesBranch(&call)) {
    return ValueError("a call of foreign.onnx that stands for a branch must stay in its If");
  }
  OPFORGE_RETURN_IF_ERROR(RestoreCaptures(id, target));
  OPFORGE_RETURN_IF_ERROR(model_.UseVerbatim(fields.node, node));
  for (const Id arg : graph_.children(id).subspan(1, call.args().size() - fields.captures.size())) {
    OPFORGE_RETURN_IF_ERROR(AddInput(arg, true, node));
  }
  return absl::OkStatus();
}

absl::Status GraphWriter::WriteNode(Id id, Target& target) {
  if (graph_.node(id).kind() == ExprKind::kConstant) return WriteConstant(id, target);
  OPFORGE_ASSIGN_OR_RETURN(onnx_NodeProto * node, StartNode(id, target));
  const absl::Span<const Id> children = graph_.children(id);
  const Call* call = graph_.node(id).As<Call>();
  if (call == nullptr) {
    onnx_NodeProto_set_op_type(node, Upb("If"));
    model_.Import("", 0);
    OPFORGE_RETURN_IF_ERROR(AddInput(children[0], false, node));
    OPFORGE_RETURN_IF_ERROR(WriteSubgraph({id, 1}, "then_branch", node));
    OPFORGE_RETURN_IF_ERROR(WriteSubgraph({id, 2}, "else_branch", node));
  } else if (call->callee() == ForeignOp()) {
    OPFORGE_RETURN_IF_ERROR(WriteForeignCall(id, node, target));
  } else if (call->op() != nullptr) {
    OPFORGE_RETURN_IF_ERROR(WriteOpCall(id, node));
  } else {
    OPFORGE_RETURN_IF_ERROR(model_.UseFunction(graph_.node(ports_.Resolve(children[0])), node));
    for (const Id arg : children.subspan(1)) OPFORGE_RETURN_IF_ERROR(AddInput(arg, true, node));
  }
  if (call != nullptr && (call->op() == nullptr || call->callee() == ForeignOp())) {
    const auto* count = Entry<int64_t>(LabelOf(*call).metadata, kInputsKey);
    while (count != nullptr &&
           std::ssize(All(node, onnx_NodeProto_input)) < std::min(*count, kMaxEmptyInputs)) {
      onnx_NodeProto_add_input(node, Upb(""), arena_);
    }
  }
  Append(target.proto, onnx_GraphProto_node, onnx_GraphProto_resize_node, node, arena_);
  return absl::OkStatus();
}

}  // namespace opforge::onnx
