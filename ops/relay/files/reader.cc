#include "ops/relay/files/reader.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "opforge/files/relay.h"
#include "opforge/files/support/encoding.h"
#include "opforge/ir/unify.h"
#include "ops/relay/files/conventions.h"
#include "ops/relay/files/history.h"
#include "ops/relay/files/ndarray.h"

namespace opforge {
namespace files {
namespace {

// Where a kind of expression keeps its operands, in the order of ExprNode::children.
struct Layout {
  std::string_view kind;
  std::string_view first;
  std::string_view list;
  std::string_view then[2];
};

constexpr Layout kLayouts[] = {
    {"relay.Call", "op", "args", {}},
    {"relay.Var", "", "", {}},
    {"relay.Constant", "", "", {}},
    {"Op", "", "", {}},
    {"GlobalVar", "", "", {}},
    {"relay.Tuple", "", "fields", {}},
    {"relay.TupleGetItem", "tuple_value", "", {}},
    {"relay.Let", "var", "", {"value", "body"}},
    {"relay.If", "cond", "", {"true_branch", "false_branch"}},
    {"relay.Function", "", "params", {"body"}},
};

const Layout* LayoutOf(std::string_view kind) {
  const Layout* layout = std::ranges::find(kLayouts, kind, &Layout::kind);
  return layout != std::end(kLayouts) ? layout : nullptr;
}

}  // namespace

RelayReader::RelayReader(RelayGraph graph)
    : graph_(std::move(graph)), exprs_(graph_.size()), entered_(graph_.size()) {}

absl::StatusOr<Expr> RelayReader::ExprOf(Id root) {
  std::vector<Id> pending = {root};
  std::vector<Expr> operands;
  const auto step = [&](Id id) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> ids, OperandsOf(id));
    if (!entered_[id]) {
      entered_[id] = true;
      for (auto operand = ids.rbegin(); operand != ids.rend(); ++operand) {
        if (exprs_[*operand]) continue;
        if (entered_[*operand]) return ValueError("it is part of a cycle");
        pending.push_back(*operand);
      }
      if (pending.back() != id) return absl::OkStatus();
    }
    operands.clear();
    for (const Id operand : ids) operands.push_back(exprs_[operand]);
    OPFORGE_ASSIGN_OR_RETURN(Expr expr, Convert(id, operands));
    OPFORGE_RETURN_IF_ERROR(CheckStoredType(id, *expr));
    exprs_[id] = std::move(expr);
    return absl::OkStatus();
  };
  while (!pending.empty()) {
    const Id id = pending.back();
    if (exprs_[id]) {
      pending.pop_back();
    } else if (const absl::Status status = step(id); !status.ok()) {
      return Annotate(status, absl::StrCat("node ", id, ": "));
    }
  }
  return exprs_[root];
}

absl::StatusOr<std::vector<RelayReader::Id>> RelayReader::OperandsOf(Id id) {
  if (graph_.is_null(id)) return ValueError("expected an expression, found null");
  const Layout* layout = LayoutOf(graph_.kind(id));
  if (layout == nullptr) return Unsupported(graph_.kind(id));
  std::vector<Id> operands;
  if (!layout->list.empty()) {
    OPFORGE_ASSIGN_OR_RETURN(operands, graph_.ItemsAt(id, layout->list));
  }
  if (!layout->first.empty()) {
    OPFORGE_ASSIGN_OR_RETURN(const Id first, graph_.Child(id, layout->first));
    operands.insert(operands.begin(), first);
  }
  for (const std::string_view field : layout->then) {
    if (field.empty()) continue;
    OPFORGE_ASSIGN_OR_RETURN(operands.emplace_back(), graph_.Child(id, field));
  }
  return operands;
}

