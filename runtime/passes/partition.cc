#include "opforge/passes/partition.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/core/value.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/replacement.h"
#include "opforge/passes/scoped_pass.h"
#include "runtime/passes/regions.h"

namespace opforge {
namespace {

using Id = Topology::Id;
constexpr Id kNone = ScopedGraph::kNone;

// Puts its value in the place of each variable that only names one.
absl::StatusOr<Expr> InlinePlainLets(const ScopedGraph& graph, const Effects& effects) {
  const NamingLets naming(graph);
  const Blocks blocks(graph);
  // A value that moved into a function would be computed in each of its calls.
  std::vector<bool> is_used(graph.size());
  std::vector<bool> is_captured(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const bool is_function = graph.node(id).kind() == ExprKind::kFunction;
    for (const Id child : graph.children(id).subspan(NumBoundVars(graph.node(id)))) {
      is_used[child] = true;
      if (is_function || blocks.function_of(id) != blocks.function_of(child)) {
        is_captured[child] = true;
      }
    }
  }
  const auto is_plain = [&](Id var) {
    if (graph.value_of(var) == kNone || !is_used[var] || is_captured[var]) return false;
    const Let& let = *graph.node(graph.binder(var)).As<Let>();
    return let.value()->kind() != ExprKind::kFunction && !effects.Runs(graph.binder(var), 1) &&
           TypesEqual(let.var().checked_type(), let.value()->checked_type()) &&
           !naming.Contains(let);
  };
  std::vector<Expr> mapped(graph.size());
  // A variable is replaced when it is first used, by which time its value has been reached.
  for (Id id = 0; id < graph.size(); ++id) {
    const absl::Span<const Id> children = graph.children(id);
    for (const Id child : children) {
      if (!mapped[child]) mapped[child] = mapped[graph.value_of(child)];
    }
    if (graph.node(id).kind() == ExprKind::kLet && is_plain(children[0])) {
      mapped[id] = mapped[children[2]];
    } else if (!is_plain(id)) {
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], RebuildEquivalent(graph, id, mapped));
    } else if (graph.value_of(id) < id) {
      const Id value = graph.value_of(id);
      mapped[id] = mapped[value] = mapped[value] ? mapped[value] : mapped[graph.value_of(value)];
    }
  }
  return std::move(mapped.back());
}

// Gets the function of a region, and returns what to call.
using Declare = absl::FunctionRef<Expr(const Ref<Function>&)>;

class Splitter {
 public:
  Splitter(const ScopedGraph& graph, std::vector<Region> regions, Attrs mark)
      : graph_(graph),
        regions_(std::move(regions)),
        mark_(std::move(mark)),
        region_of_(graph.size(), kNone),
        mapped_(graph.size()) {
    for (Id i = 0; i < regions_.size(); ++i) {
      for (const Id member : regions_[i].members) region_of_[member] = i;
    }
  }

  // A region needs all its inputs before any of its outputs, so the ids give no order to work in.
  absl::StatusOr<Expr> Run(Declare declare) {
    std::vector<std::pair<Id, size_t>> path = {{graph_.root(), 0}};
    while (!path.empty()) {
      const Id id = path.back().first;
      const Region* region = region_of_[id] != kNone ? &regions_[region_of_[id]] : nullptr;
      const absl::Span<const Id> needed =
          region != nullptr ? absl::MakeConstSpan(region->inputs) : graph_.children(id);
      if (path.back().second < needed.size()) {
        const Id next = needed[path.back().second++];
        if (!mapped_[next]) path.emplace_back(next, 0);
        continue;
      }
      path.pop_back();
      if (region != nullptr) {
        OPFORGE_RETURN_IF_ERROR(CallRegion(*region, declare));
      } else {
        OPFORGE_ASSIGN_OR_RETURN(mapped_[id], RebuildEquivalent(graph_, id, mapped_));
      }
    }
    return std::move(mapped_.back());
  }

 private:
  using Inside = absl::flat_hash_map<Id, Expr>;

  std::string NameOfInput(Id id, size_t position) const {
    const ExprNode& node = graph_.node(id);
    if (const auto* var = node.As<Var>()) return var->name();
    const std::string name = NameOfResult(id);
    return name.empty() ? absl::StrCat("input_", position) : name;
  }

  // What is not inside yet is a constant, an op or a tuple, so this recurses only as types do.
  absl::StatusOr<Expr> Copy(Id id, Inside& inside) const {
    if (const auto found = inside.find(id); found != inside.end()) return found->second;
    std::vector<Expr> children;
    for (const Id child : graph_.children(id)) {
      OPFORGE_ASSIGN_OR_RETURN(children.emplace_back(), Copy(child, inside));
    }
    OPFORGE_ASSIGN_OR_RETURN(Expr copy, WithEquivalentChildren(graph_.node(id), children));
    return inside[id] = std::move(copy);
  }

