#include "opforge/eval/fold_constants.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "opforge/eval/constants.h"
#include "opforge/ir/known.h"
#include "opforge/passes/scoped_pass.h"
#include "runtime/eval/op_runner.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using ScopeId = ScopedGraph::ScopeId;

// Keeps the constants of a program from growing. A new one is paid for by those that it is computed
// from, unless the program needs them anyway, and beyond that from a small allowance.
class Budget {
 public:
  explicit Budget(int64_t max_growth)
      : per_call_(std::min(max_growth, kHugeBytes)), left_(64 * per_call_) {}

  void Credit(const Expr& constant) {
    if (const auto* tensor = constant->As<Constant>()) {
      credits_[tensor] = static_cast<int64_t>(tensor->data().byte_size());
    }
    for (const Expr& field : constant->children()) Credit(field);
  }

  // For a constant that has no use left, and so is gone from the program.
  void Refund(const ExprNode& constant) {
    if (const auto credit = credits_.extract(&constant)) left_ += credit.mapped();
  }
  // For one that stays in the program.
  void Forfeit(const ExprNode& constant) {
    credits_.erase(&constant);
    if (constant.kind() != ExprKind::kTuple) return;
    for (const Expr& field : constant.children()) Forfeit(*field);
  }

  bool Allows(absl::Span<const Expr> args, int64_t bytes) {
    for (const int64_t* credit : CreditsOf(args)) bytes -= *credit;
    return bytes <= std::min(per_call_, left_);
  }

  // Requires Allows.
  void Pay(absl::Span<const Expr> args, int64_t bytes) {
    for (int64_t* credit : CreditsOf(args)) {
      const int64_t share = std::min(*credit, bytes);
      *credit -= share;
      bytes -= share;
    }
    left_ -= bytes;
  }

 private:
  std::vector<int64_t*> CreditsOf(absl::Span<const Expr> args) {
    std::vector<int64_t*> credits;
    for (std::vector<Expr> pending(args.begin(), args.end()); !pending.empty();) {
      const Expr next = std::move(pending.back());
      pending.pop_back();
      if (const auto found = credits_.find(next.get()); found != credits_.end()) {
        credits.push_back(&found->second);
      }
      pending.insert(pending.end(), next->children().begin(), next->children().end());
    }
    std::ranges::sort(credits);
    credits.erase(std::unique(credits.begin(), credits.end()), credits.end());
    return credits;
  }

  int64_t per_call_;
  int64_t left_;
  absl::flat_hash_map<const ExprNode*, int64_t> credits_;
};

class Folder {
 public:
  Folder(const ScopedGraph& graph, const Effects& effects, const FoldOptions& options,
         Budget& budget)
      : graph_(graph),
        effects_(effects),
        options_(options),
        budget_(budget),
        naming_(graph),
        nodes_(graph.size()),
        is_dead_(graph.num_scopes()) {
    is_dead_[0] = false;
    Survey();
  }

  absl::StatusOr<Expr> Run() {
    for (Id id = 0; id < graph_.size(); ++id) {
      if (!IsDead(graph_.scope_of(id))) {
        OPFORGE_ASSIGN_OR_RETURN(nodes_[id].folded, Fold(id));
        Settle(id);
      }
      // A chain of folded calls then holds one tensor at a time.
      for (const Id child : graph_.children(id)) Release(child);
    }
    return std::move(nodes_.back().folded);
  }

 private:
  struct Node {
    Expr folded;
    uint32_t uses_left = 0;
    // For a value: the variable of a let that comes before it, and waits for it.
    Id waiting_var = ScopedGraph::kNone;
    // Whether it is computed from constants alone.
    bool is_derived = false;
    // Whether the program needs it, however much is folded.
    bool stays = false;
  };

