// Each node is visited once in post-order, and the nodes of a replacement right after it is made.
// That is nearly always all. A node that was passed is visited again only when something near it
// changes: a node a few levels below it, or the uses of a shared value that held a rewrite back.

#include "runtime/rewrite/driver.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "runtime/rewrite/graph.h"
#include "runtime/rewrite/matcher.h"

namespace opforge::rewrite {
namespace {

using Verdict = Proposal::Verdict;

// How often a replacement may be replaced again with nothing older taking part. Every rewrite
// brings a node nearer to this, so rewriting always ends.
constexpr uint32_t kMaxGenerations = 10000;

bool HasEffects(const Expr& expr, const Setting& setting) {
  return expr->has_effects() || (setting.globals_have_effects && expr->has_globals());
}

absl::Status InRewrite(const absl::Status& status, const Match& match, const Graph& graph) {
  const Expr& root = graph[match.values[match.rule->pattern->results[0]]].expr;
  return AtSpan(Annotate(status, absl::StrCat(match.rule->rewrite->name, ": ")), root->span());
}

class Driver {
 public:
  Driver(const ScopedGraph& program, const Index& index, const Setting& setting,
         const RewriteOptions& options)
      : index_(index),
        options_(options),
        graph_(program),
        matcher_(graph_, index),
        proposer_(graph_, setting, HasEffects(program.expr(), setting)),
        num_original_(graph_.size()),
        states_(graph_.size(), {.is_queued = true}) {}

  // Goes over the program with a Reducer, which then stays for Run. The nodes are taken by depth,
  // so of several that are equal, the one that is nearest to the inputs comes first.
  absl::Status ReduceAll(const ScopedGraph& program, const opforge::Effects& effects,
                         Allowance& allowance) {
    order_ = graph_.RankByDepth();
    graph_.set_keeps_old_types();
    reducer_.emplace(graph_, program, effects, allowance);
    for (const Id id : order_) {
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      if (!graph_.IsLive(id)) continue;
      OPFORGE_ASSIGN_OR_RETURN(const Id other, reducer_->Reduce(id));
      if (other == kNoNode) continue;
      proposer_.WillReplace(id, other);
      graph_.Replace(id, other, [](Id) {});
      is_reduced_ = true;
    }
    return absl::OkStatus();
  }

  // Null if nothing has changed.
  absl::StatusOr<Expr> Run() {
    for (Id next = 0; !fresh_.empty() || next < num_original_ || !revisits_.empty();) {
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      Id id = next;
      if (!fresh_.empty()) {
        id = fresh_.back();
        fresh_.pop_back();
      } else if (next < num_original_) {
        if (!order_.empty()) id = order_[next];
        ++next;
      } else {
        id = revisits_.top().second;
        revisits_.pop();
      }
      OPFORGE_RETURN_IF_ERROR(Visit(id));
    }
    return is_reduced_ || causes_.size() > 1 ? graph_.Finish() : Expr();
  }

 private:
  struct State {
    bool is_queued = false;
    // How many levels of users to visit again if the node turns out to have changed.
    int16_t reach = 0;
    // The index of the cause that made it.
    uint32_t cause = 0;
  };
  // One replacement. `rewrite` is null for one that no rewrite made.
  struct Cause {
    const RewriteDescriptor* rewrite = nullptr;
    uint32_t generation = 0;
    uint32_t parent = 0;
  };
  // The nodes at which a rewrite may apply once a shared node has no more than `uses`.
  struct Waiting {
    uint32_t uses = 0;
    Ids nodes;
  };

  State& state(Id id) {
    if (id >= states_.size()) states_.resize(graph_.size());
    return states_[id];
  }

  void Queue(Id id, int reach) {
    State& queued = state(id);
    queued.reach = static_cast<int16_t>(std::max<int>(queued.reach, reach));
    if (!std::exchange(queued.is_queued, true)) revisits_.emplace(graph_[id].rank, id);
  }

  void QueueUsers(Id id, int reach) {
    for (const Id user : graph_.users(id)) Queue(user, reach - 1);
  }

