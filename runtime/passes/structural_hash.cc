// StructuralHash, from structural.h.

#include <algorithm>
#include <vector>

#include "opforge/core/hash.h"
#include "opforge/ir/op.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/scopes.h"
#include "opforge/passes/structural.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// What a node holds besides its children. A bound variable's name is left out.
uint64_t HashOwnParts(const ExprNode& node, bool is_free_var) {
  switch (node.kind()) {
    case ExprKind::kOp:
      return HashBytes(node.As<Op>()->name());
    case ExprKind::kVar:
      return HashMix(is_free_var ? HashBytes(node.As<Var>()->name()) : 0,
                     HashType(node.checked_type().get()));
    case ExprKind::kGlobalVar:
      return HashBytes(node.As<GlobalVar>()->name());
    case ExprKind::kConstant:
      return node.As<Constant>()->data().Hash();
    case ExprKind::kCall:
      return node.As<Call>()->attrs().Hash();
    case ExprKind::kTupleGetItem:
      return node.As<TupleGetItem>()->index();
    case ExprKind::kFunction:
      return HashMix(node.As<Function>()->type_params().size(),
                     node.As<Function>()->attrs().Hash());
    default:
      return 0;
  }
}

}  // namespace

uint64_t StructuralHash(const Expr& expr) {
  const absl::StatusOr<ScopedGraph> graph = GraphWithSavedNames(expr);
  if (!graph.ok()) return 0;

  // A bound variable is known by its position in its binder and by the binder's height, as neither
  // depends on names or on sharing.
  std::vector<uint64_t> hashes(graph->size());
  std::vector<uint32_t> heights(graph->size());
  for (Id id = 0; id < graph->size(); ++id) {
    const absl::Span<const Id> children = graph->children(id);
    for (const Id child : children) heights[id] = std::max(heights[id], heights[child] + 1);
    for (size_t i = 0; i < NumBoundVars(graph->node(id)); ++i) {
      hashes[children[i]] = HashMix(heights[id], i);
    }
  }
  for (Id id = 0; id < graph->size(); ++id) {
    const ExprNode& node = graph->node(id);
    uint64_t hash = HashMix(hashes[id], static_cast<uint64_t>(node.kind()));
    hash = HashMix(hash, HashOwnParts(node, graph->IsFreeVar(id)));
    for (const Id child : graph->children(id)) hash = HashMix(hash, hashes[child]);
    hashes[id] = hash;
  }
  return hashes.back();
}

uint64_t StructuralHash(const Module& module) {
  uint64_t hash = module.attrs().Hash();
  for (const auto& [name, function] : module.functions()) {
    hash = HashMix(HashMix(hash, HashBytes(name)), StructuralHash(function));
  }
  return hash;
}

}  // namespace opforge