  void Survey() {
    for (Id id = 0; id < graph_.size(); ++id) {
      const ExprKind kind = graph_.node(id).kind();
      const auto is_derived = [&](Id child) {
        const Id value = graph_.value_of(child);
        if (value < id && graph_.value_of(value) == ScopedGraph::kNone) child = value;
        return nodes_[child].is_derived;
      };
      nodes_[id].is_derived = kind != ExprKind::kVar && kind != ExprKind::kGlobalVar &&
                              kind != ExprKind::kFunction &&
                              std::ranges::all_of(graph_.children(id), is_derived);
      if (const Id value = graph_.value_of(id); value > id && value != ScopedGraph::kNone) {
        nodes_[value].waiting_var = id;
      }
      for (const Id child : graph_.children(id)) {
        ++nodes_[child].uses_left;
        if (nodes_[id].is_derived || kind == ExprKind::kLet) continue;
        const Id value = graph_.value_of(child);
        nodes_[value != ScopedGraph::kNone ? value : child].stays = true;
      }
    }
  }

  // Which child of an If is all that remains of it, once its condition has been folded.
  std::optional<size_t> ChosenBranch(Id id) const {
    const absl::Span<const Id> children = graph_.children(id);
    const auto* cond = nodes_[children[0]].folded->As<Constant>();
    if (cond == nullptr) return std::nullopt;
    const size_t chosen = *cond->data().data<bool>() ? 1 : 2;
    return effects_.Anchors(children[3 - chosen]) ? std::nullopt : std::optional(chosen);
  }

  // The condition of an If comes before every node that only its branches use.
  bool IsDead(ScopeId id) {
    std::vector<ScopeId> open;
    for (ScopeId up = id; !is_dead_[up]; up = graph_.scope(up).parent) open.push_back(up);
    for (; !open.empty(); open.pop_back()) {
      const ScopedGraph::Scope& scope = graph_.scope(open.back());
      is_dead_[open.back()] = *is_dead_[scope.parent] ||
                              (graph_.node(scope.owner).kind() == ExprKind::kIf &&
                               ChosenBranch(scope.owner).value_or(scope.child) != scope.child);
    }
    return *is_dead_[id];
  }

  // Hands a constant on to the variable of its let, and books it.
  void Settle(Id id) {
    Node& node = nodes_[id];
    const Id value = graph_.value_of(id);
    if (value < id && IsConstant(nodes_[value].folded)) node.folded = nodes_[value].folded;
    if (!IsConstant(node.folded)) return;
    if (node.waiting_var != ScopedGraph::kNone && nodes_[node.waiting_var].folded) {
      nodes_[node.waiting_var].folded = node.folded;
    }
    if (node.stays) {
      budget_.Forfeit(*node.folded);
    } else if (graph_.node(id).kind() == ExprKind::kConstant) {
      budget_.Credit(node.folded);
    }
  }

  void Release(Id id) {
    Node& node = nodes_[id];
    if (--node.uses_left > 0 || !node.folded) return;
    if (node.folded->IsUnique()) budget_.Refund(*node.folded);
    node.folded = nullptr;
  }

  absl::StatusOr<Expr> Fold(Id id) {
    const ExprNode& node = graph_.node(id);
    const absl::Span<const Id> ids = graph_.children(id);
    if (node.kind() == ExprKind::kIf) {
      if (const std::optional<size_t> chosen = ChosenBranch(id)) return nodes_[ids[*chosen]].folded;
    }
    absl::InlinedVector<Expr, 8> children;
    for (const Id child : ids) children.push_back(nodes_[child].folded);
    if (const auto* let = node.As<Let>()) {
      if (IsConstant(children[1]) && !naming_.Contains(*let)) return children[2];
      children[0] = let->children()[0];
    }
    if (const auto* item = node.As<TupleGetItem>()) {
      if (children[0]->kind() == ExprKind::kTuple && CanDropOtherFields(id)) {
        return children[0]->children()[item->index()];
      }
    }
    OPFORGE_ASSIGN_OR_RETURN(Expr rebuilt, WithEquivalentChildren(node, children));
    if (node.kind() == ExprKind::kTupleGetItem && !effects_.Runs(id)) {
      if (const Tensor* known = KnownTensor(*rebuilt)) return Constant::Make(*known, node.span());
    }
    const auto* call = rebuilt->As<Call>();
    if (call == nullptr || call->op() == nullptr || OpHasEffects(*call)) return rebuilt;
    absl::StatusOr<Expr> value = FoldCall(id, *call);
    return value.ok() && !*value ? rebuilt : value;
  }

