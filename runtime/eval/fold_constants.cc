#include "opforge/eval/fold_constants.h"

#include <algorithm>
#include <vector>

#include "opforge/eval/constants.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/scopes.h"
#include "opforge/passes/traversal.h"
#include "runtime/eval/op_runner.h"

namespace opforge {
namespace {

using Id = Topology::Id;

absl::StatusOr<Expr> RunCall(const Call& call) {
  OPFORGE_ASSIGN_OR_RETURN(const OpRunner runner, OpRunner::Make(call));
  std::vector<Datum> args(call.args().size());
  std::vector<const Datum*> pointers;
  for (size_t i = 0; i < args.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(args[i], AsDatum(call.args()[i]));
    pointers.push_back(&args[i]);
  }
  OPFORGE_ASSIGN_OR_RETURN(Datum result, runner.Run({pointers}, {}));
  // A kernel written in Python may return memory that its author goes on to change.
  OPFORGE_ASSIGN_OR_RETURN(result, std::move(result).IntoExclusive());
  return AsExpr(result);
}

bool IsFoldable(const Call& call) {
  const Value* stateful = Op::GetGenericAttr("TOpIsStateful")[call.callee()];
  return call.op() != nullptr && (stateful == nullptr || *stateful == Value(false)) &&
         !call.checked_type()->has_names() &&
         std::ranges::all_of(call.args(), [](const Expr& arg) { return IsConstant(arg); });
}

// `node` has children that are folded already.
absl::StatusOr<Expr> FoldNode(const Expr& node) {
  if (const auto* call = node->As<Call>(); call != nullptr && IsFoldable(*call)) {
    absl::StatusOr<Expr> value = RunCall(*call);
    // An interruption, or an exception in a callback, is not the op's own refusal.
    return value.ok() || absl::IsCancelled(value.status()) ? value : node;
  }
  if (const auto* item = node->As<TupleGetItem>()) {
    if (const auto* tuple = item->tuple()->As<Tuple>()) return tuple->fields()[item->index()];
  }
  if (const auto* branch = node->As<If>()) {
    if (const auto* cond = branch->cond()->As<Constant>()) {
      return *cond->data().data<bool>() ? branch->true_branch() : branch->false_branch();
    }
  }
  const auto* let = node->As<Let>();
  return let != nullptr && IsConstant(let->value()) ? let->body() : node;
}

}  // namespace

absl::StatusOr<Expr> FoldConstants(const Expr& expr) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, InferType(expr));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(typed));
  std::vector<uint32_t> uses_left(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    for (const Id child : graph.children(id)) ++uses_left[child];
  }
  std::vector<Expr> mapped(graph.size());
  // A let's value is folded before any use of its variable is reached.
  const auto use = [&](Id id) -> const Expr& {
    const Id binder = graph.binder(id);
    if (binder == ScopedGraph::kNone || graph.node(binder).kind() != ExprKind::kLet)
      return mapped[id];
    const Expr& value = mapped[graph.children(binder)[1]];
    return value && IsConstant(value) ? value : mapped[id];
  };
  std::vector<Expr> children;
  for (Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    children.clear();
    for (const Id child : graph.children(id)) {
      children.push_back(children.empty() && node.kind() == ExprKind::kLet ? mapped[child]
                                                                           : use(child));
    }
    OPFORGE_ASSIGN_OR_RETURN(const Expr rebuilt, node.WithChildren(children));
    OPFORGE_ASSIGN_OR_RETURN(mapped[id], FoldNode(rebuilt));
    // A chain of folded calls then holds one tensor at a time.
    for (const Id child : graph.children(id)) {
      if (--uses_left[child] == 0) mapped[child] = nullptr;
    }
  }
  return std::move(mapped.back());
}

absl::StatusOr<Module> FoldConstants(const Module& module) {
  OPFORGE_ASSIGN_OR_RETURN(Module typed, InferType(module));
  OPFORGE_ASSIGN_OR_RETURN(
      typed, MapFunctions(typed, [](const Expr& function) { return FoldConstants(function); }));
  return InferType(typed);
}

}  // namespace opforge
