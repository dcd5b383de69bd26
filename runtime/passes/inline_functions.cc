#include "opforge/passes/inline_functions.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/inline.h"
#include "opforge/passes/replacement.h"
#include "opforge/passes/scoped_pass.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using Names = absl::flat_hash_set<std::string_view>;
using CallGraph = absl::flat_hash_map<std::string_view, std::vector<std::string_view>>;

// Takes from `names`, again and again, each one that has no edge to a name that is left.
void Peel(const CallGraph& edges, const CallGraph& reversed, Names& names) {
  absl::flat_hash_map<std::string_view, size_t> left;
  std::vector<std::string_view> ready;
  for (const std::string_view name : names) {
    left[name] = std::ranges::count_if(edges.at(name), [&](auto to) { return names.contains(to); });
    if (left[name] == 0) ready.push_back(name);
  }
  while (!ready.empty()) {
    const std::string_view name = ready.back();
    ready.pop_back();
    names.erase(name);
    for (const std::string_view from : reversed.at(name)) {
      if (names.contains(from) && --left[from] == 0) ready.push_back(from);
    }
  }
}

// A copy of `function` in which the calls that may have effects are new nodes. Otherwise two
// inlined calls would share those that do not depend on a parameter.
absl::StatusOr<Expr> WithNewEffects(const Function& function) {
  return Rewrite(Expr(&function), [](const Expr& node) -> absl::StatusOr<Expr> {
    const auto* call = node->As<Call>();
    if (call == nullptr) return node;
    const bool is_affected =
        OpHasEffects(*call) || std::ranges::any_of(call->children(), [](const Expr& operand) {
          return HoldsFunction(operand->checked_type());
        });
    if (!is_affected) return node;
    return Call::Make(call->callee(), call->args(), call->attrs(), call->span());
  });
}

absl::StatusOr<Expr> Instantiate(const Function& function, absl::Span<const Expr> args,
                                 bool has_effects) {
  if (!has_effects) return InlineCall(function, args);
  OPFORGE_ASSIGN_OR_RETURN(const Expr copy, WithNewEffects(function));
  return InlineCall(*copy->As<Function>(), args);
}

// Instantiates a function that is written inside another. What it captures is hidden behind
// variables meanwhile, so that it is neither copied nor visited.
absl::StatusOr<Expr> InstantiateClosure(const Expr& function, absl::Span<const Expr> args,
                                        bool has_effects, NodeTest is_outside) {
  std::vector<Expr> captured;
  absl::flat_hash_set<const ExprNode*> seen;
  for (std::vector<const ExprNode*> pending = {function.get()}; !pending.empty();) {
    const ExprNode* node = pending.back();
    pending.pop_back();
    for (const Expr& child : node->children()) {
      if (child->children().empty() || !seen.insert(child.get()).second) continue;
      if (is_outside(*child)) {
        captured.push_back(child);
      } else {
        pending.push_back(child.get());
      }
    }
  }
  if (captured.empty()) return Instantiate(*function->As<Function>(), args, has_effects);
  absl::flat_hash_map<const ExprNode*, Expr> swaps;
  std::vector<Expr> stand_ins;
  for (const Expr& node : captured) {
    swaps[node.get()] = stand_ins.emplace_back(Var::StandingFor(node));
  }
  const auto swap = [&](const Expr& root, absl::Span<const Expr> leaves) -> absl::StatusOr<Expr> {
    const Topology graph({root}, leaves);
    std::vector<Expr> mapped(graph.size());
    for (Id id = 0; id < graph.size(); ++id) {
      const auto found = swaps.find(&graph.node(id));
      OPFORGE_ASSIGN_OR_RETURN(
          mapped[id], found != swaps.end() ? found->second : RebuildEquivalent(graph, id, mapped));
    }
    return std::move(mapped.back());
  };
  OPFORGE_ASSIGN_OR_RETURN(const Expr hidden, swap(function, captured));
  OPFORGE_ASSIGN_OR_RETURN(const Expr body,
                           Instantiate(*hidden->As<Function>(), args, has_effects));
  swaps.clear();
  for (size_t i = 0; i < captured.size(); ++i) swaps[stand_ins[i].get()] = captured[i];
  return swap(body, args);
}

class Inliner {
 public:
  explicit Inliner(const CallFilter& keep) : keep_(keep) {}