  absl::Status CallRegion(const Region& region, Declare declare) {
    Inside inside;
    std::vector<Expr> params;
    std::vector<Expr> args;
    absl::flat_hash_set<std::string> names;
    for (const Id input : region.inputs) {
      std::string name = NameOfInput(input, params.size());
      while (!names.insert(name).second) absl::StrAppend(&name, "_", params.size());
      args.push_back(mapped_[input]);
      params.push_back(inside[input] = Var::Make(name, graph_.node(input).checked_type()));
    }
    for (const Id member : region.members) OPFORGE_RETURN_IF_ERROR(Copy(member, inside).status());
    std::vector<Expr> results;
    std::vector<Type> types;
    Label label;
    for (const Id output : region.outputs) {
      results.push_back(inside[output]);
      types.push_back(graph_.node(output).checked_type());
      label.results.push_back(NameOfResult(output));
    }
    Expr body = results[0];
    FunctionOptions options = {.ret_type = types[0], .attrs = mark_};
    if (results.size() > 1) {
      OPFORGE_ASSIGN_OR_RETURN(body, Tuple::Make(results));
      OPFORGE_ASSIGN_OR_RETURN(options.ret_type, TupleType::Make(std::move(types)));
    }
    // Inside, less may be known about the inputs than their types say.
    if (TypesEqual(options.ret_type, body->checked_type())) options.ret_type = nullptr;
    OPFORGE_ASSIGN_OR_RETURN(const Ref<Function> function, Function::Make(params, body, options));

    Ref<Span> span = graph_.node(region.outputs.back()).span();
    if (std::ranges::any_of(label.results, std::not_fn(&std::string::empty)) &&
        results.size() > 1) {
      span = Span::WithLabel(span, std::move(label));
    }
    OPFORGE_ASSIGN_OR_RETURN(const Expr call, Call::Make(declare(function), args, {}, span));
    for (size_t i = 0; i < results.size(); ++i) {
      Expr& result = mapped_[region.outputs[i]] = call;
      if (results.size() == 1) break;
      OPFORGE_ASSIGN_OR_RETURN(result, TupleGetItem::Make(call, static_cast<int64_t>(i)));
    }
    return absl::OkStatus();
  }

  // Empty if it has none.
  std::string NameOfResult(Id id) const {
    const auto* item = graph_.node(id).As<TupleGetItem>();
    const Ref<Span> span = item != nullptr ? SpanForResult(item->tuple()->span(), item->index())
                                           : graph_.node(id).span();
    return span && span->label && span->label->results.size() == 1 ? span->label->results[0] : "";
  }

  const ScopedGraph& graph_;
  std::vector<Region> regions_;
  Attrs mark_;
  std::vector<Id> region_of_;
  std::vector<Expr> mapped_;
};

absl::StatusOr<Expr> Split(const Expr& expr, const FunctionNames* globals,
                           const CallFilter& is_supported, std::string_view name, Declare declare) {
  if (!is_supported) return WrongKindError("partition needs a test for supported calls");
  DictAttrs attributes;
  attributes.dict.emplace(kRegionAttr, std::string(name));
  OPFORGE_ASSIGN_OR_RETURN(const Attrs mark, Attrs::Freeze(std::move(attributes)));
  OPFORGE_ASSIGN_OR_RETURN(const Expr plain, RunPass(expr, InlinePlainLets, globals));
  const auto split = [&](const ScopedGraph& graph, const Effects& effects) -> absl::StatusOr<Expr> {
    OPFORGE_ASSIGN_OR_RETURN(std::vector<Region> regions,
                             FindRegions(graph, effects, is_supported));
    return Splitter(graph, std::move(regions), mark).Run(declare);
  };
  return RunPass(plain, split, globals);
}

}  // namespace

absl::StatusOr<Expr> Partition(const Expr& expr, const CallFilter& is_supported,
                               std::string_view name) {
  return Split(expr, nullptr, is_supported, name,
               [](const Ref<Function>& function) -> Expr { return function; });
}

absl::StatusOr<Module> Partition(const Module& module, const CallFilter& is_supported,
                                 std::string_view name) {
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, InferType(module));
  const FunctionNames globals = FunctionsWithEffects(typed);
  Module::Functions functions = typed.functions();
  size_t count = 0;
  const auto declare = [&](const Ref<Function>& function) -> Expr {
    while (true) {
      const auto [entry, is_new] = functions.emplace(absl::StrCat(name, "_", count++), function);
      if (is_new) return GlobalVar::Make(entry->first, function->checked_type());
    }
  };
  for (const auto& [key, function] : typed.functions()) {
    OPFORGE_ASSIGN_OR_RETURN(const Expr split,
                             Split(function, &globals, is_supported, name, declare));
    functions[key] = Ref<Function>(split->As<Function>());
  }
  OPFORGE_ASSIGN_OR_RETURN(const Module result, typed.WithFunctions(std::move(functions)));
  return InferType(result);
}

}  // namespace opforge
