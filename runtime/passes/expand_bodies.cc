#include "opforge/passes/expand_bodies.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "opforge/core/limits.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/replacement.h"
#include "opforge/passes/scoped_pass.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// The arguments, and the fields of those that are tuples, which a body may pick out.
std::vector<Expr> InputsOf(const Call& call) {
  std::vector<Expr> inputs(call.args().begin(), call.args().end());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i]->kind() != ExprKind::kTuple) continue;
    const absl::Span<const Expr> fields = inputs[i]->children();
    inputs.insert(inputs.end(), fields.begin(), fields.end());
  }
  return inputs;
}

bool IsCallWithEffects(const Topology& body, Id id) {
  const auto* call = body.children(id).empty() ? nullptr : body.node(id).As<Call>();
  return call != nullptr && OpHasEffects(*call);
}

// Whether `body` is sure to compute all of `first` in their order, before any effect of its own.
bool ComputesInOrder(const Topology& body, absl::Span<const Expr> first) {
  for (Id id = 0; id < body.size(); ++id) {
    const ExprNode& node = body.node(id);
    if (body.children(id).empty()) {
      // Another input may hold one of `first`, and so compute it out of turn.
      if (!first.empty() && first.front().get() == &node) {
        first.remove_prefix(1);
      } else if (!first.empty() &&
                 (node.has_effects() || node.has_globals() || node.has_binders())) {
        return false;
      }
      continue;
    }
    if (node.kind() == ExprKind::kIf || node.kind() == ExprKind::kFunction) return false;
    const auto* call = node.As<Call>();
    if (call == nullptr || first.empty()) continue;
    if (OpHasEffects(*call) || std::ranges::any_of(call->children(), [](const Expr& operand) {
          return HoldsFunction(operand->checked_type());
        })) {
      return false;
    }
  }
  return first.empty();
}

class Expander {
 public:
  explicit Expander(const ExpandOptions& options) : keep_(options.keep) {}

  // `runs` tells whether computing an operand of a node may run an effect.
  absl::StatusOr<Expr> Run(const Topology& graph, absl::FunctionRef<bool(Id, size_t)> runs,
                           int depth) const {
    std::vector<Expr> mapped(graph.size());
    for (Id id = 0; id < graph.size(); ++id) {
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], RebuildEquivalent(graph, id, mapped));
      const auto* call = graph.children(id).empty() ? nullptr : mapped[id]->As<Call>();
      if (call == nullptr || bodies_[call->callee()] == nullptr) continue;
      OPFORGE_ASSIGN_OR_RETURN(const bool is_kept, keep_ ? keep_(*call) : false);
      if (is_kept) continue;
      std::vector<Expr> first;
      for (size_t i = 0; i < call->args().size(); ++i) {
        if (runs(id, i + 1)) first.push_back(call->args()[i]);
      }
      absl::StatusOr<Expr> expanded = Expand(*call, first, depth);
      if (!expanded.ok()) return depth == 0 ? AtSpan(expanded.status(), call->span()) : expanded;
      mapped[id] = *std::move(expanded);
    }
    return std::move(mapped.back());
  }

 private:
  // `first` are the arguments that may run effects. Nothing below the arguments is visited again.
  absl::StatusOr<Expr> Expand(const Call& call, absl::Span<const Expr> first, int depth) const {
    if (depth >= kMaxBodyDepth) {
      return ValueError(call.op()->name(), ": bodies nest more than ", kMaxBodyDepth, " deep");
    }
    OPFORGE_ASSIGN_OR_RETURN(Expr built, BuildBody(*call.op(), *bodies_[call.callee()]->As<Body>(),
                                                   call.args(), call.attrs(), call.checked_type()));
    const std::vector<Expr> inputs = InputsOf(call);
    OPFORGE_ASSIGN_OR_RETURN(built, InheritSpan(call, built));
    const Topology body({built}, inputs);
    // What holds an effect of the body's own.
    std::vector<bool> runs(body.size());
    bool has_effects = false;
    for (Id id = 0; id < body.size(); ++id) {
      runs[id] = IsCallWithEffects(body, id);
      has_effects = has_effects || runs[id];
      for (const Id child : body.children(id)) runs[id] = runs[id] || runs[child];
    }
    if (!has_effects && OpHasEffects(call)) return Expr(&call);
    OPFORGE_ASSIGN_OR_RETURN(
        const Expr expanded,
        Run(
            body, [&](Id id, size_t index) -> bool { return runs[body.children(id)[index]]; },
            depth + 1));
    return KeepEffectsOf(call, first, expanded);
  }

  const CallFilter& keep_;
  GenericOpMap bodies_ = Op::GetGenericAttr(kBodyAttr);
};

template <typename Program>
absl::StatusOr<Program> ExpandAll(const Program& program, const ExpandOptions& options) {
  return RunPass(program, [&](const ScopedGraph& graph, const Effects& effects) {
    return Expander(options).Run(
        graph, [&](Id id, size_t index) { return effects.Runs(id, index); }, 0);
  });
}

}  // namespace

absl::StatusOr<Expr> BuildBody(const Op& op, const Body& body, absl::Span<const Expr> args,
                               const Attrs& attrs, const Type& result) {
  absl::StatusOr<Expr> built = body(args, attrs);
  if (built.ok() && !(*built && (*built)->is_typed())) built = InferType(*built);
  if (built.ok() && !UnifyTypes(result, (*built)->checked_type()).ok()) {
    built = TypeCheckError("it gives ", ToString((*built)->checked_type()), ", but the rule gives ",
                           ToString(result));
  }
  if (built.ok()) return built;
  return Annotate(built.status(), op.name() + ": in its body: ");
}

absl::StatusOr<Expr> KeepEffectsOf(const Call& call, absl::Span<const Expr> first,
                                   Expr replacement) {
  if (first.empty() || ComputesInOrder(Topology({replacement}, InputsOf(call)), first)) {
    return replacement;
  }
  return After(first, std::move(replacement));
}

absl::StatusOr<Expr> ExpandBodies(const Expr& expr, BodyFilter filter) {
  return ExpandAll(expr, {.keep = [&](const Call& call) { return !filter(call); }});
}

absl::StatusOr<Expr> ExpandBodies(const Expr& expr, const ExpandOptions& options) {
  return ExpandAll(expr, options);
}

absl::StatusOr<Module> ExpandBodies(const Module& module, const ExpandOptions& options) {
  return ExpandAll(module, options);
}

}  // namespace opforge
