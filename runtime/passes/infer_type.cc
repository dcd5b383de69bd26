#include "opforge/passes/infer_type.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "absl/strings/str_join.h"
#include "opforge/ir/op.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/scopes.h"
#include "runtime/passes/solver.h"

namespace opforge {
namespace {

using Id = Topology::Id;

bool IsOpenLetVar(const ScopedGraph& graph, Id id) {
  return graph.binder(id) != ScopedGraph::kNone && !graph.node(id).checked_type() &&
         graph.node(graph.binder(id)).kind() == ExprKind::kLet;
}

// Names the variables that have no type. Those of lets only follow from the others.
absl::Status CheckVariables(const ScopedGraph& graph, size_t index, Solver& solver) {
  constexpr size_t kMostNames = 8;
  std::vector<const Var*> unsolved;
  for (Id id = 0; id < graph.size(); ++id) {
    const auto* var = graph.node(id).As<Var>();
    if (var == nullptr || var->checked_type()) continue;
    if (IsOpenLetVar(graph, id)) continue;
    OPFORGE_ASSIGN_OR_RETURN(const Type type, solver.TypeOf(index, id));
    if (!type) unsolved.push_back(var);
  }
  if (unsolved.empty()) return absl::OkStatus();
  const size_t shown = std::min(unsolved.size(), kMostNames);
  const std::string names =
      absl::StrJoin(absl::MakeSpan(unsolved).first(shown), ", ",
                    [](std::string* out, const Var* var) { *out += var->name(); });
  return AtSpan(
      TypeCheckError(
          "cannot infer the type of ", names,
          shown < unsolved.size() ? absl::StrCat(" and ", unsolved.size() - shown, " more") : "",
          ": no use decides it, so give the variable a type"),
      unsolved[0]->span());
}

absl::Status Unsolved(const ExprNode& node) {
  const auto* call = node.As<Call>();
  if (call != nullptr && call->op() != nullptr) {
    return TypeCheckError(call->op()->name(), call->op()->IsPrimitiveOp()
                                                  ? ": its type relation gives no result type"
                                                  : " has no type relation");
  }
  std::string name = "a function";
  if (const auto* global = node.As<GlobalVar>()) name = "@" + global->name();
  if (const auto* var = node.As<Var>()) name = var->name();
  return TypeCheckError("cannot infer the type of ", name,
                        ": a recursive function needs a declared result type");
}

// The types of the functions of a module that have been made again.
using Rebuilt = std::map<std::string_view, Type>;

// Gives the variables and globals their types. Making the other nodes again checks them all.
//
// That also finds more than the solver did, which follows neither elements nor conditions. So the
// variable of a let, and a global, take the type of what they name, if that has been made by then.
absl::StatusOr<Expr> WithTypes(const ScopedGraph& graph, size_t index, Solver& solver,
                               const Rebuilt& rebuilt = {}) {
  std::vector<Expr> mapped(graph.size());
  const auto retype = [&](Id id) -> absl::Status {
    const ExprNode& node = graph.node(id);
    const auto* global = node.As<GlobalVar>();
    OPFORGE_ASSIGN_OR_RETURN(Type type, solver.TypeOf(index, id));
    if (global != nullptr && rebuilt.contains(global->name())) {
      type = rebuilt.at(global->name());
    } else if (IsOpenLetVar(graph, id)) {
      const Expr& value = mapped[graph.children(graph.binder(id))[1]];
      if (value && value->checked_type()) type = value->checked_type();
    }
    if (TypesEqual(type, node.checked_type())) {
      mapped[id] = Expr(&node);
    } else if (global != nullptr) {
      mapped[id] = GlobalVar::Make(global->name(), std::move(type), node.span());
    } else {
      mapped[id] = Var::Make(node.As<Var>()->name(), std::move(type), node.span());
    }
    return absl::OkStatus();
  };
  const ExprNode* untyped = nullptr;
  for (Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    if (IsOpenLetVar(graph, id)) continue;
    if (node.kind() == ExprKind::kVar || node.kind() == ExprKind::kGlobalVar) {
      OPFORGE_RETURN_IF_ERROR(retype(id));
    } else {
      for (const Id child : graph.children(id)) {
        if (mapped[child]) continue;
        // The value of a let may be the variable of another, which comes before it.
        std::vector<Id> chain = {child};
        for (Id value = child;
             IsOpenLetVar(graph, value = graph.children(graph.binder(value))[1]) &&
             !mapped[value];) {
          chain.push_back(value);
        }
        for (const Id var : std::views::reverse(chain)) OPFORGE_RETURN_IF_ERROR(retype(var));
        if (untyped == nullptr && !mapped[child]->checked_type()) untyped = &graph.node(child);
      }
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], Rebuild(graph, id, mapped));
    }
    if (mapped[id]->checked_type() || node.kind() == ExprKind::kOp) continue;
    // A call that fails on typed arguments is the cause, even if a let's variable came before it.
    const bool is_cause = node.kind() == ExprKind::kCall &&
                          std::ranges::all_of(mapped[id]->children(), &ExprNode::is_typed);
    if (is_cause) return AtSpan(Unsolved(node), node.span());
    if (untyped == nullptr) untyped = &node;
  }
  if (untyped != nullptr) return AtSpan(Unsolved(*untyped), untyped->span());
  return std::move(mapped.back());
}