  absl::StatusOr<Module> Run(const Module& module) {
    CallGraph callees;
    CallGraph callers;
    for (const auto& [name, function] : module.functions()) {
      recursive_.insert(name);
      callers.try_emplace(name);
      callees[name] = GlobalsIn(*function);
      for (const std::string_view callee : callees[name]) callers[callee].push_back(name);
    }
    Peel(callees, callers, recursive_);
    Peel(callers, callees, recursive_);
    module_ = &module;
    with_effects_ = FunctionsWithEffects(module);

    // Only what remains is worked on, or a chain of calls would take quadratic time.
    std::vector<std::string_view> pending;
    for (const auto& [name, function] : module.functions()) {
      if (name == "main" || callers[name].empty() || recursive_.contains(name)) {
        pending.push_back(name);
      }
    }
    Module::Functions functions;
    while (!pending.empty()) {
      const auto [entry, is_new] = functions.insert(*module.functions().find(pending.back()));
      pending.pop_back();
      if (!is_new) continue;
      OPFORGE_ASSIGN_OR_RETURN(const Expr inlined, Run(entry->second));
      entry->second = Ref<Function>(inlined->As<Function>());
      for (const std::string_view name : GlobalsIn(*inlined)) pending.push_back(name);
    }
    OPFORGE_ASSIGN_OR_RETURN(const Module result, module.WithFunctions(std::move(functions)));
    return InferType(result);
  }

  // Inlining a function can put another, which was its argument, in the place of a callee.
  absl::StatusOr<Expr> Run(Expr expr) {
    const auto locals = [this](const ScopedGraph& graph, const Effects& effects) {
      return InlineLocals(graph, effects);
    };
    do {
      if (module_ != nullptr) {
        OPFORGE_ASSIGN_OR_RETURN(expr, InlineGlobals(expr));
      }
      goes_on_ = false;
      OPFORGE_ASSIGN_OR_RETURN(
          expr, RunPass(expr, locals, module_ != nullptr ? &with_effects_ : nullptr));
    } while (goes_on_);
    return expr;
  }

 private:
  // A graph that is being rebuilt. All but the first are bodies, down to their arguments.
  struct Frame {
    Frame(Expr body, std::vector<Expr> arguments)
        : root(std::move(body)), args(std::move(arguments)), graph({root}, args) {}

    Expr root;
    std::vector<Expr> args;
    Topology graph;
    std::vector<Expr> mapped = {};
  };

  absl::StatusOr<bool> IsKept(const Call& call) const { return keep_ ? keep_(call) : false; }

  // From the caller down, so that the work is that of writing the result.
  absl::StatusOr<Expr> InlineGlobals(const Expr& expr) {
    std::vector<Frame> frames;
    frames.emplace_back(expr, std::vector<Expr>());
    while (true) {
      Frame& frame = frames.back();
      const auto id = static_cast<Id>(frame.mapped.size());
      if (id == frame.graph.size()) {
        OPFORGE_ASSIGN_OR_RETURN(Expr done, AfterArguments(frame.args, frame.mapped.back()));
        frames.pop_back();
        if (frames.empty()) return done;
        frames.back().mapped.push_back(std::move(done));
        continue;
      }
      OPFORGE_ASSIGN_OR_RETURN(Expr node, RebuildEquivalent(frame.graph, id, frame.mapped));
      const auto* call = frame.graph.children(id).empty() ? nullptr : node->As<Call>();
      const auto* global = call != nullptr ? call->callee()->As<GlobalVar>() : nullptr;
      OPFORGE_ASSIGN_OR_RETURN(
          const bool stays,
          global == nullptr || recursive_.contains(global->name()) ? true : IsKept(*call));
      if (stays) {
        frame.mapped.push_back(std::move(node));
        continue;
      }
      const Function& callee = *module_->functions().find(global->name())->second;
      OPFORGE_ASSIGN_OR_RETURN(Expr body,
                               Instantiate(callee, call->args(), !with_effects_.empty()));
      if (call->span() && call->span()->label) {
        OPFORGE_ASSIGN_OR_RETURN(body, InheritSpan(*call, body));
      }
      frames.emplace_back(std::move(body),
                          std::vector<Expr>(call->args().begin(), call->args().end()));
    }
  }

  // Binds each argument that might run an effect. InlineLocals drops the lets that prove needless.
  absl::StatusOr<Expr> AfterArguments(absl::Span<const Expr> args, Expr body) {
    for (size_t i = args.size(); i-- > 0 && !with_effects_.empty();) {
      if (args[i]->children().empty()) continue;
      OPFORGE_ASSIGN_OR_RETURN(body, After(args.subspan(i, 1), body));
      precautions_.insert(body->children()[0]);
    }
    return body;
  }

