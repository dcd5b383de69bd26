// FreeVars, Substitute and InlineCall. BindDims is in bind_dims.cc.

#include "opforge/passes/substitute.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/inline.h"
#include "opforge/passes/scopes.h"
#include "runtime/passes/respell.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// The graph of `expr`, in which each bound variable for which `is_renewed` holds is a new one.
absl::StatusOr<ScopedGraph> WithNewVars(const Expr& expr,
                                        absl::FunctionRef<bool(const ExprNode&)> is_renewed) {
  OPFORGE_ASSIGN_OR_RETURN(ScopedGraph graph, ScopedGraph::Make(expr));
  if (!expr->has_binders()) return graph;
  std::vector<Expr> mapped(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const Var* var = graph.node(id).As<Var>();
    if (var != nullptr && !graph.IsFreeVar(id) && is_renewed(*var)) {
      mapped[id] = Var::Make(var->name(), var->checked_type(), var->span());
    } else {
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], Rebuild(graph, id, mapped));
    }
  }
  if (mapped.back() == graph.expr()) return graph;
  return ScopedGraph::Make(mapped.back());
}

// The names that a graph spells, by their part in it.
struct Names {
  explicit Names(const ScopedGraph& graph) {
    DimNames outer;
    for (Id id = 0; id < graph.size(); ++id) {
      const ExprNode& node = graph.node(id);
      CollectWrittenNames(node, all);
      if (const auto* call = node.As<Call>()) CollectDimNames(call->attrs(), in_attrs);
      if (graph.IsFreeVar(id)) CollectDimNames(node.checked_type(), outer);
      if (const auto* let = node.As<Let>()) {
        DimNames declared;
        DimNames given;
        CollectDimNames(let->var().checked_type(), declared);
        CollectDimNames(let->value()->checked_type(), given);
        for (const std::string& name : declared) {
          if (IsGeneratedName(name) || !given.contains(name)) local.insert(name);
        }
      }
    }
    if (!local.empty() && !in_attrs.empty()) {
      const DimScopes scopes(graph);
      for (Id id = 0; id < graph.size(); ++id) outer.merge(scopes.Unbound(id));
    }
    std::erase_if(local, [&](const std::string& name) { return outer.contains(name); });
  }

  DimNames all;
  DimNames in_attrs;
  // Those that are first seen in the type of a let.
  DimNames local;
};

// Gives a new name to each size that attrs need, but that a replacement leaves unknown or has from
// a call. Returns those names, which a let must declare.
DimNames NameOpenSizes(const DimNames& in_attrs, DimBindings& bindings) {
  DimNames made;
  for (auto& [name, dim] : bindings) {
    if (!in_attrs.contains(name) || !(dim.is_unknown() || dims::HasGeneratedName(dim))) continue;
    dim = dims::NewName();
    made.emplace(dim.name());
  }
  return made;
}

bool Mentions(const Type& type, const DimNames& wanted) {
  DimNames names;
  CollectDimNames(type, names);
  return std::ranges::find_first_of(names, wanted) != names.end();
}

// Whether `declared` says something of a value that `actual` does not.
bool SaysMore(const Type& declared, const Type& actual) {
  return declared->kind() != TypeKind::kFunc &&
         !TypesEqual(UnifyTypes(actual, declared).value_or(actual), actual);
}

using Lets = std::vector<std::pair<Ref<Var>, Expr>>;

absl::StatusOr<Expr> Within(const Lets& lets, Expr body) {
  for (const auto& [var, value] : std::views::reverse(lets)) {
    OPFORGE_ASSIGN_OR_RETURN(body, Let::Make(var, value, body));
  }
  return body;
}

// `staying` are the parameters around `expr` that are not replaced.
absl::StatusOr<Expr> ReplaceFree(const Expr& expr,
                                 absl::Span<const std::pair<Ref<Var>, Expr>> pairs,
                                 absl::Span<const Expr> staying, Type& declared_result) {
  // A binder in `expr` would capture any of these that it binds, so it gets a new variable.
  absl::flat_hash_set<const ExprNode*> incoming;
  Replacements replacements;
  DimNames incoming_names;
  std::vector<Expr> roots;
  for (const auto& [var, replacement] : pairs) {
    replacements.vars.emplace(var.get(), replacement);
    CollectDimNames(replacement->checked_type(), incoming_names);
    roots.push_back(replacement);
  }
  if (expr->has_binders()) {
    const Topology nodes(roots);
    for (Id id = 0; id < nodes.size(); ++id) {
      if (nodes.node(id).kind() == ExprKind::kVar) incoming.insert(&nodes.node(id));
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(const Expr declared, DeclareGeneratedNames(expr));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, WithNewVars(declared, [&](const ExprNode& var) {
                             return incoming.contains(&var);
                           }));

  // A name that only the replaced variables have takes its size from their replacements.
  DimNames kept;
  for (const Expr& param : staying) CollectDimNames(param->checked_type(), kept);
  for (Id id = 0; id < graph.size(); ++id) {
    if (!graph.IsFreeVar(id) || replacements.vars.contains(&graph.node(id))) continue;
    CollectDimNames(graph.node(id).checked_type(), kept);
  }
  DimBindings& sizes = replacements.names.dims;
  for (const auto& [var, replacement] : pairs) {
    TypeBindings own;
    if (MatchTypes({var->checked_type()}, {replacement->checked_type()}, own).ok()) {
      sizes.merge(own.dims);
    }
  }
  std::erase_if(sizes, [&](const auto& entry) {
    return kept.contains(entry.first) || entry.second.name() == entry.first;
  });
  Names names(graph);
  const DimNames open = NameOpenSizes(names.in_attrs, sizes);
  Lets lets;
  for (const auto& [var, replacement] : pairs) {
    const Type type = SubstituteType(var->checked_type(), replacements.names).value_or(nullptr);
    if (open.empty() || !Mentions(type, open)) continue;
    lets.emplace_back(Var::Make(var->name(), type, var->span()), replacement);
    replacements.vars[var.get()] = lets.back().first;
  }
  names.all.insert(incoming_names.begin(), incoming_names.end());
  for (const std::string& name : names.local) {
    if (kept.contains(name) || sizes.contains(name)) continue;
    // The result may be used beside `expr`, and must not share a size that depends on data with it.
    if (!IsGeneratedName(name) && !incoming_names.contains(name)) continue;
    const auto has_name = [&](const auto& pair) {
      return Mentions(pair.first->checked_type(), {name});
    };
    if (std::ranges::any_of(pairs, has_name)) continue;
    OPFORGE_ASSIGN_OR_RETURN(sizes[name],
                             Dim::Named(*names.all.insert(UnusedName(name, names.all)).first));
  }
  OPFORGE_ASSIGN_OR_RETURN(declared_result, SubstituteType(declared_result, replacements.names));
  OPFORGE_ASSIGN_OR_RETURN(Expr replaced, Replace(graph, replacements));
  return Within(lets, std::move(replaced));
}

}  // namespace

