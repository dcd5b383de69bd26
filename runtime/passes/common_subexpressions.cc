// EliminateCommonSubexpressions, from eliminate.h.

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "opforge/core/hash.h"
#include "opforge/ir/op.h"
#include "opforge/passes/blocks.h"
#include "opforge/passes/eliminate.h"
#include "opforge/passes/scoped_pass.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using ScopeId = ScopedGraph::ScopeId;

constexpr size_t kMostComparedBytes = 64 << 10;

bool SameBytes(const Tensor& a, const Tensor& b) {
  if (a.data() == b.data()) return true;
  if (a.byte_size() > kMostComparedBytes) return false;
  // Tensors with different NaNs are equal, but a view of their bits tells them apart.
  return a.dtype() == DType::kString ? a == b : a.bytes() == b.bytes();
}

// A node apart from its span, over operands that are merged already.
struct Key {
  const ExprNode* node;
  absl::InlinedVector<const ExprNode*, 4> operands;

  friend bool operator==(const Key& a, const Key& b) {
    return a.operands == b.operands && SameApartFromOperands(*a.node, *b.node);
  }

  template <typename H>
  friend H AbslHashValue(H state, const Key& key) {
    return H::combine(std::move(state), key.operands, HashApartFromOperands(*key.node));
  }
};

class Merger {
 public:
  Merger(const ScopedGraph& graph, const Effects& effects)
      : graph_(graph), effects_(effects), blocks_(graph), naming_(graph), mapped_(graph.size()) {}

  absl::StatusOr<Expr> Run() {
    for (Id id = 0; id < graph_.size(); ++id) {
      OPFORGE_ASSIGN_OR_RETURN(mapped_[id], Merge(id));
      // A let is ready once both its variable and its value have been reached.
      if (const Id value = graph_.value_of(id); value < id) {
        ShareVariable(id);
      } else if (value != ScopedGraph::kNone) {
        waiting_.emplace(value, id);
      }
      if (const auto var = waiting_.extract(id)) ShareVariable(var.mapped());
    }
    return std::move(mapped_.back());
  }

 private:
  struct Earlier {
    Id id;
    ScopeId block;
  };

  absl::StatusOr<Expr> Merge(Id id) {
    const ExprNode& node = graph_.node(id);
    const absl::Span<const Id> children = graph_.children(id);
    if (node.kind() == ExprKind::kLet && mapped_[children[0]] != node.children()[0]) {
      return mapped_[children[2]];
    }
    if (!CanMerge(id)) return RebuildEquivalent(graph_, id, mapped_);
    Key key = {&node, {}};
    for (const Id child : children) key.operands.push_back(mapped_[child].get());
    const auto* call = node.As<Call>();
    if (call != nullptr && call->op() != nullptr && call->op()->extras().commutative &&
        call->args().size() == 2) {
      std::sort(key.operands.begin() + 1, key.operands.end());
    }
    const ScopeId block = children.empty() ? 0 : blocks_.first_block(id);
    const auto [entry, is_new] = seen_.try_emplace(std::move(key), Earlier{id, block});
    Earlier& earlier = entry->second;
    if (!is_new && MayShare(earlier, id, block)) {
      if (graph_.Encloses(block, earlier.block)) earlier.block = block;
      return mapped_[earlier.id];
    }
    // Post-order has left the block of the earlier one for good.
    earlier = {id, block};
    return RebuildEquivalent(graph_, id, mapped_);
  }

  bool CanMerge(Id id) const {
    const ExprKind kind = graph_.node(id).kind();
    return kind != ExprKind::kOp && kind != ExprKind::kVar && kind != ExprKind::kLet &&
           kind != ExprKind::kFunction && !effects_.IsOwn(id) && !effects_.Anchors(id);
  }

  bool MayShare(const Earlier& earlier, Id id, ScopeId block) const {
    // A name may mean another size in another scope.
    const auto* call = graph_.node(id).As<Call>();
    if (call != nullptr && call->attrs().has_named_dims()) {
      return graph_.scope_of(earlier.id) == graph_.scope_of(id);
    }
    if (graph_.Encloses(earlier.block, block)) return true;
    return graph_.Encloses(block, earlier.block) && !effects_.Holds(id);
  }

  // Replaces the variable of a let by that of an enclosing let with the same value.
  void ShareVariable(Id var) {
    const Id value = graph_.value_of(var);
    if (graph_.node(value).kind() == ExprKind::kFunction) return;
    const auto [entry, is_new] = variables_.try_emplace(mapped_[value].get(), var);
    const Id earlier = entry->second;
    if (!is_new && graph_.Encloses(graph_.scope_of(earlier), graph_.scope_of(var)) &&
        TypesEqual(graph_.node(earlier).checked_type(), graph_.node(var).checked_type()) &&
        !naming_.Contains(*graph_.node(graph_.binder(var)).As<Let>())) {
      mapped_[var] = mapped_[earlier];
    } else {
      entry->second = var;
    }
  }

  const ScopedGraph& graph_;
  const Effects& effects_;
  Blocks blocks_;
  NamingLets naming_;
  std::vector<Expr> mapped_;
  absl::flat_hash_map<Key, Earlier> seen_;
  // From the value of a let to its variable: before the value is reached, and by what it became.
  absl::flat_hash_map<Id, Id> waiting_;
  absl::flat_hash_map<const ExprNode*, Id> variables_;
};

absl::StatusOr<Expr> MergeAll(const ScopedGraph& graph, const Effects& effects) {
  return Merger(graph, effects).Run();
}

}  // namespace

bool SameApartFromOperands(const ExprNode& a, const ExprNode& b) {
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case ExprKind::kCall:
      return a.As<Call>()->op() == b.As<Call>()->op() &&
             a.As<Call>()->attrs() == b.As<Call>()->attrs();
    case ExprKind::kTupleGetItem:
      return a.As<TupleGetItem>()->index() == b.As<TupleGetItem>()->index();
    case ExprKind::kGlobalVar:
      return a.As<GlobalVar>()->name() == b.As<GlobalVar>()->name();
    case ExprKind::kConstant:
      return TypesEqual(a.checked_type(), b.checked_type()) &&
             SameBytes(a.As<Constant>()->data(), b.As<Constant>()->data());
    default:
      return true;
  }
}

uint64_t HashApartFromOperands(const ExprNode& node) {
  if (const auto* call = node.As<Call>()) {
    return call->attrs().Hash() ^ std::bit_cast<uintptr_t>(call->op());
  }
  if (const auto* item = node.As<TupleGetItem>()) return item->index();
  if (const auto* global = node.As<GlobalVar>()) return HashBytes(global->name());
  const auto* constant = node.As<Constant>();
  if (constant == nullptr) return 0;
  const Tensor& data = constant->data();
  return data.byte_size() > kMostComparedBytes ? std::bit_cast<uintptr_t>(data.data())
                                               : data.Hash();
}

absl::StatusOr<Expr> EliminateCommonSubexpressions(const Expr& expr) {
  return RunPass(expr, MergeAll);
}

absl::StatusOr<Module> EliminateCommonSubexpressions(const Module& module) {
  return RunPass(module, MergeAll);
}

}  // namespace opforge
