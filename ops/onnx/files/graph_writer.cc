#include "ops/onnx/files/graph_writer.h"

#include <algorithm>

#include "opforge/core/cancel.h"
#include "opforge/core/type_dims.h"
#include "opforge/eval/evaluate.h"
#include "opforge/ir/known.h"

namespace opforge::onnx {
namespace {

// Each takes three of protobuf's 100 levels.
constexpr int kMaxSubgraphDepth = 30;

std::string_view NameOf(const onnx_ValueInfoProto* info) {
  return View(onnx_ValueInfoProto_name(info));
}

std::vector<onnx_ValueInfoProto*> Take(
    onnx_GraphProto* graph,
    const onnx_ValueInfoProto* const* (*field)(const onnx_GraphProto*, size_t*),
    void (*clear)(onnx_GraphProto*)) {
  std::vector<onnx_ValueInfoProto*> taken;
  for (const auto* info : All(graph, field))
    taken.push_back(const_cast<onnx_ValueInfoProto*>(info));
  clear(graph);
  return taken;
}

bool IsStorable(const Type& type) {
  return !type || (type->kind() != TypeKind::kFunc && type->kind() != TypeKind::kVar);
}

}  // namespace

absl::StatusOr<onnx_GraphProto*> GraphWriter::Write(const Ref<Function>& function, Role role,
                                                    ModelWriter& model) {
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(function));
  model.Keep(graph.expr());
  OPFORGE_ASSIGN_OR_RETURN(Ports ports, Ports::Make(graph));
  return GraphWriter(graph, std::move(ports), model, role == Role::kMain)
      .WriteGraph({graph.root(), function->params().size()}, role);
}

std::string_view GraphWriter::Claim(std::string_view wanted, Target& target) {
  std::string_view name = wanted;
  while (name.empty() || !taken_.insert(name).second) {
    name = arena_.Keep(absl::StrCat(wanted.empty() ? "value" : wanted, "_", next_suffix_++));
  }
  return target.names.emplace_back(name);
}

void GraphWriter::Describe(const Port& port, bool is_initializer, Target& target) {
  if (!has_types_ || !port.type || port.name.empty() || target.outputs.contains(port.name)) return;
  onnx_ValueInfoProto* info = nullptr;
  if (const auto found = target.declared.find(port.name); found != target.declared.end()) {
    info = found->second;
    model_.types().Update(*port.type, onnx_ValueInfoProto_mutable_type(info, arena_));
  } else if (!is_initializer) {
    info = arena_.New<onnx_ValueInfoProto>();
    onnx_ValueInfoProto_set_name(info, Upb(port.name));
    onnx_ValueInfoProto_set_type(info, model_.types().Shared(port.type));
  } else {
    return;
  }
  Append(target.proto, onnx_GraphProto_value_info, onnx_GraphProto_resize_value_info, info, arena_);
}

absl::Status GraphWriter::WriteInputs(Id function, Target& target) {
  const auto* defaults =
      Entry<Value::Map>(graph_.node(function).As<Function>()->attrs(), kDefaultsAttr);
  const absl::Span<const Id> children = graph_.children(function);
  for (const Id param : children.first(children.size() - 1)) {
    for (Port* port : ports_.of(param)) {
      auto* info = arena_.New<onnx_ValueInfoProto>();
      const std::string_view name = Claim(port != nullptr ? port->wanted : "", target);
      if (const auto found = target.declared.find(name); found != target.declared.end()) {
        info = found->second;
      }
      onnx_ValueInfoProto_set_name(info, Upb(name));
      Append(target.proto, onnx_GraphProto_input, onnx_GraphProto_resize_input, info, arena_);
      if (port == nullptr) continue;
      port->name = name;
      if (!IsStorable(port->type)) {
        return ValueError("no input of an ONNX graph can have the type ", ToString(port->type));
      }
      if (port->type && has_types_) {
        model_.types().Update(*port->type, onnx_ValueInfoProto_mutable_type(info, arena_));
      }
      if (defaults == nullptr || !defaults->contains(port->wanted)) continue;
      if (const auto* tensor = defaults->find(port->wanted)->second.As<Tensor>()) {
        onnx_TensorProto* initializer = onnx_GraphProto_add_initializer(target.proto, arena_);
        onnx_TensorProto_set_name(initializer, Upb(name));
        model_.tensors().Write(*tensor, initializer);
      }
    }
  }
  return absl::OkStatus();
}

