// The parts of ModelWriter that write local functions.

#include <algorithm>
#include <utility>

#include "opforge/interop/onnx_conventions.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/substitute.h"
#include "opforge/passes/topology.h"
#include "opforge/passes/upgrade.h"
#include "ops/onnx/files/graph_writer.h"
#include "ops/onnx/files/model_writer.h"
#include "ops/onnx/files/node_order.h"

namespace opforge::onnx {
namespace {

// The domain of the functions that came from no ONNX file.
constexpr std::string_view kLocalDomain = "local";
constexpr int kMaxFunctionDepth = 64;

bool IsOfAnotherSet(const Call& call) {
  const Op* op = call.op();
  return op != nullptr && (op->op_set() == nullptr || op->op_set()->name != kSetName);
}

// An expression of `type` over new variables, one for each input that a node would have.
absl::StatusOr<Expr> StandIn(const Type& type, std::string_view name, std::vector<Expr>& params) {
  const auto* tuple = type->As<TupleType>();
  if (tuple == nullptr || tuple->fields().empty()) {
    params.push_back(Var::Make(std::string(name), type));
    return tuple == nullptr ? params.back() : Omitted();
  }
  std::vector<Expr> fields;
  for (const Type& field : tuple->fields()) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), StandIn(field, name, params));
  }
  return Tuple::Make(fields);
}

absl::StatusOr<Expr> ExpandedCall(const Call& call) {
  std::vector<Expr> params;
  std::vector<Expr> args;
  for (const Expr& arg : call.args()) {
    if (arg->checked_type()->kind() == TypeKind::kFunc) return ValueError("it takes a function");
    const std::string& name = call.op()->arguments()[args.size()].name;
    OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), StandIn(arg->checked_type(), name, params));
  }
  OPFORGE_ASSIGN_OR_RETURN(const Expr alone, Call::Make(call.callee(), args, call.attrs()));
  OPFORGE_ASSIGN_OR_RETURN(const Expr function, Function::Make(params, alone));
  return ExpandBodies(function, IsOfAnotherSet);
}

void CopyOp(const onnx_NodeProto* from, onnx_NodeProto* to, Arena& arena) {
  onnx_NodeProto_set_op_type(to, onnx_NodeProto_op_type(from));
  if (onnx_NodeProto_domain(from).size != 0)
    onnx_NodeProto_set_domain(to, onnx_NodeProto_domain(from));
  if (onnx_NodeProto_has_overload(from))
    onnx_NodeProto_set_overload(to, onnx_NodeProto_overload(from));
  for (const auto* attribute : All(from, onnx_NodeProto_attribute)) {
    Append(to, onnx_NodeProto_attribute, onnx_NodeProto_resize_attribute, attribute, arena);
  }
}

void ForEachNode(Nodes nodes, absl::FunctionRef<void(const onnx_NodeProto*)> visit) {
  for (const auto* node : nodes) {
    visit(node);
    for (const auto* graph : SubgraphsOf(node))
      ForEachNode(All(graph, onnx_GraphProto_node), visit);
  }
}

}  // namespace

Ref<Function> OnnxBodyOf(const Call& call) {
  if (!IsOfAnotherSet(call) || call.op()->op_set() == nullptr || !call.checked_type() ||
      Op::GetGenericAttr(kBodyAttr)[call.callee()] == nullptr) {
    return nullptr;
  }
  // A body that needs the number of a named size, say, leaves the op to runtimes that know it.
  const absl::StatusOr<Expr> function = ExpandedCall(call);
  if (!function.ok()) return nullptr;
  const Topology graph(**function);
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const Call* inner = graph.node(id).As<Call>();
    if (inner != nullptr && IsOfAnotherSet(*inner)) return nullptr;
  }
  return Ref<Function>((*function)->As<Function>());
}

void ModelWriter::KeepOriginal(const std::string& id) {
  // In post-order, since some readers want a function before those that call it.
  std::vector<std::pair<std::string, bool>> pending = {{id, false}};
  while (!pending.empty()) {
    const auto [next, is_ready] = std::move(pending.back());
    pending.pop_back();
    const auto found = originals_.find(next);
    if (is_ready) functions_.push_back(const_cast<onnx_FunctionProto*>(found->second));
    if (found == originals_.end() || !function_ids_.insert(next).second) continue;
    pending.emplace_back(next, true);
    ForEachNode(All(found->second, onnx_FunctionProto_node),
                [&](const onnx_NodeProto* node) { pending.emplace_back(FunctionId(node), false); });
  }
}