absl::StatusOr<Expr> RelayReader::Convert(Id id, absl::Span<const Expr> operands) {
  const std::string_view kind = graph_.kind(id);
  if (kind == "Op") {
    OPFORGE_ASSIGN_OR_RETURN(const std::string name, graph_.Text(id));
    const auto current = ChangedOp(name, graph_.release(), /*in_text=*/false);
    if (current) changed_ops_.emplace(id, name);
    return Op::Get(current.value_or(name));
  }
  OPFORGE_ASSIGN_OR_RETURN(const Id device, graph_.ChildOrNull(id, "virtual_device_"));
  OPFORGE_RETURN_IF_ERROR(values_.CheckNoDevice(device));
  OPFORGE_ASSIGN_OR_RETURN(Ref<Span> span, SpanOf(id));

  if (kind == "relay.Call") return ConvertCall(id, operands, std::move(span));
  if (kind == "relay.Var") return ConvertVar(id, std::move(span));
  if (kind == "relay.Function") return ConvertFunction(id, operands, std::move(span));
  if (kind == "relay.Tuple") return Tuple::Make(operands, std::move(span));
  if (kind == "relay.If") return If::Make(operands[0], operands[1], operands[2], std::move(span));
  if (kind == "relay.Constant") {
    OPFORGE_ASSIGN_OR_RETURN(Tensor data, graph_.TensorOf(id));
    return Constant::Make(std::move(data), std::move(span));
  }
  if (kind == "relay.TupleGetItem") {
    OPFORGE_ASSIGN_OR_RETURN(const int64_t index, graph_.Integer(id, "index"));
    return TupleGetItem::Make(operands[0], index, std::move(span));
  }
  if (kind == "GlobalVar") {
    OPFORGE_ASSIGN_OR_RETURN(wanted_.emplace_back(), graph_.TextAt(id, "name_hint"));
    return GlobalVar::Make(wanted_.back(), nullptr, std::move(span));
  }
  const Var* var = operands[0]->As<Var>();
  if (var == nullptr) return ValueError("a let must bind a variable");
  return Let::Make(Ref<Var>(var), operands[1], operands[2], std::move(span));
}

absl::StatusOr<Expr> RelayReader::ConvertVar(Id id, Ref<Span> span) {
  OPFORGE_ASSIGN_OR_RETURN(const Id identity, graph_.Child(id, "vid"));
  OPFORGE_ASSIGN_OR_RETURN(std::string name, graph_.TextAt(identity, "name_hint"));
  OPFORGE_ASSIGN_OR_RETURN(Type type, types_.TypeAt(id, "type_annotation"));
  return Var::Make(std::move(name), std::move(type), std::move(span));
}

absl::StatusOr<Expr> RelayReader::ConvertCall(Id id, absl::Span<const Expr> operands,
                                              Ref<Span> span) {
  OPFORGE_ASSIGN_OR_RETURN(const Id attrs_id, graph_.Child(id, "attrs"));
  OPFORGE_ASSIGN_OR_RETURN(const Id callee, graph_.Child(id, "op"));
  if (const auto changed = changed_ops_.find(callee); changed != changed_ops_.end()) {
    SavedCall call{.op = changed->second,
                   .args = {operands.begin() + 1, operands.end()},
                   .release = graph_.release()};
    OPFORGE_ASSIGN_OR_RETURN(call.fields, values_.SavedFieldsOf(attrs_id, *operands[0]->As<Op>()));
    return MakeTodaysCall(std::move(call), std::move(span));
  }
  Attrs attrs;
  if (const Op* op = operands[0]->As<Op>()) {
    OPFORGE_ASSIGN_OR_RETURN(attrs, values_.CallAttrsOf(attrs_id, *op));
  } else if (!graph_.is_null(attrs_id)) {
    return Unsupported(absl::StrCat(graph_.kind(attrs_id), " on a call of a function"));
  }
  return Call::Make(operands[0], operands.subspan(1), std::move(attrs), std::move(span));
}

absl::StatusOr<Expr> RelayReader::ConvertFunction(Id id, absl::Span<const Expr> operands,
                                                  Ref<Span> span) {
  FunctionOptions options{.span = std::move(span)};
  OPFORGE_ASSIGN_OR_RETURN(options.ret_type, types_.TypeAt(id, "ret_type"));
  OPFORGE_ASSIGN_OR_RETURN(options.type_params, types_.TypeParamsOf(id));
  OPFORGE_ASSIGN_OR_RETURN(options.attrs, values_.AttributesOf(id));
  return Function::Make(operands.first(operands.size() - 1), operands.back(), std::move(options));
}

absl::StatusOr<Ref<Span>> RelayReader::SpanOf(Id owner) {
  OPFORGE_ASSIGN_OR_RETURN(Id id, graph_.ChildOrNull(owner, "span"));
  if (graph_.kind(id) == "SequentialSpan") {
    OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> spans, graph_.ItemsAt(id, "spans"));
    if (spans.empty()) return nullptr;
    id = spans.front();
  }
  OPFORGE_ASSIGN_OR_RETURN(const Id name, graph_.ChildOrNull(id, "source_name"));
  if (graph_.is_null(name)) return nullptr;
  Ref<Source>& source = sources_[name];
  if (!source) {
    OPFORGE_ASSIGN_OR_RETURN(std::string text, graph_.Text(name));
    source = Source::Make(std::move(text));
  }
  const auto place = [&](std::string_view field) {
    const int64_t number = graph_.Integer(id, field).value_or(0);
    return static_cast<int32_t>(std::clamp<int64_t>(number, 0, INT32_MAX));
  };
  return Span::Make(source, place("line"), place("column"), place("end_line"), place("end_column"));
}