std::vector<std::pair<Port*, std::string_view>> GraphWriter::WriteOutputs(Ports::GraphId id,
                                                                          Target& target) {
  std::vector<Port*> results;
  std::ranges::remove_copy(ports_.of(graph_.children(id.first)[id.second]),
                           std::back_inserter(results), nullptr);
  std::vector<onnx_ValueInfoProto*> infos =
      Take(target.proto, onnx_GraphProto_output, onnx_GraphProto_clear_output);
  if (infos.size() != results.size()) infos.assign(results.size(), nullptr);
  std::vector<std::pair<Port*, std::string_view>> copies;
  for (size_t i = 0; i < results.size(); ++i) {
    Port& port = *results[i];
    onnx_ValueInfoProto* info = infos[i] ? infos[i] : arena_.New<onnx_ValueInfoProto>();
    std::string_view name = infos[i] != nullptr ? NameOf(info) : port.wanted;
    if (name.empty())
      name = results.size() == 1 ? "output" : arena_.Keep(absl::StrCat("output_", i));
    const bool is_own = ports_.graph_of(port.source) == id;
    // A local function's outputs must all be distinct, and none of its inputs.
    const bool is_named = is_own && port.name == name && target.role != Role::kFunction;
    const bool is_repeated = target.role == Role::kMain && target.outputs.contains(name) &&
                             std::ranges::count(copies, std::pair(&port, name)) != 0;
    if (!is_named && !is_repeated) name = Claim(name, target);
    if (is_own && port.name.empty()) port.name = name;
    if (port.name != name && !is_repeated) copies.emplace_back(&port, name);
    target.outputs.insert(name);
    onnx_ValueInfoProto_set_name(info, Upb(name));
    if (port.type && has_types_) {
      model_.types().Update(*port.type, onnx_ValueInfoProto_mutable_type(info, arena_));
    }
    Append(target.proto, onnx_GraphProto_output, onnx_GraphProto_resize_output, info, arena_);
  }
  return copies;
}

absl::StatusOr<onnx_GraphProto*> GraphWriter::WriteGraph(Ports::GraphId id, Role role) {
  if (depth_++ > kMaxSubgraphDepth) {
    return ValueError("the subgraphs of an ONNX file nest at most ", kMaxSubgraphDepth, " deep");
  }
  const Function* function = graph_.node(id.first).As<Function>();
  OPFORGE_ASSIGN_OR_RETURN(onnx_GraphProto * proto,
                           arena_.Restore<onnx_GraphProto>(
                               function != nullptr ? function->attrs() : Attrs(), kGraphKey));
  if (!onnx_GraphProto_has_name(proto)) {
    onnx_GraphProto_set_name(proto, Upb(role == Role::kMain ? "main" : "subgraph"));
  }
  Target target = {proto, role};
  for (const auto& infos :
       {Take(proto, onnx_GraphProto_value_info, onnx_GraphProto_clear_value_info),
        Take(proto, onnx_GraphProto_input, onnx_GraphProto_clear_input)}) {
    for (onnx_ValueInfoProto* info : infos) target.declared[NameOf(info)] = info;
  }

  // Inputs and outputs choose their names first, and values that had a name before those without.
  // A function that several calls are given is written for each, so it may have names already.
  const std::span<const Id> nodes = ports_.nodes(id);
  const auto for_each_port = [&](auto visit) {
    for (const Id node : nodes) {
      for (Port* port : ports_.of(node)) {
        if (port != nullptr) visit(*port);
      }
    }
  };
  for_each_port([](Port& port) { port.name = {}; });
  taken_.reserve(taken_.size() + nodes.size());
  if (function != nullptr) OPFORGE_RETURN_IF_ERROR(WriteInputs(id.first, target));
  // The declared types need hold only in a run that ends, and so meets all conditions of the graph.
  const Facts& facts = FactsOf(graph_.node(graph_.children(id.first)[id.second]));
  if (role == Role::kMain && !facts.empty()) {
    for_each_port([&](Port& port) {
      if (!port.type || graph_.node(port.source).kind() == ExprKind::kVar) return;
      port.type = SimplifyDims(port.type, facts, BareNames::kKeep).value_or(port.type);
    });
  }
  const auto copies = WriteOutputs(id, target);
  for_each_port([&](Port& port) {
    if (port.name.empty() && !port.wanted.empty()) port.name = Claim(port.wanted, target);
  });
  for_each_port([&](Port& port) {
    if (port.name.empty() && (port.is_used || !port.is_nameless)) port.name = Claim("", target);
  });

  for (const Id node : nodes) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    OPFORGE_RETURN_IF_ERROR(AtSpan(WriteNode(node, target), graph_.node(node).span()));
  }
  for (const auto& [port, name] : copies) {
    OPFORGE_RETURN_IF_ERROR(WriteCopy(*port, name, target));
  }
  if (role == Role::kSubgraph) {
    for (const std::string_view name : target.names) taken_.erase(name);
  }
  --depth_;
  return proto;
}

}  // namespace opforge::onnx