absl::Status ModelWriter::AddFunction(const Ref<Function>& function, bool overload,
                                      onnx_NodeProto* node) {
  if (function_depth_ == kMaxFunctionDepth) {
    return ValueError("a function of an ONNX file cannot call itself, and they nest at most ",
                      kMaxFunctionDepth, " deep");
  }
  ++function_depth_;
  OPFORGE_ASSIGN_OR_RETURN(const onnx_GraphProto* graph,
                           GraphWriter::Write(function, GraphWriter::Role::kFunction, *this));
  --function_depth_;
  auto* proto = arena_.New<onnx_FunctionProto>();
  onnx_FunctionProto_set_domain(proto, onnx_NodeProto_domain(node));
  onnx_FunctionProto_set_name(proto, onnx_NodeProto_op_type(node));
  for (const auto* input : All(graph, onnx_GraphProto_input)) {
    onnx_FunctionProto_add_input(proto, onnx_ValueInfoProto_name(input), arena_);
  }
  for (const auto* output : All(graph, onnx_GraphProto_output)) {
    onnx_FunctionProto_add_output(proto, onnx_ValueInfoProto_name(output), arena_);
  }
  for (const auto* inner : All(graph, onnx_GraphProto_node)) {
    Append(proto, onnx_FunctionProto_node, onnx_FunctionProto_resize_node, inner, arena_);
  }
  // The body has their values built in, but a function must declare what its callers give.
  for (const auto* attribute : All(node, onnx_NodeProto_attribute)) {
    onnx_FunctionProto_add_attribute(proto, onnx_AttributeProto_name(attribute), arena_);
  }

  OPFORGE_ASSIGN_OR_RETURN(const std::string_view content, arena_.Encode(proto));
  const auto [entry, is_new] = by_content_.try_emplace(content, proto);
  if (is_new) {
    const std::string_view name = View(onnx_FunctionProto_name(proto));
    const auto is_taken = [&](const std::string& id) {
      return function_ids_.contains(id) || (!overload && originals_.contains(id));
    };
    for (size_t n = functions_.size(); is_taken(FunctionId(proto)); ++n) {
      if (overload) onnx_FunctionProto_set_overload(proto, Upb(arena_.Keep(absl::StrCat(n))));
      if (!overload)
        onnx_FunctionProto_set_name(proto, Upb(arena_.Keep(absl::StrCat(name, "_", n))));
    }
    function_ids_.insert(FunctionId(proto));
    functions_.push_back(proto);
  }
  onnx_NodeProto_set_op_type(node, onnx_FunctionProto_name(entry->second));
  if (onnx_FunctionProto_has_overload(entry->second)) {
    onnx_NodeProto_set_overload(node, onnx_FunctionProto_overload(entry->second));
  }
  return absl::OkStatus();
}

absl::Status ModelWriter::UseOp(const Call& call, onnx_NodeProto* node) {
  const OpSetDescriptor& op_set = *call.op()->op_set();
  Import(DomainOf(op_set), module_.versions().find(op_set.name)->second);
  const Ref<Function> body = OnnxBodyOf(call);
  if (!body) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Expr in_version, Upgrade(body, module_.versions()));
  return AddFunction(Ref<Function>(in_version->As<Function>()), true, node);
}

absl::Status ModelWriter::UseVerbatim(std::string_view bytes, onnx_NodeProto* node) {
  OPFORGE_ASSIGN_OR_RETURN(const onnx_NodeProto* core, arena_.Decode<onnx_NodeProto>(bytes));
  if (is_upgraded_ && !SubgraphsOf(core).empty() && !originals_.contains(FunctionId(core))) {
    return ValueError("its subgraphs cannot be upgraded, since no loaded set has its op");
  }
  CopyOp(core, node, arena_);
  ForEachNode({&core, 1}, [&](const onnx_NodeProto* inner) { KeepOriginal(FunctionId(inner)); });
  const std::string_view domain = DomainOf(onnx_NodeProto_domain(core));
  const auto imports = All(model_, onnx_ModelProto_opset_import);
  if (std::ranges::none_of(imports, [&](const onnx_OperatorSetIdProto* import) {
        return DomainOf(onnx_OperatorSetIdProto_domain(import)) == domain;
      })) {
    Import(domain, domain.empty() ? 0 : 1);
  }
  return absl::OkStatus();
}

bool ModelWriter::IsAsRead(const std::string& name) {
  if (originals_.empty() || !module_.functions().contains(name)) return false;
  if (const auto [entry, is_new] = is_as_read_.try_emplace(name, false); !is_new)
    return entry->second;
  if (!reader_) reader_.emplace(model_, INT32_MAX, TensorReader("", false), arena_);
  if (!reader_->ReadsAs(module_, name)) return false;
  const Topology graph(*module_.functions().at(name));
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const auto* global = graph.node(id).As<GlobalVar>();
    if (global != nullptr && !IsAsRead(global->name())) return false;
  }
  return is_as_read_[name] = true;
}

absl::Status ModelWriter::UseFunction(const ExprNode& callee, onnx_NodeProto* node) {
  Ref<Function> function(callee.As<Function>());
  std::string_view name = "function";
  if (const auto* global = callee.As<GlobalVar>()) {
    name = global->name();
    OPFORGE_ASSIGN_OR_RETURN(function, module_.Get(name));
    if (IsAsRead(global->name()))
      return UseVerbatim(Entry<Bytes>(function->attrs(), kCallKey)->data, node);
  }
  if (!function) return ValueError("in ONNX, a function cannot be passed around as a value");
  if (!callers_.contains(function.get())) {
    OPFORGE_ASSIGN_OR_RETURN(const std::vector<Ref<Var>> captured, FreeVars(function));
    if (!captured.empty()) {
      return ValueError("in ONNX, a function that is called cannot capture ", captured[0]->name());
    }
    OPFORGE_ASSIGN_OR_RETURN(onnx_NodeProto * caller,
                             arena_.Restore<onnx_NodeProto>(function->attrs(), kCallKey));
    onnx_NodeProto_clear_attribute(caller);
    onnx_NodeProto_clear_overload(caller);
    if (!onnx_NodeProto_has_op_type(caller)) {
      onnx_NodeProto_set_op_type(caller, Upb(name));
      onnx_NodeProto_set_domain(caller, Upb(kLocalDomain));
      Import(kLocalDomain, 1);
    }
    OPFORGE_RETURN_IF_ERROR(AddFunction(function, false, caller));
    callers_[function.get()] = caller;
  }
  CopyOp(callers_[function.get()], node, arena_);
  return absl::OkStatus();
}

}  // namespace opforge::onnx