absl::StatusOr<std::vector<Ref<Var>>> FreeVars(const Expr& expr) {
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
  std::vector<Ref<Var>> free;
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph.IsFreeVar(id)) free.emplace_back(graph.node(id).As<Var>());
  }
  return free;
}

absl::StatusOr<Expr> Substitute(const Expr& expr,
                                absl::Span<const std::pair<Ref<Var>, Expr>> replacements) {
  if (!expr) return WrongKindError("the expression is null");
  absl::flat_hash_map<const ExprNode*, Expr> by_var;
  for (const auto& [var, replacement] : replacements) {
    if (!var || !replacement) return WrongKindError("a replacement is null");
    if (!by_var.emplace(var.get(), replacement).second) {
      return ValueError(var->name(), " is replaced twice");
    }
  }
  const auto* function = expr->As<Function>();
  FunctionOptions options = function != nullptr ? function->options() : FunctionOptions();
  if (function == nullptr) return ReplaceFree(expr, replacements, {}, options.ret_type);

  std::vector<Expr> staying;
  absl::flat_hash_set<const ExprNode*> listed;
  for (const Expr& param : function->params()) {
    if (by_var.contains(param.get())) continue;
    staying.push_back(param);
    listed.insert(param.get());
  }
  OPFORGE_ASSIGN_OR_RETURN(const Expr body,
                           ReplaceFree(function->body(), replacements, staying, options.ret_type));
  std::vector<Expr> params;
  for (const Expr& param : function->params()) {
    const auto found = by_var.find(param.get());
    if (found == by_var.end()) {
      params.push_back(param);
    } else if (found->second->kind() == ExprKind::kVar &&
               listed.insert(found->second.get()).second) {
      params.push_back(found->second);
    }
  }
  if (body == function->body() && absl::MakeConstSpan(params) == function->params()) return expr;
  return Function::Make(params, body, std::move(options));
}

absl::StatusOr<Expr> InlineCall(const Function& function, absl::Span<const Expr> args) {
  std::vector<Type> types;
  for (const Expr& arg : args) types.push_back(arg->checked_type());
  if (!function.checked_type() || std::ranges::any_of(types, std::logical_not())) {
    return TypeCheckError("a call can only be inlined once it has a type");
  }
  const FuncType& callee = *function.checked_type()->As<FuncType>();
  Replacements replacements;
  OPFORGE_ASSIGN_OR_RETURN(replacements.names, BindCall(callee, types));
  OPFORGE_ASSIGN_OR_RETURN(const Expr declared, DeclareGeneratedNames(function.body()));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph,
                           WithNewVars(declared, [](const ExprNode&) { return true; }));
  const Names names(graph);
  DimBindings& sizes = replacements.names.dims;
  const DimNames open = NameOpenSizes(names.in_attrs, sizes);
  for (const std::string& name : names.local) {
    if (!sizes.contains(name)) sizes.emplace(name, dims::NewName());
  }
  for (const std::string& name : callee.result_names()) sizes.emplace(name, Dim::Unknown());

  Lets lets;
  for (size_t i = 0; i < args.size(); ++i) {
    const Var& param = function.param(i);
    OPFORGE_ASSIGN_OR_RETURN(const Type type,
                             SubstituteType(param.checked_type(), replacements.names));
    replacements.vars[&param] = args[i];
    if (!SaysMore(type, types[i]) && (open.empty() || !Mentions(type, open))) continue;
    lets.emplace_back(Var::Make(param.name(), type, param.span()), args[i]);
    replacements.vars[&param] = lets.back().first;
  }
  OPFORGE_ASSIGN_OR_RETURN(Expr body, Replace(graph, replacements));
  OPFORGE_ASSIGN_OR_RETURN(const Type result,
                           SubstituteType(function.ret_type(), replacements.names));
  if (result && body->checked_type() && SaysMore(result, body->checked_type())) {
    const Ref<Var> var = Var::Make("result", result);
    OPFORGE_ASSIGN_OR_RETURN(body, Let::Make(var, body, var));
  }
  return Within(lets, std::move(body));
}

}  // namespace opforge