  absl::Status Visit(Id id) {
    state(id).is_queued = false;
    const int reach = std::exchange(state(id).reach, 0);
    if (!graph_.IsLive(id)) return absl::OkStatus();
    if (graph_[id].expr->children().empty()) {
      return reducer_ && id >= num_original_ ? Reduce(id) : absl::OkStatus();
    }
    const TypeNode* old_type = graph_[id].expr->checked_type().get();
    OPFORGE_ASSIGN_OR_RETURN(const bool changed, graph_.Refresh(id));
    const Expr expr = graph_[id].expr;
    if (changed) {
      matcher_.Forget(id);
      const bool is_retyped = !TypesEqual(old_type, expr->checked_type().get());
      if (is_retyped || reach > 0) QueueUsers(id, is_retyped ? index_.depth() + 1 : reach);
    }

    const Id tuple = expr->kind() == ExprKind::kTupleGetItem ? graph_.child(id, 0) : 0;
    if (tuple >= num_original_ && graph_[tuple].expr->kind() == ExprKind::kTuple) {
      OPFORGE_ASSIGN_OR_RETURN(const Proposal proposal, proposer_.ForItem(id));
      return Commit(proposal, nullptr);
    }
    if (reducer_) {
      OPFORGE_RETURN_IF_ERROR(Reduce(id));
      if (!graph_.IsLive(id)) return absl::OkStatus();
    }
    if (options_.fold) {
      OPFORGE_ASSIGN_OR_RETURN(const Expr value, options_.fold(expr));
      if (value && value != expr) {
        OPFORGE_ASSIGN_OR_RETURN(const Proposal proposal, proposer_.ForValue(id, value));
        if (proposal.verdict == Verdict::kAccepted) return Commit(proposal, nullptr);
      }
    }
    return TryRewrites(id);
  }

  absl::Status Reduce(Id id) {
    const Id first_new = graph_.size();
    OPFORGE_ASSIGN_OR_RETURN(const Id other, reducer_->Reduce(id));
    if (other == kNoNode) return absl::OkStatus();
    return Commit(
        {.replaced = {id}, .replacements = {other}, .covered = {id}, .first_new = first_new},
        nullptr);
  }

  absl::Status TryRewrites(Id id) {
    absl::Status status;
    const auto apply = [&](const Match& match) {
      const absl::StatusOr<Proposal> proposal = proposer_.For(match);
      if (!proposal.ok()) {
        status = InRewrite(proposal.status(), match, graph_);
      } else if (proposal->verdict == Verdict::kAccepted) {
        status = Commit(*proposal, match.rule->rewrite);
      } else if (proposal->verdict == Verdict::kShared) {
        Waiting& waiting = waiting_[proposal->shared];
        waiting.uses = std::max(waiting.uses, proposal->shared_uses);
        waiting.nodes.push_back(id);
      }
      return !proposal.ok() || proposal->verdict == Verdict::kAccepted;
    };
    for (const uint32_t search : matcher_.CandidatesAt(id)) {
      if (matcher_.Find(index_.search(search), id, apply, nullptr)) break;
    }
    return status;
  }

  absl::Status Commit(const Proposal& proposal, const RewriteDescriptor* rewrite) {
    if (proposal.verdict != Verdict::kAccepted) return absl::OkStatus();
    if (options_.report != nullptr && rewrite != nullptr) {
      options_.report->push_back({rewrite, graph_[proposal.replaced[0]].expr});
    }
    for (size_t i = 0; i < proposal.replaced.size(); ++i) {
      const Id from = proposal.replaced[i];
      QueueUsers(from, index_.depth() + 1);
      proposer_.WillReplace(from, proposal.replacements[i]);
      graph_.Replace(from, proposal.replacements[i], [&](Id used) { Release(used); });
    }

    uint32_t oldest = state(proposal.replaced[0]).cause;
    for (const Id id : proposal.covered) {
      const uint32_t own = state(id).cause;
      if (!graph_.IsLive(id) && causes_[own].generation < causes_[oldest].generation) oldest = own;
    }
    const auto cause = static_cast<uint32_t>(causes_.size());
    causes_.push_back({rewrite, causes_[oldest].generation + 1, oldest});
    QueueNew(proposal, cause);
    return causes_.back().generation < kMaxGenerations ? absl::OkStatus() : Endless(cause);
  }

  // Puts the new nodes of a replacement next in line, in post-order.
  void QueueNew(const Proposal& proposal, uint32_t cause) {
    const auto first = static_cast<ptrdiff_t>(fresh_.size());
    absl::InlinedVector<std::pair<Id, size_t>, 8> path;
    const auto enter = [&](Id id) {
      if (id < proposal.first_new || state(id).is_queued) return;
      state(id) = {
          .is_queued = true, .reach = static_cast<int16_t>(index_.depth()), .cause = cause};
      path.emplace_back(id, 0);
    };
    for (const Id root : proposal.replacements) {
      for (enter(root); !path.empty();) {
        const Id id = path.back().first;
        if (path.back().second < graph_.num_children(id)) {
          enter(graph_.child(id, path.back().second++));
        } else {
          fresh_.push_back(id);
          path.pop_back();
        }
      }
    }
    std::reverse(fresh_.begin() + first, fresh_.end());
  }