// Types are worked out anew, so a stored one that differs means that the file is damaged, or that
// the program would not mean what it did.
absl::Status RelayReader::CheckStoredType(Id id, const ExprNode& expr) {
  if (!expr.checked_type() || !expr.checked_type()->is_static()) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Type stored, types_.TypeAt(id, "_checked_type_"));
  if (!stored || UnifyTypes(stored, expr.checked_type()).ok()) return absl::OkStatus();
  const Call* call = expr.As<Call>();
  const Op* op = call != nullptr ? call->op() : nullptr;
  const std::string_view name = op != nullptr ? std::string_view(op->name()) : NameOf(expr.kind());
  return TypeCheckError("the stored type of this ", name, " is ", ToString(stored),
                        ", but it has type ", ToString(expr.checked_type()));
}

absl::Status RelayReader::CheckNoDataTypes(Id module) {
  OPFORGE_ASSIGN_OR_RETURN(const Id definitions, graph_.ChildOrNull(module, "type_definitions"));
  OPFORGE_ASSIGN_OR_RETURN(const auto entries, graph_.Entries(definitions));
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const auto& [name, definition] : entries) names.emplace_back(name);
  if (const auto own = FirstOwnType(names)) return Unsupported(absl::StrCat("type ", *own));
  return absl::OkStatus();
}

absl::StatusOr<Module> RelayReader::ModuleOf(Id id, std::optional<std::string_view> entry) {
  OPFORGE_RETURN_IF_ERROR(graph_.Expect(id, "IRModule"));
  if (!entry) OPFORGE_RETURN_IF_ERROR(CheckNoDataTypes(id));
  OPFORGE_ASSIGN_OR_RETURN(const Id table, graph_.Child(id, "functions"));
  OPFORGE_ASSIGN_OR_RETURN(const auto entries, graph_.Entries(table));
  const absl::flat_hash_map<std::string_view, Id> saved(entries.begin(), entries.end());
  if (saved.size() != entries.size()) return ValueError("two functions have the same name");
  if (entry) {
    wanted_.emplace_back(*entry);
  } else {
    for (const auto& [name, function] : entries) wanted_.push_back(name);
  }

  Module::Functions functions;
  while (!wanted_.empty()) {
    const std::string name = std::move(wanted_.back());
    wanted_.pop_back();
    if (functions.contains(name)) continue;
    const auto at = saved.find(name);
    if (at == saved.end()) return ValueError("the module has no function ", Quoted(name));
    const absl::StatusOr<Expr> function = ExprOf(at->second);
    if (!function.ok()) {
      const bool may_skip = !entry && name != "main" && saved.contains("main") &&
                            absl::IsUnimplemented(function.status());
      return Annotate(function.status(), absl::StrCat("function ", Quoted(name), ": "),
                      may_skip ? "; give 'main' as the entry to read only what it needs" : "");
    }
    OPFORGE_RETURN_IF_ERROR(graph_.Expect(at->second, "relay.Function"));
    functions.emplace(name, (*function)->As<Function>());
  }
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, values_.AttributesOf(id));
  return Module::Make(std::move(functions), std::move(attrs));
}

}  // namespace files

absl::StatusOr<Object> FromRelayJson(std::string_view json, std::optional<std::string_view> entry) {
  if (json.starts_with(files::kParamsMagic)) {
    return ValueError("this is a Relay parameter file, not a program");
  }
  OPFORGE_ASSIGN_OR_RETURN(const auto document, files::JsonDocument::Parse(json));
  OPFORGE_ASSIGN_OR_RETURN(files::RelayGraph graph, files::RelayGraph::Make(document));
  const files::RelayGraph::Id root = graph.root();
  const std::string_view kind = graph.kind(root);
  files::RelayReader reader(std::move(graph));
  if (kind == "IRModule" || entry) return reader.ModuleOf(root, entry);
  if (kind.ends_with("Type")) {
    OPFORGE_ASSIGN_OR_RETURN(Type type, reader.types().TypeOf(root));
    if (!type) return ValueError("the file holds an incomplete type");
    return type;
  }
  if (kind.ends_with("Attrs")) {
    OPFORGE_ASSIGN_OR_RETURN(const Value value, reader.values().ValueOf(root));
    if (const auto* attrs = value.As<Attrs>()) return *attrs;
  }
  return reader.ExprOf(root);
}

}  // namespace opforge
