#include "ops/onnx/files/ports.h"

#include <algorithm>

#include "opforge/core/cancel.h"
#include "opforge/ir/op.h"

namespace opforge::onnx {
namespace {

const Label* LabelOf(const ExprNode& node) {
  return node.span() ? node.span()->label.get() : nullptr;
}

// An empty tuple takes one place, as a value that is left out.
size_t CountPorts(const Type& type) {
  const TupleType* tuple = type ? type->As<TupleType>() : nullptr;
  if (tuple == nullptr || tuple->fields().empty()) return 1;
  size_t count = 0;
  for (const Type& field : tuple->fields()) count += CountPorts(field);
  return count;
}

}  // namespace

absl::StatusOr<Ports> Ports::Make(const ScopedGraph& graph) {
  Ports ports(graph);
  for (ScopedGraph::ScopeId id = 0; id < graph.num_scopes(); ++id) {
    const ScopedGraph::Scope& scope = graph.scope(id);
    const bool is_let = id != 0 && graph.node(scope.owner).kind() == ExprKind::kLet;
    ports.graphs_.push_back(is_let ? ports.graphs_[scope.parent]
                                   : GraphId(scope.owner, scope.child));
  }
  ports.ports_.resize(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    ports.resolved_.push_back(id);
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    OPFORGE_RETURN_IF_ERROR(ports.Add(id));
  }
  return ports;
}

Ports::Id Ports::Resolve(Id id) const {
  // A variable comes before its value, so it is resolved when it is first asked for. Only a
  // function that calls itself asks too early.
  Id found = resolved_[id];
  while (graph_->binder(found) != ScopedGraph::kNone) {
    const Id binder = graph_->binder(found);
    const Id value = graph_->children(binder)[1];
    if (graph_->node(binder).kind() != ExprKind::kLet || value >= resolved_.size()) break;
    found = resolved_[value];
  }
  return resolved_[id] = found;
}

std::span<const Ports::Id> Ports::nodes(GraphId graph) const {
  const auto found = nodes_.find(graph);
  return found != nodes_.end() ? found->second : std::span<const Id>();
}

void Ports::AddResults(Id id, const Type& type) {
  const TupleType* tuple = type ? type->As<TupleType>() : nullptr;
  if (tuple == nullptr) return ports_[id].push_back(&storage_.emplace_back(Port{id, type}));
  if (tuple->fields().empty()) ports_[id].push_back(nullptr);
  for (const Type& field : tuple->fields()) AddResults(id, field);
}

void Ports::AddLabel(Id id) {
  const Label* label = LabelOf(graph_->node(id));
  if (label == nullptr) return;
  while (!graph_->node(id).checked_type() && ports_[id].size() < label->results.size()) {
    AddResults(id, nullptr);
  }
  for (size_t i = 0; i < std::min(ports_[id].size(), label->results.size()); ++i) {
    if (Port* port = ports_[id][i]) {
      port->wanted = label->results[i];
      port->is_nameless = port->wanted.empty();
    }
  }
}

void Ports::AddItem(Id id) {
  const auto& item = *graph_->node(id).As<TupleGetItem>();
  const Id tuple = Resolve(graph_->children(id)[0]);
  const auto index = static_cast<size_t>(item.index());
  size_t first = index;
  if (const Type& type = item.tuple()->checked_type(); !type) {
    while (ports_[tuple].size() <= index) AddResults(tuple, nullptr);
  } else if (type->As<TupleType>()->fields().size() != ports_[tuple].size()) {
    first = 0;
    for (const Type& field : type->As<TupleType>()->fields().first(index))
      first += CountPorts(field);
  }
  const auto begin = ports_[tuple].begin() + first;
  ports_[id].assign(begin, begin + CountPorts(item.checked_type()));
  const Label* label = LabelOf(item);
  if (label != nullptr && label->results.size() == 1 && *begin && (*begin)->wanted.empty()) {
    (*begin)->wanted = label->results[0];
  }
}

void Ports::Use(Id id) {
  for (Port* port : of(id)) {
    if (port != nullptr) port->is_used = true;
  }
}

absl::Status Ports::Add(Id id) {
  const ExprNode& node = graph_->node(id);
  const absl::Span<const Id> children = graph_->children(id);
  switch (node.kind()) {
    case ExprKind::kVar: {
      if (graph_->IsFreeVar(id)) {
        return ValueError("nothing binds the variable ", node.As<Var>()->name());
      }
      if (graph_->node(graph_->binder(id)).kind() == ExprKind::kLet) break;
      AddResults(id, node.checked_type());
      for (Port* port : ports_[id]) {
        if (port != nullptr) port->wanted = node.As<Var>()->name();
      }
      break;
    }
    case ExprKind::kCall:
    case ExprKind::kIf:
    case ExprKind::kConstant:
      for (const Id child : children) Use(child);
      AddResults(id, node.checked_type());
      AddLabel(id);
      nodes_[graph_of(id)].push_back(id);
      break;
    case ExprKind::kTuple:
      if (children.empty()) ports_[id].push_back(nullptr);
      for (const Id child : children) {
        ports_[id].insert(ports_[id].end(), of(child).begin(), of(child).end());
      }
      break;
    case ExprKind::kTupleGetItem:
      AddItem(id);
      break;
    case ExprKind::kLet: {
      resolved_[id] = Resolve(children[2]);
      const std::span<Port* const> value = of(children[1]);
      const Type& declared = node.As<Let>()->var().checked_type();
      if (value.size() == 1 && value[0] && DTypeOfTensor(declared.get()) &&
          graph_of(value[0]->source) == graph_of(id)) {
        value[0]->type = declared;
      }
      break;
    }
    case ExprKind::kFunction:
      Use(children.back());
      break;
    default:
      break;
  }
  return absl::OkStatus();
}

}  // namespace opforge::onnx