  void Release(Id id) {
    const auto found = waiting_.find(id);
    if (found == waiting_.end() || graph_[id].uses > found->second.uses) return;
    for (const Id node : found->second.nodes) Queue(node, 0);
    waiting_.erase(found);
  }

  absl::Status Endless(uint32_t cause) const {
    std::set<std::string_view> names;
    for (; causes_[cause].generation > kMaxGenerations / 2; cause = causes_[cause].parent) {
      if (causes_[cause].rewrite != nullptr) names.insert(causes_[cause].rewrite->name);
    }
    return ValueError(names.size() == 1 ? "the rewrite " : "the rewrites ",
                      absl::StrJoin(names, " and "),
                      names.size() == 1 ? " never stops: it applies to what it builds"
                                        : " never stop: they apply to what each other builds");
  }

  const Index& index_;
  const RewriteOptions& options_;
  Graph graph_;
  Matcher matcher_;
  Proposer proposer_;
  std::optional<Reducer> reducer_;
  bool is_reduced_ = false;
  const Id num_original_;
  // The order of the first visits, if it is not that of the ids.
  std::vector<Id> order_;
  std::vector<State> states_;
  std::vector<Cause> causes_ = {Cause()};
  // The nodes of replacements, with the next one last.
  std::vector<Id> fresh_;
  // By rank.
  std::priority_queue<std::pair<uint32_t, Id>, std::vector<std::pair<uint32_t, Id>>, std::greater<>>
      revisits_;
  absl::flat_hash_map<Id, Waiting> waiting_;
};

}  // namespace

// Outside a module, nothing says what a global does.
Setting SettingOf(const Expr& /*expr*/, bool keep_versions) {
  return {.keep_versions = keep_versions, .globals_have_effects = true};
}

Setting SettingOf(const Module& module, bool keep_versions) {
  const auto has_effects = [](const auto& entry) { return entry.second->has_effects(); };
  return {module.versions(), keep_versions, std::ranges::any_of(module.functions(), has_effects)};
}

std::vector<Expr> PartsOf(const Expr& expr) { return {expr}; }

std::vector<Expr> PartsOf(const Module& module) {
  std::vector<Expr> functions;
  for (const auto& [name, function] : module.functions()) functions.emplace_back(function);
  return functions;
}

absl::StatusOr<Expr> Sweep(const ScopedGraph& program, const opforge::Effects& effects,
                           Allowance& allowance, const Index& index, const Setting& setting,
                           std::vector<Firing>* report) {
  const RewriteOptions options = {.report = report};
  Driver driver(program, index, setting, options);
  OPFORGE_RETURN_IF_ERROR(driver.ReduceAll(program, effects, allowance));
  OPFORGE_ASSIGN_OR_RETURN(const Expr result, driver.Run());
  return result ? result : program.expr();
}

absl::StatusOr<Expr> RewriteFully(const Expr& expr, const Index& index, const Setting& setting,
                                  const RewriteOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph program, ScopedGraph::Make(expr));
  OPFORGE_ASSIGN_OR_RETURN(const Expr result, Driver(program, index, setting, options).Run());
  return result ? result : expr;
}

absl::StatusOr<bool> AddMismatches(const Expr& expr, const Index& index, const Setting& setting,
                                   const Expr& node, std::vector<Mismatch>& mismatches) {
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph program, ScopedGraph::Make(expr));
  Graph graph(program);
  Matcher matcher(graph, index);
  Proposer proposer(graph, setting, HasEffects(expr, setting));
  const Id only = node ? graph.Find(*node) : kNoNode;
  for (Id id = 0; id < program.size(); ++id) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    if (node && id != only) continue;
    Refusal refusal;
    const auto judge = [&](const Match& match) {
      const absl::StatusOr<Proposal> proposal = proposer.For(match);
      if (proposal.ok() && proposal->verdict == Verdict::kAccepted) return true;
      if (refusal.progress < INT_MAX) {
        refusal = {INT_MAX, proposal.ok() ? proposer.Explain(*proposal)
                                          : std::string(proposal.status().message())};
      }
      return false;
    };
    bool applies = false;
    for (uint32_t i = 0; !applies && i < index.num_searches(); ++i) {
      const Search& search = index.search(i);
      if (node || matcher.StartsAt(search, id)) applies = matcher.Find(search, id, judge, &refusal);
    }
    if (!applies && refusal.progress >= 0) {
      mismatches.push_back({graph[id].expr, std::move(refusal.reason)});
    }
  }
  return only != kNoNode;
}

}  // namespace opforge::rewrite
