#include "opforge/passes/replacement.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"

namespace opforge {
namespace {

// Accepts the operands, and the fields of those that are tuples.
auto IsAmong(absl::Span<const Expr> operands) {
  absl::flat_hash_set<const ExprNode*> nodes;
  for (const Expr& operand : operands) {
    nodes.insert(operand.get());
    if (operand->kind() != ExprKind::kTuple) continue;
    for (const Expr& field : operand->children()) nodes.insert(field.get());
  }
  return [nodes = std::move(nodes)](const ExprNode& node) { return nodes.contains(&node); };
}

// `visit` gets each node as it was, and over its new children.
absl::StatusOr<Expr> MapAbove(
    const Expr& root, NodeTest is_old,
    absl::FunctionRef<absl::StatusOr<Expr>(const ExprNode& before, const Expr& rebuilt)> visit) {
  absl::flat_hash_map<const ExprNode*, Expr> mapped;
  // Each node, with how many of its children have been entered.
  std::vector<std::pair<const ExprNode*, size_t>> path;
  const auto enter = [&](const Expr& node) {
    if (is_old(*node)) mapped.emplace(node.get(), node);
    if (!mapped.contains(node.get())) path.emplace_back(node.get(), 0);
  };
  enter(root);
  std::vector<Expr> children;
  while (!path.empty()) {
    const ExprNode& node = *path.back().first;
    if (const size_t next = path.back().second++; next < node.children().size()) {
      enter(node.children()[next]);
      continue;
    }
    path.pop_back();
    children.clear();
    for (const Expr& child : node.children()) children.push_back(mapped.at(child.get()));
    OPFORGE_ASSIGN_OR_RETURN(const Expr rebuilt, node.WithChildren(children));
    OPFORGE_ASSIGN_OR_RETURN(Expr result, visit(node, rebuilt));
    mapped.emplace(&node, std::move(result));
  }
  return mapped.at(root.get());
}

using Labels = absl::flat_hash_map<const ExprNode*, Label>;

// The share of `label` that goes to each node that gives a result, for a replacement that is no
// call.
Labels ShareOut(const Label& label, const ExprNode& replacement) {
  const Expr whole(&replacement);
  const bool is_tuple = replacement.kind() == ExprKind::kTuple;
  const absl::Span<const Expr> results = is_tuple ? replacement.children() : absl::Span(&whole, 1);
  Labels labels;
  for (size_t i = 0; i < results.size(); ++i) {
    const auto* item = results[i]->As<TupleGetItem>();
    const ExprNode* source = item != nullptr ? item->tuple().get() : results[i].get();
    const size_t index = item != nullptr ? item->index() : 0;
    Label& share = labels[source];
    if (i == 0) share = {.name = label.name, .metadata = label.metadata};
    if (share.results.size() <= index) share.results.resize(index + 1);
    if (i < label.results.size()) share.results[index] = label.results[i];
  }
  return labels;
}

}  // namespace

Ref<Span> SpanForResult(const Ref<Span>& span, size_t index) {
  if (!span || !span->label) return span;
  Label label = {.name = span->label->name, .metadata = span->label->metadata};
  if (index < span->label->results.size()) label.results = {span->label->results[index]};
  return Span::WithLabel(span, std::move(label));
}

absl::StatusOr<Expr> RewriteAbove(const Expr& expr, absl::Span<const Expr> operands,
                                  Rewriter rewrite) {
  return MapAbove(expr, IsAmong(operands),
                  [&](const ExprNode&, const Expr& rebuilt) { return rewrite(rebuilt); });
}

absl::StatusOr<Expr> InheritSpan(const Call& call, const Expr& replacement) {
  if (!call.span() || replacement.get() == &call) return replacement;
  return InheritSpan(call.span(), replacement, IsAmong(call.args()));
}

absl::StatusOr<Expr> InheritSpan(const Ref<Span>& span, const Expr& replacement, NodeTest is_old) {
  if (!span || is_old(*replacement)) return replacement;
  const Ref<Span> place =
      Span::Make(span->source, span->line, span->column, span->end_line, span->end_column);
  const ExprNode* value = replacement.get();
  while (value->kind() == ExprKind::kLet && !is_old(*value)) value = value->children().back().get();
  const bool is_shared_out = span->label && value->kind() != ExprKind::kCall;
  const Labels labels = is_shared_out ? ShareOut(*span->label, *value) : Labels();
  const auto stamp = [&](const ExprNode& before, const Expr& node) -> absl::StatusOr<Expr> {
    const auto* made = node->As<Call>();
    if (made == nullptr) return node;
    if (&before == value) {
      return Call::Make(made->callee(), made->args(), made->attrs(), span);
    }
    const auto label = labels.find(&before);
    return Call::Make(made->callee(), made->args(), made->attrs(),
                      label != labels.end() ? Span::WithLabel(place, label->second) : place);
  };
  return MapAbove(replacement, is_old, stamp);
}

}  // namespace opforge