  // The Function that a call calls, if it can be inlined there, or else kNone.
  static Id CalleeOf(const ScopedGraph& graph, const Effects& effects, const Blocks& blocks,
                     const std::vector<bool>& is_recursive, bool has_names, Id call) {
    const Id written = graph.children(call)[0];
    const Id id = graph.value_of(written) != ScopedGraph::kNone ? graph.value_of(written) : written;
    const bool fits = graph.node(id).kind() == ExprKind::kFunction && !is_recursive[written] &&
                      !effects.Captures(id) &&
                      // The parameters of a function in between could give a name another size.
                      (!has_names || blocks.function_of(id) == blocks.function_of(call));
    return fits ? id : ScopedGraph::kNone;
  }

  // A function that has grown in this round is not copied until the next. Each round then halves a
  // chain of functions that call each other, where copying them in turn would take quadratic time.
  absl::StatusOr<Expr> InlineLocals(const ScopedGraph& graph, const Effects& effects) {
    const Blocks blocks(graph);
    std::vector<bool> is_recursive(graph.size());
    std::vector<uint32_t> uses(graph.size());
    bool has_names = false;
    for (Id id = 0; id < graph.size(); ++id) {
      const auto* call = graph.node(id).As<Call>();
      has_names = has_names || (call != nullptr && call->attrs().has_named_dims());
      for (const Id child : graph.children(id)) {
        ++uses[child];
        const Id value = graph.value_of(child);
        if (value != ScopedGraph::kNone && value >= id) is_recursive[child] = true;
      }
    }
    std::vector<uint32_t> inlined(graph.size());
    std::vector<bool> has_grown(graph.size());
    std::vector<Expr> mapped(graph.size());
    absl::flat_hash_map<const ExprNode*, ScopedGraph::ScopeId> scopes;
    for (Id id = 0; id < graph.size(); ++id) {
      if (id > 0) scopes.try_emplace(mapped[id - 1].get(), graph.scope_of(id - 1));
      const absl::Span<const Id> children = graph.children(id);
      if (graph.node(id).kind() == ExprKind::kLet) {
        const Id var = children[0];
        const bool is_used_up = inlined[var] > 0 && inlined[var] + 1 == uses[var];
        if (is_used_up || (precautions_.contains(mapped[var]) && !effects.Runs(id, 1))) {
          mapped[id] = mapped[children[2]];
          continue;
        }
      }
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], RebuildEquivalent(graph, id, mapped));
      if (graph.node(id).kind() != ExprKind::kCall) continue;
      const Id callee = CalleeOf(graph, effects, blocks, is_recursive, has_names, id);
      if (callee == ScopedGraph::kNone) continue;
      if (has_grown[callee]) {
        goes_on_ = true;
        continue;
      }
      const Ref<Call> call(mapped[id]->As<Call>());
      OPFORGE_ASSIGN_OR_RETURN(const bool is_kept, IsKept(*call));
      if (is_kept) continue;
      std::vector<Expr> first;
      for (size_t i = 0; i < call->args().size(); ++i) {
        if (effects.Runs(id, i + 1)) first.push_back(call->args()[i]);
        goes_on_ = goes_on_ || HoldsFunction(call->args()[i]->checked_type());
      }
      goes_on_ = goes_on_ || HoldsFunction(call->checked_type());
      const auto is_outside = [&](const ExprNode& node) {
        const auto found = scopes.find(&node);
        return found != scopes.end() && !graph.Encloses(blocks.opened_by(callee), found->second);
      };
      OPFORGE_ASSIGN_OR_RETURN(
          const Expr body,
          InstantiateClosure(mapped[callee], call->args(), effects.Holds(callee), is_outside));
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], After(first, body));
      ++inlined[children[0]];
      if (blocks.function_of(id) != ScopedGraph::kNone) has_grown[blocks.function_of(id)] = true;
    }
    return std::move(mapped.back());
  }

  const CallFilter& keep_;
  const Module* module_ = nullptr;
  // On a cycle of calls, or between two.
  Names recursive_;
  FunctionNames with_effects_;
  // The variables of the lets that AfterArguments made.
  absl::flat_hash_set<Expr> precautions_;
  bool goes_on_ = false;
};

}  // namespace

absl::StatusOr<Expr> InlineFunctions(const Expr& expr, const CallFilter& keep) {
  return Inliner(keep).Run(expr);
}

absl::StatusOr<Module> InlineFunctions(const Module& module, const CallFilter& keep) {
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, InferType(module));
  return Inliner(keep).Run(typed);
}

}  // namespace opforge
