#include "runtime/rewrite/graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/cancel.h"
#include "opforge/ir/op.h"
#include "opforge/passes/scoped_pass.h"

namespace opforge::rewrite {

const Op* OpOf(const ExprNode& expr) {
  const auto* call = expr.As<Call>();
  return call != nullptr ? call->op() : nullptr;
}

std::string Describe(const Graph& graph, Id id) {
  if (id == kNoNode) return "an input that is left out";
  const ExprNode& expr = *graph[id].expr;
  if (const Op* op = OpOf(expr)) return op->name();
  if (const auto* var = expr.As<Var>()) return "the variable " + var->name();
  if (const auto* constant = expr.As<Constant>()) {
    return "a constant " + ToString(constant->checked_type());
  }
  return absl::StrCat("a ", NameOf(expr.kind()));
}

bool IsSameValue(Graph& graph, Id a, Id b) {
  if (a == b || a == kNoNode || b == kNoNode) return a == b;
  const ExprNode& x = *graph[a].expr;
  const ExprNode& y = *graph[b].expr;
  if (x.kind() != y.kind() || graph.num_children(a) != graph.num_children(b)) return false;
  if (const auto* constant = x.As<Constant>()) return constant->data() == y.As<Constant>()->data();
  if (const auto* item = x.As<TupleGetItem>()) {
    return item->index() == y.As<TupleGetItem>()->index() && graph.child(a, 0) == graph.child(b, 0);
  }
  bool is_same = x.kind() == ExprKind::kTuple;
  for (size_t i = 0; is_same && i < graph.num_children(a); ++i) {
    is_same = IsSameValue(graph, graph.child(a, i), graph.child(b, i));
  }
  return is_same;
}

Graph::Graph(const ScopedGraph& program) {
  ids_.reserve(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    Ids children;
    for (const Id child : program.children(id)) {
      if (program.node(child).kind() == ExprKind::kOp) continue;
      children.push_back(child);
      nodes_[child].users.push_back(id);
      ++nodes_[child].uses;
    }
    Add(Expr(&program.node(id)), std::move(children), id, program.scope_of(id));
  }
  root_ = program.root();
  ++nodes_[root_].uses;
}

std::vector<Id> Graph::RankByDepth() {
  // Where the nodes of each rank start, for a counting sort.
  std::vector<Id> starts(size() + 1);
  for (Node& node : nodes_) {
    node.rank = 0;
    for (const Id child : node.children) node.rank = std::max(node.rank, nodes_[child].rank + 1);
    ++starts[node.rank + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Id> order(size());
  for (Id id = 0; id < size(); ++id) order[starts[nodes_[id].rank]++] = id;
  return order;
}

Id Graph::Add(const Expr& expr, Ids children, uint32_t rank, ScopedGraph::ScopeId scope) {
  ids_.emplace(expr.get(), size());
  Node& node = nodes_.emplace_back();
  node.expr = expr;
  node.children = std::move(children);
  node.rank = rank;
  node.scope = scope;
  return size() - 1;
}

Id Graph::Current(Id id) {
  Id last = id;
  while (nodes_[last].successor != kNoNode) last = nodes_[last].successor;
  while (id != last) id = std::exchange(nodes_[id].successor, last);
  return last;
}

absl::Span<const Id> Graph::users(Id id) {
  auto& users = nodes_[id].users;
  users.erase(std::remove_if(users.begin(), users.end(), [&](Id user) { return !IsLive(user); }),
              users.end());
  return users;
}

Id Graph::user(Id id, size_t index) {
  auto& users = nodes_[id].users;
  for (; index < users.size() && !IsLive(users[index]); users.pop_back()) {
    users[index] = users.back();
  }
  return index < users.size() ? users[index] : kNoNode;
}

Id Graph::Find(const ExprNode& expr) {
  const auto found = ids_.find(&expr);
  return found != ids_.end() ? Current(found->second) : kNoNode;
}

Id Graph::Import(const Expr& expr, Id near) {
  absl::InlinedVector<const ExprNode*, 16> pending = {expr.get()};
  while (!pending.empty()) {
    const ExprNode& next = *pending.back();
    const size_t waiting = pending.size();
    if (!ids_.contains(&next)) {
      const absl::Span<const Expr> operands = OperandsOf(next);
      Ids children(operands.size());
      // A new constant may come to be shared, with users anywhere.
      uint32_t rank = operands.empty() ? 0 : nodes_[near].rank;
      for (size_t i = operands.size(); i-- > 0;) {
        children[i] = Find(*operands[i]);
        if (children[i] == kNoNode) {
          pending.push_back(operands[i].get());
        } else {
          rank = std::max(rank, nodes_[children[i]].rank);
        }
      }
      if (pending.size() > waiting) continue;
      Add(Expr(&next), std::move(children), rank, nodes_[near].scope);
    }
    pending.pop_back();
  }
  return Find(*expr);
}

absl::StatusOr<bool> Graph::Refresh(Id id) {
  Node& node = nodes_[id];
  const absl::Span<const Expr> operands = OperandsOf(*node.expr);
  size_t same = 0;
  while (same < operands.size() && nodes_[child(id, same)].expr == operands[same]) ++same;
  if (same == operands.size()) return false;
  absl::InlinedVector<Expr, 8> children(node.expr->children().begin(), operands.begin());
  for (size_t i = 0; i < operands.size(); ++i) children.push_back(nodes_[child(id, i)].expr);
  OPFORGE_ASSIGN_OR_RETURN(Expr rebuilt, keeps_old_types_
                                             ? WithEquivalentChildren(*node.expr, children)
                                             : node.expr->WithChildren(children));
  // A call drops the inputs at its end that have turned out to be left out.
  for (size_t kept = OperandsOf(*rebuilt).size(); node.children.size() > kept;) {
    node.children.pop_back();
  }
  ids_.emplace(rebuilt.get(), id);
  retired_.push_back(std::exchange(node.expr, std::move(rebuilt)));
  return true;
}

// Counts the edges of a node that has just got its first use, and so on down.
void Graph::Revive(Id id) {
  for (Ids pending = {id}; !pending.empty();) {
    const Id user = pending.back();
    pending.pop_back();
    for (size_t i = 0; i < num_children(user); ++i) {
      const Id used = child(user, i);
      nodes_[used].users.push_back(user);
      if (nodes_[used].uses++ == 0) pending.push_back(used);
      if (nodes_[used].rank > nodes_[user].rank) RaiseUsers(used);
    }
  }
}

void Graph::RaiseUsers(Id id) {
  const uint32_t rank = nodes_[id].rank;
  for (Ids pending = {id}; !pending.empty();) {
    const Id raised = pending.back();
    pending.pop_back();
    for (const Id user : users(raised)) {
      if (nodes_[user].rank >= rank) continue;
      nodes_[user].rank = rank;
      pending.push_back(user);
    }
  }
}

void Graph::Replace(Id from, Id to, absl::FunctionRef<void(Id)> on_release) {
  Node& old = nodes_[from];
  Node& successor = nodes_[to];
  old.successor = to;
  if (old.uses == 0) return;
  const bool was_dead = successor.uses == 0;
  successor.uses += std::exchange(old.uses, 0);
  // The shorter list is the one that moves, so that a chain of replacements is not quadratic.
  if (old.users.size() > successor.users.size()) std::swap(old.users, successor.users);
  successor.users.insert(successor.users.end(), old.users.begin(), old.users.end());
  old.users.clear();
  if (was_dead) Revive(to);
  if (successor.rank > old.rank) RaiseUsers(to);
  for (Ids dead = {from}; !dead.empty();) {
    const Id user = dead.back();
    dead.pop_back();
    for (size_t i = 0; i < num_children(user); ++i) {
      const Id used = child(user, i);
      if (--nodes_[used].uses == 0) {
        dead.push_back(used);
      } else {
        on_release(used);
      }
    }
  }
}

bool Graph::Reaches(Id id, absl::Span<const Id> targets) {
  uint32_t lowest = UINT32_MAX;
  for (const Id target : targets) lowest = std::min(lowest, nodes_[target].rank);
  absl::flat_hash_set<Id> seen;
  for (Ids pending = {id}; !pending.empty();) {
    const Id next = pending.back();
    pending.pop_back();
    if (std::ranges::count(targets, next) > 0) return true;
    // The rank of a dead node is not kept up.
    if ((IsLive(next) && nodes_[next].rank < lowest) || !seen.insert(next).second) continue;
    for (size_t i = 0; i < num_children(next); ++i) pending.push_back(child(next, i));
  }
  return false;
}

absl::StatusOr<Expr> Graph::Finish() {
  root_ = Current(root_);
  std::vector<bool> seen(size());
  std::vector<std::pair<Id, size_t>> path = {{root_, 0}};
  while (!path.empty()) {
    const Id id = path.back().first;
    if (path.back().second < num_children(id)) {
      const Id next = child(id, path.back().second++);
      if (!seen[next]) path.emplace_back(next, 0);
      seen[next] = true;
      continue;
    }
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    OPFORGE_RETURN_IF_ERROR(Refresh(id).status());
    path.pop_back();
  }
  return nodes_[root_].expr;
}

}  // namespace opforge::rewrite
