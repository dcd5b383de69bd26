#include "runtime/rewrite/proposer.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/ir/known.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/effects.h"
#include "opforge/passes/replacement.h"
#include "opforge/passes/upgrade.h"
#include "opforge/rule/replacement.h"

namespace opforge::rewrite {
namespace {

using Kind = PatternNode::Kind;
using Verdict = Proposal::Verdict;

bool Has(const Ids& ids, Id id) { return std::ranges::find(ids, id) != ids.end(); }

absl::Status CheckType(const Type& old_type, const Type& new_type) {
  if (new_type && UnifyTypes(old_type, new_type).ok()) return absl::OkStatus();
  return TypeCheckError("the replacement is ", ToString(new_type), ", but what it replaces is ",
                        ToString(old_type));
}

}  // namespace

Proposer::Proposer(Graph& graph, const Setting& setting, bool has_effects)
    : graph_(graph), setting_(setting) {
  if (has_effects) effects_.emplace(graph, setting.globals_have_effects);
}

void Proposer::WillReplace(Id from, Id to) {
  if (effects_) effects_->Inherit(from, to);
}

absl::StatusOr<Proposal> Proposer::For(const Match& match) {
  const Rule& rule = *match.rule;
  Proposal proposal;
  for (const Part part : rule.pattern->results) {
    const Id id = match.values[part];
    const bool is_apart =
        !proposal.replaced.empty() && graph_[id].scope != graph_[proposal.replaced[0]].scope;
    if (is_apart || Has(proposal.replaced, id) || !graph_.IsLive(id)) {
      return Proposal{.verdict = Verdict::kEntangled};
    }
    proposal.replaced.push_back(id);
  }
  absl::InlinedVector<const ExprNode*, 16> values;
  absl::InlinedVector<const void*, 16> attrs;
  for (size_t part = 0; part < match.values.size(); ++part) {
    const Id id = match.values[part];
    const Kind kind = rule.node(part).kind;
    values.push_back(id != kNoNode ? graph_[id].expr.get() : nullptr);
    const auto* call = kind == Kind::kCall ? graph_[match.calls[part]].expr->As<Call>() : nullptr;
    attrs.push_back(call != nullptr && call->attrs() ? call->attrs().data() : nullptr);
    if (kind >= Kind::kCall && graph_.IsLive(id) && !Has(proposal.covered, id)) {
      proposal.covered.push_back(id);
    }
  }
  const Facts& facts = FactsOf(*graph_[proposal.replaced[0]].expr);
  OPFORGE_ASSIGN_OR_RETURN(
      const rule::Replacement built,
      rule::RunReplacement(rule.pattern->replace, rule.names, values, attrs.data(), &facts));
  if (!built.expr) return Proposal{.verdict = Verdict::kDeclined, .line = built.line};

  const auto is_old = [&](const ExprNode& node) { return graph_.Find(node) != kNoNode; };
  OPFORGE_ASSIGN_OR_RETURN(const Expr placed,
                           InheritSpan(SpanOf(proposal.replaced), built.expr, is_old));
  if (absl::Status status = AddResults(placed, proposal); !status.ok()) {
    // Conditions that no size meets prove anything, as in a branch that is never taken.
    if (!rule.rewrite->simplifies || facts.empty()) return status;
    return Proposal{.verdict = Verdict::kDeclined, .line = built.line};
  }
  if (IsUnchanged(proposal, match)) return Proposal{.verdict = Verdict::kUnchanged};
  for (const Id id : proposal.replacements) {
    if (graph_.Reaches(id, proposal.replaced)) return Proposal{.verdict = Verdict::kEntangled};
  }
  WeighWork(proposal);
  if (proposal.verdict == Verdict::kAccepted) WriteInVersions(proposal);
  if (proposal.verdict == Verdict::kAccepted) OPFORGE_RETURN_IF_ERROR(KeepEffects(proposal));
  return proposal;
}

absl::StatusOr<Proposal> Proposer::ForItem(Id item) {
  const Id tuple = graph_.child(item, 0);
  Proposal proposal = {
      .replaced = {item},
      .replacements = {graph_.child(tuple, graph_[item].expr->As<TupleGetItem>()->index())},
      .covered = {item, tuple},
      .first_new = graph_.size()};
  OPFORGE_RETURN_IF_ERROR(KeepEffects(proposal));
  return proposal;
}

absl::StatusOr<Proposal> Proposer::ForValue(Id id, const Expr& value) {
  Proposal proposal = {.replaced = {id}, .covered = {id}};
  OPFORGE_RETURN_IF_ERROR(AddResults(value, proposal));
  if (graph_.Reaches(proposal.replacements[0], {id})) proposal.verdict = Verdict::kEntangled;
  return proposal;
}

absl::Status Proposer::AddResults(const Expr& built, Proposal& proposal) {
  const size_t count = proposal.replaced.size();
  const auto* tuple = built->checked_type() ? built->checked_type()->As<TupleType>() : nullptr;
  if (count > 1 && (tuple == nullptr || tuple->fields().size() != count)) {
    return TypeCheckError("the pattern has ", count, " results, but the replacement is ",
                          ToString(built->checked_type()));
  }
  const Id earliest =
      std::ranges::min(proposal.replaced, {}, [&](Id id) { return graph_[id].rank; });
  proposal.first_new = graph_.size();
  for (size_t i = 0; i < count; ++i) {
    Expr result = built;
    if (count > 1 && built->kind() == ExprKind::kTuple) {
      result = built->children()[i];
    } else if (count > 1) {
      OPFORGE_ASSIGN_OR_RETURN(result, TupleGetItem::Make(built, static_cast<int64_t>(i)));
    }
    OPFORGE_RETURN_IF_ERROR(
        CheckType(graph_[proposal.replaced[i]].expr->checked_type(), result->checked_type()));
    proposal.replacements.push_back(graph_.Import(result, earliest));
  }
  return absl::OkStatus();
}

// So a rewrite that puts the operands of a commutative op in order ends, though it still matches.
bool Proposer::IsUnchanged(const Proposal& proposal, const Match& match) {
  if (proposal.replacements == proposal.replaced) return true;
  const Id before = match.calls[match.rule->pattern->results[0]];
  const Id after = proposal.replacements[0];
  if (proposal.replaced.size() > 1 || before == kNoNode) return false;
  const Call& old_call = *graph_[before].expr->As<Call>();
  const auto* new_call = graph_[after].expr->As<Call>();
  if (new_call == nullptr || new_call->callee() != old_call.callee() ||
      new_call->attrs() != old_call.attrs() || new_call->args().size() != old_call.args().size()) {
    return false;
  }
  for (size_t i = 0; i < graph_.num_children(after); ++i) {
    if (!IsSameValue(graph_, graph_.child(before, i), graph_.child(after, i))) return false;
  }
  return true;
}

// What a call costs is not known. So if a covered call has to stay for another user, the new calls
// must be paid for by those that go.
void Proposer::WeighWork(Proposal& proposal) {
  if (proposal.covered.size() == proposal.replaced.size()) return;
  absl::flat_hash_map<Id, uint32_t> lost;
  Ids dying = proposal.replaced;
  for (size_t next = 0; next < dying.size(); ++next) {
    for (size_t i = 0; i < graph_.num_children(dying[next]); ++i) {
      const Id child = graph_.child(dying[next], i);
      // A pattern that sees through a body does not cover the tuples that the body opens.
      const bool counts =
          Has(proposal.covered, child) || graph_[child].expr->kind() == ExprKind::kTuple;
      if (counts && !Has(dying, child) && ++lost[child] == graph_[child].uses) {
        dying.push_back(child);
      }
    }
  }
  Ids staying;
  for (const Id id : proposal.covered) {
    if (!Has(dying, id)) staying.push_back(id);
  }
  const auto is_call = [&](Id id) { return OpOf(*graph_[id].expr) != nullptr; };
  if (std::ranges::none_of(staying, is_call) || IsPaidFor(proposal.first_new, dying)) return;
  // The last is the uppermost, whose other users are the ones in the way.
  proposal.verdict = Verdict::kShared;
  proposal.shared = staying.back();
  proposal.shared_uses = lost[proposal.shared];
}

// Whether each new call is of the same op as one that goes. Calls on constants are free: they fold.
bool Proposer::IsPaidFor(Id first_new, Ids dying) {
  std::vector<bool> folds;
  const auto is_constant = [&](Id id) -> bool {
    if (id >= first_new) return folds[id - first_new];
    return graph_[id].expr->kind() == ExprKind::kConstant || IsOmitted(graph_[id].expr);
  };
  for (Id id = first_new; id < graph_.size(); ++id) {
    folds.push_back(std::ranges::all_of(graph_[id].children, is_constant));
    if (folds.back() || graph_[id].expr->kind() != ExprKind::kCall) continue;
    const Op* op = OpOf(*graph_[id].expr);
    const auto traded = std::ranges::find_if(dying, [&](Id old) {
      const Op* old_op = OpOf(*graph_[old].expr);
      return op != nullptr && old_op != nullptr && old_op->name() == op->name();
    });
    if (traded == dying.end()) return false;
    dying.erase(traded);
  }
  return true;
}

void Proposer::WriteInVersions(Proposal& proposal) {
  for (Id id = proposal.first_new, end = graph_.size(); id < end; ++id) {
    const Op* op = OpOf(*graph_[id].expr);
    if (op == nullptr || op->op_set() == nullptr) continue;
    const auto version = setting_.versions.find(std::string_view(op->op_set()->name));
    if (version == setting_.versions.end()) continue;
    const absl::StatusOr<Expr> written =
        CallAtVersion(*graph_[id].expr->As<Call>(), version->second);
    if (!written.ok() && setting_.keep_versions) proposal.verdict = Verdict::kNewerOps;
    const Id other = written.ok() ? graph_.Import(*written, id) : id;
    if (other == id) continue;
    WillReplace(id, other);
    graph_.Replace(id, other, [](Id) {});
    std::ranges::replace(proposal.replacements, id, other);
  }
}

// That of the call which gives the first, with the names of all as its results.
Ref<Span> Proposer::SpanOf(const Ids& replaced) {
  const auto span_at = [&](Id id) -> const Ref<Span>& {
    const bool is_item = graph_[id].expr->kind() == ExprKind::kTupleGetItem;
    return graph_[is_item ? graph_.child(id, 0) : id].expr->span();
  };
  const Ref<Span>& first = span_at(replaced[0]);
  const bool is_one_call = replaced.size() == 1 && OpOf(*graph_[replaced[0]].expr) != nullptr;
  if (is_one_call || !first || !first->label) return first;
  Label label = {.name = first->label->name, .metadata = first->label->metadata};
  for (const Id id : replaced) {
    const auto* item = graph_[id].expr->As<TupleGetItem>();
    const size_t index = item != nullptr ? item->index() : 0;
    const Label* own = span_at(id) ? span_at(id)->label.get() : nullptr;
    label.results.push_back(own != nullptr && index < own->results.size() ? own->results[index]
                                                                          : "");
  }
  return Span::WithLabel(first, std::move(label));
}

// Whether a call that has only the effects of its functions gives way to a call of one of them, as
// a branch on a known condition does. `own` are the new nodes with effects.
bool Proposer::ChoosesFunction(const Proposal& proposal, const Ids& own) {
  const Id from = proposal.replaced[0];
  const auto* call = graph_[from].expr->As<Call>();
  if (proposal.covered != Ids{from} || call == nullptr || OpHasEffects(*call)) return false;
  for (Id id = proposal.first_new; id < graph_.size(); ++id) {
    if (graph_[id].expr->kind() != ExprKind::kCall || OpOf(*graph_[id].expr) != nullptr) continue;
    return Has(graph_[from].children, graph_.child(id, 0)) && (own.empty() || own == Ids{id});
  }
  return false;
}

// A call with effects may only give way to one other, at the root. Where the replacement would
// reach the effects below it in another order, or not at all, lets in front of it keep them.
absl::Status Proposer::KeepEffects(Proposal& proposal) {
  const bool is_single = proposal.replaced.size() == 1;
  for (size_t i = 0; i < proposal.replaced.size(); ++i) {
    const Id from = proposal.replaced[i];
    const Id to = proposal.replacements[i];
    if (!effects_) {
      if (graph_[to].expr->has_effects()) proposal.verdict = Verdict::kMovesEffects;
      continue;
    }
    const auto before = effects_->Survey(from, [&](Id id) { return Has(proposal.covered, id); });
    const auto after = effects_->Survey(to, [&](Id id) { return !graph_.IsLive(id); });
    const bool keeps_calls = before.own.empty()
                                 ? after.own.empty()
                                 : is_single && before.own == Ids{from} && after.own == Ids{to};
    const bool keeps_order = effects_->InSameOrder(before.inputs, after.inputs);
    if (!(keeps_calls || ChoosesFunction(proposal, after.own)) || (!keeps_order && !is_single)) {
      proposal.verdict = Verdict::kMovesEffects;
    } else if (!keeps_order) {
      Expr kept = graph_[to].expr;
      for (size_t k = before.inputs.size(); k-- > 0;) {
        const Expr& input = graph_[before.inputs[k]].expr;
        OPFORGE_ASSIGN_OR_RETURN(kept,
                                 Let::Make(Var::Make("_", input->checked_type()), input, kept));
      }
      proposal.replacements[i] = graph_.Import(kept, from);
    }
  }
  return absl::OkStatus();
}

std::string Proposer::Explain(const Proposal& proposal) const {
  switch (proposal.verdict) {
    case Verdict::kDeclined:
      return absl::StrCat("the replacement declines (at its line ", proposal.line, ")");
    case Verdict::kUnchanged:
      return "the replacement is the same as what it would replace";
    case Verdict::kNewerOps:
      return "the replacement cannot be written in the module's versions";
    case Verdict::kEntangled:
      return "the replacement depends on what it would replace, or the results lie in different "
             "scopes";
    case Verdict::kShared:
      return absl::StrCat(Describe(graph_, proposal.shared),
                          " is also used outside the pattern, so there would be more to compute");
    case Verdict::kMovesEffects:
      return "the replacement would add, drop or move a call with effects";
    default:
      return "";
  }
}

}  // namespace opforge::rewrite