  bool CanDropOtherFields(Id item) const {
    if (!effects_.Runs(item, 0)) return true;
    const Id tuple = graph_.children(item)[0];
    if (graph_.node(tuple).kind() != ExprKind::kTuple) return false;
    for (size_t i = 0; i < graph_.children(tuple).size(); ++i) {
      const bool is_taken = std::cmp_equal(i, graph_.node(item).As<TupleGetItem>()->index());
      if (!is_taken && effects_.Holds(graph_.children(tuple)[i])) return false;
    }
    return true;
  }

  // Null if the call stays.
  absl::StatusOr<Expr> FoldCall(Id id, const Call& call) {
    const bool is_constant =
        std::ranges::all_of(call.args(), [](const Expr& arg) { return IsConstant(arg); }) &&
        !call.attrs().has_named_dims();
    Datum value;
    const Tensor* known = is_constant || effects_.Runs(id) ? nullptr : KnownTensor(call);
    if (known != nullptr) value = *known;
    if (!is_constant && !value.has_value()) return Expr();
    const absl::Span<const Expr> spent = is_constant ? call.args() : absl::Span<const Expr>();
    if (!budget_.Allows(spent, KnownBytesOf(*call.checked_type()))) return Expr();
    OPFORGE_ASSIGN_OR_RETURN(const bool is_kept, options_.keep ? options_.keep(call) : false);
    if (is_kept) return Expr();
    if (is_constant) {
      absl::StatusOr<Datum> computed = Compute(call);
      // An interruption, or an exception in a callback, is not the op's own refusal.
      if (absl::IsCancelled(computed.status())) return computed.status();
      value = std::move(computed).value_or(Datum());
    }
    if (!IsConstant(value) || !budget_.Allows(spent, KnownBytesOf(*value.type()))) return Expr();
    budget_.Pay(spent, KnownBytesOf(*value.type()));
    OPFORGE_ASSIGN_OR_RETURN(Expr constant, AsResults(value, call.span()));
    budget_.Credit(constant);
    return constant;
  }

  static absl::StatusOr<Datum> Compute(const Call& call) {
    OPFORGE_ASSIGN_OR_RETURN(const OpRunner runner, OpRunner::Make(call));
    std::vector<Datum> args;
    for (const Expr& arg : call.args()) {
      OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), AsDatum(arg));
    }
    return runner.Consume(absl::MakeSpan(args), {});
  }

  const ScopedGraph& graph_;
  const Effects& effects_;
  const FoldOptions& options_;
  Budget& budget_;
  NamingLets naming_;
  std::vector<Node> nodes_;
  // By scope, once it has been asked.
  std::vector<std::optional<bool>> is_dead_;
};

template <typename Program>
absl::StatusOr<Program> FoldAll(const Program& program, const FoldOptions& options) {
  if (options.max_growth < 0) return ValueError("max_growth cannot be ", options.max_growth);
  Budget budget(options.max_growth);
  return RunPass(program, [&](const ScopedGraph& graph, const Effects& effects) {
    return Folder(graph, effects, options, budget).Run();
  });
}

}  // namespace

absl::StatusOr<Expr> FoldConstants(const Expr& expr, const FoldOptions& options) {
  return FoldAll(expr, options);
}

absl::StatusOr<Module> FoldConstants(const Module& module, const FoldOptions& options) {
  return FoldAll(module, options);
}

}  // namespace opforge