// The names of the module's functions, each after those that it calls, recursion apart.
std::vector<std::string_view> CalleesFirst(absl::Span<const ScopedGraph> graphs,
                                           const Solver::Globals& globals) {
  std::vector<std::string_view> order;
  std::vector<bool> entered(graphs.size());
  // Each is a function, and its next node to look at.
  std::vector<std::pair<Solver::Globals::const_iterator, Id>> path;
  const auto enter = [&](std::string_view name) {
    const auto found = globals.find(name);
    if (entered[found->second]) return;
    entered[found->second] = true;
    path.emplace_back(found, 0);
  };
  for (const auto& entry : globals) {
    for (enter(entry.first); !path.empty();) {
      auto& [function, next] = path.back();
      const ScopedGraph& graph = graphs[function->second];
      if (next == graph.size()) {
        order.push_back(function->first);
        path.pop_back();
      } else if (const auto* global = graph.node(next++).As<GlobalVar>()) {
        enter(global->name());
      }
    }
  }
  return order;
}

absl::Status InFunction(const absl::Status& status, const Module& module, std::string_view name) {
  if (status.ok() || module.functions().size() == 1) return status;
  return Annotate(status, "", absl::StrCat("\n  in @", name));
}

}  // namespace

absl::Status CheckClosed(const ScopedGraph& graph) {
  for (Id id = 0; id < graph.size(); ++id) {
    if (!graph.IsFreeVar(id)) continue;
    return AtSpan(TypeCheckError("the variable ", graph.node(id).As<Var>()->name(),
                                 " is not bound: add it to the function's parameters"),
                  graph.node(id).span());
  }
  return absl::OkStatus();
}

absl::StatusOr<Expr> InferType(const Expr& given) {
  OPFORGE_ASSIGN_OR_RETURN(Expr expr, DeclareGeneratedNames(given));
  if (!expr || !expr->is_typed()) {
    OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
    Solver solver({&graph, 1}, nullptr);
    OPFORGE_RETURN_IF_ERROR(solver.Solve());
    OPFORGE_RETURN_IF_ERROR(CheckVariables(graph, 0, solver));
    OPFORGE_ASSIGN_OR_RETURN(expr, WithTypes(graph, 0, solver));
  }
  OPFORGE_RETURN_IF_ERROR(CheckNamesAreBound(expr));
  return expr;
}

absl::StatusOr<Ref<Function>> InferType(const Ref<Function>& function) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, InferType(Expr(function)));
  return Ref<Function>(typed->As<Function>());
}

absl::StatusOr<Module> InferType(const Module& module) {
  std::vector<ScopedGraph> graphs;
  Solver::Globals globals;
  bool settled = true;
  for (const auto& [name, function] : module.functions()) {
    OPFORGE_ASSIGN_OR_RETURN(const Expr declared, DeclareGeneratedNames(function));
    OPFORGE_ASSIGN_OR_RETURN(ScopedGraph graph, ScopedGraph::Make(declared));
    OPFORGE_RETURN_IF_ERROR(InFunction(CheckClosed(graph), module, name));
    globals.emplace(name, graphs.size());
    graphs.push_back(std::move(graph));
    settled = settled && declared == function && function->is_typed() && !function->has_globals();
  }
  const auto checked = [](const Module& typed) -> absl::StatusOr<Module> {
    for (const auto& [name, function] : typed.functions()) {
      OPFORGE_RETURN_IF_ERROR(InFunction(CheckNamesAreBound(function), typed, name));
    }
    return typed;
  };
  if (settled) return checked(module);

  Solver solver(graphs, &globals);
  OPFORGE_RETURN_IF_ERROR(solver.Solve());
  for (const auto& [name, index] : globals) {
    OPFORGE_RETURN_IF_ERROR(InFunction(CheckVariables(graphs[index], index, solver), module, name));
  }
  Module::Functions functions;
  Rebuilt rebuilt;
  std::set<std::string, std::less<>> assumed;
  for (const std::string_view name : CalleesFirst(graphs, globals)) {
    const size_t index = globals.at(name);
    const absl::StatusOr<Expr> typed = WithTypes(graphs[index], index, solver, rebuilt);
    OPFORGE_RETURN_IF_ERROR(InFunction(typed.status(), module, name));
    for (Id id = 0; id < graphs[index].size(); ++id) {
      const auto* global = graphs[index].node(id).As<GlobalVar>();
      if (global != nullptr && !rebuilt.contains(global->name())) assumed.insert(global->name());
    }
    const Type& type = rebuilt[name] = (*typed)->checked_type();
    if (assumed.contains(name)) {
      // Its recursive calls were given the solver's type, which may be a guess.
      OPFORGE_ASSIGN_OR_RETURN(const Type guess, solver.TypeOf(index, graphs[index].root()));
      if (!TypesEqual(guess, type) &&
          !TypesEqual(guess, WidenTypes(guess, type).value_or(nullptr))) {
        return TypeCheckError("cannot infer the type of @", name, ": declare its result type");
      }
    }
    functions.emplace(name, (*typed)->As<Function>());
  }
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, module.WithFunctions(std::move(functions)));
  return checked(typed);
}

}  // namespace opforge
