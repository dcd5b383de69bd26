#include "runtime/rewrite/matcher.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "opforge/core/reflection.h"
#include "opforge/ir/rule_runner.h"
#include "opforge/passes/upgrade.h"
#include "opforge/rule/replacement.h"

namespace opforge::rewrite {
namespace {

using Kind = PatternNode::Kind;

// How many bodies, one inside the other, a pattern sees through.
constexpr int kMaxViewDepth = 4;
// How many users of a value are searched for another result of a pattern.
// Simplifying runs on every model, in which a value may well have thousands.
constexpr size_t kMaxUsersSearched = 1024;
constexpr size_t kMaxUsersSearchedToSimplify = 16;

const Attrs& AttrsAt(const Graph& graph, Id id) { return graph[id].expr->As<Call>()->attrs(); }

}  // namespace

Id Matcher::View(Id id, int32_t version) {
  auto& known = views_[id];
  const auto found = std::ranges::find(known, version, &std::pair<int32_t, Id>::first);
  if (found != known.end())
    return found->second == kNoNode ? kNoNode : graph_.Current(found->second);
  const Call& call = *graph_[id].expr->As<Call>();
  const OpInfo& info = call.op()->info();
  // What cannot be built for these types is no match.
  const Expr built =
      (version == kBodyView ? info.runner->body(*info.descriptor, call.attrs(), call.args())
                            : CallAtVersion(call, version))
          .value_or(nullptr);
  const Id view = built && built->checked_type() ? graph_.Import(built, id) : kNoNode;
  // A body that only returns an argument is nothing to look at.
  return known.emplace_back(version, view != kNoNode && !graph_.IsLive(view) ? view : kNoNode)
      .second;
}

absl::InlinedVector<std::pair<const Op*, Id>, 2> Matcher::CallsAt(Id id) {
  absl::InlinedVector<std::pair<const Op*, Id>, 2> calls;
  for (int depth = 0; id != kNoNode && depth <= kMaxViewDepth; ++depth) {
    if (graph_[id].expr->kind() == ExprKind::kTupleGetItem) id = graph_.child(id, 0);
    const Op* op = OpOf(*graph_[id].expr);
    if (op == nullptr) break;
    calls.emplace_back(op->until() == Versions::kNoEnd ? op : &op->newest(), id);
    id = index_.MayOpen(*op) ? View(id, kBodyView) : kNoNode;
  }
  return calls;
}

Index::Candidates Matcher::CandidatesAt(Id id) {
  Index::Candidates found;
  for (const auto& [op, call] : CallsAt(id)) {
    const Index::Bucket* bucket = index_.bucket(op);
    if (bucket == nullptr) continue;
    found.insert(found.end(), bucket->plain.begin(), bucket->plain.end());
    for (size_t i = 0; !bucket->by_operand.empty() && i < graph_.num_children(call); ++i) {
      for (const auto& below : CallsAt(graph_.child(call, i))) {
        const auto more = bucket->by_operand.find(below.first);
        if (more == bucket->by_operand.end()) continue;
        found.insert(found.end(), more->second.begin(), more->second.end());
      }
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

bool Matcher::StartsAt(const Search& search, Id id) {
  const bool is_item = graph_[id].expr->kind() == ExprKind::kTupleGetItem;
  if (is_item && search.rule->node(search.start).kind != Kind::kOutput) return false;
  return std::ranges::count(CallsAt(id), search.op, &std::pair<const Op*, Id>::first) > 0;
}

bool Matcher::Find(const Search& search, Id id, absl::FunctionRef<bool(const Match&)> accept,
                   Refusal* refusal) {
  const size_t size = search.rule->pattern->nodes.size();
  search_ = &search;
  accept_ = &accept;
  refusal_ = refusal;
  match_.rule = search.rule;
  match_.values.assign(size, kNoNode);
  match_.calls.assign(size, kNoNode);
  is_bound_.assign(size, false);
  num_bound_ = 0;
  num_climbed_ = 0;
  goals_.assign(1, {search.start, id});
  return Solve();
}

bool Matcher::Refuse(Part part, absl::FunctionRef<std::string()> reason) {
  if (refusal_ != nullptr && num_bound_ > refusal_->progress) {
    const int32_t line = match_.rule->node(part).line;
    *refusal_ = {num_bound_, absl::StrCat(reason(), " (line ", line, " of the pattern)")};
  }
  return false;
}

// Meets the goals that are left. If it fails, it leaves the state as it was, for another way.
bool Matcher::Solve() {
  if (goals_.empty()) return Climb();
  const auto [part, id] = goals_.back();
  goals_.pop_back();
  if (!is_bound_[part]) {
    is_bound_[part] = true;
    match_.values[part] = id;
    ++num_bound_;
    if (Bind(part, id)) return true;
    --num_bound_;
    is_bound_[part] = false;
  } else if (IsSameValue(graph_, match_.values[part], id)) {
    if (Solve()) return true;
  } else {
    Refuse(part, [&, part = part, id = id] {
      return absl::StrCat(match_.rule->node(part).name, " stands for two different values, ",
                          Describe(graph_, match_.values[part]), " and ", Describe(graph_, id));
    });
  }
  goals_.emplace_back(part, id);
  return false;
}

bool Matcher::Climb() {
  if (num_climbed_ == search_->climbs.size()) return IsWhole() && (*accept_)(match_);
  const Search::Climb climb = search_->climbs[num_climbed_++];
  const Id below = match_.values[climb.child];
  Refuse(climb.part,
         [&] { return absl::StrCat("found no ", search_->rule->node(climb.part).name); });
  const size_t most =
      search_->rule->rewrite->simplifies ? kMaxUsersSearchedToSimplify : kMaxUsersSearched;
  for (size_t i = 0; i < most && graph_.user(below, i) != kNoNode; ++i) {
    goals_.emplace_back(climb.part, graph_.user(below, i));
    if (Solve()) return true;
    goals_.pop_back();
  }
  --num_climbed_;
  return false;
}

bool Matcher::Bind(Part part, Id id) {
  const PatternNode& node = match_.rule->node(part);
  const auto expected = [&](std::string_view what) {
    return Refuse(part, [&] {
      return absl::StrCat("expected ", what, ", but found ", Describe(graph_, id));
    });
  };
  if (node.kind == Kind::kOptionalName) return Solve();
  if (node.kind == Kind::kOmitted) return id == kNoNode ? Solve() : expected("no such input");
  if (id == kNoNode) return expected(node.name);
  const ExprNode& expr = *graph_[id].expr;
  switch (node.kind) {
    case Kind::kConstant:
      return IsConstant(part, id) ? Solve() : expected(node.name);
    case Kind::kCall:
      return OpOf(expr) != nullptr ? BindCall(part, id) : expected(node.op);
    case Kind::kTuple:
      if (expr.kind() != ExprKind::kTuple || expr.children().size() != node.children.size()) {
        return expected(absl::StrCat("a tuple of ", node.children.size()));
      }
      return BindChildren(part, id, false) || (node.commutes && BindChildren(part, id, true));
    case Kind::kOutput: {
      // A call that gives only its first output gives no tuple.
      const auto* item = expr.As<TupleGetItem>();
      const bool is_first = item == nullptr && expr.checked_type()->kind() != TypeKind::kTuple;
      if (item != nullptr ? item->index() != node.index : !is_first || node.index != 0) {
        return expected(absl::StrCat("output ", node.index, " of a call"));
      }
      goals_.emplace_back(node.children[0], item != nullptr ? graph_.child(id, 0) : id);
      if (Solve()) return true;
      goals_.pop_back();
      return false;
    }
    default:
      return Solve();
  }
}

bool Matcher::BindCall(Part part, Id id) {
  const Rule& rule = *match_.rule;
  const Op& wanted = *rule.calls[part].op;
  Id seen = id;
  for (int depth = 0; seen != kNoNode && OpOf(*graph_[seen].expr) != &wanted; ++depth) {
    const Op* op = OpOf(*graph_[seen].expr);
    if (op == nullptr || depth == kMaxViewDepth) {
      seen = kNoNode;
    } else if (op->name() == wanted.name()) {
      seen = View(seen, rule.node(part).version);
    } else {
      seen = index_.MayOpen(*op, rule, wanted) ? View(seen, kBodyView) : kNoNode;
    }
  }
  if (seen == kNoNode) {
    return Refuse(part, [&] {
      const Op& op = *OpOf(*graph_[id].expr);
      if (op.name() != wanted.name()) {
        return absl::StrCat("expected ", wanted.name(), ", but found ", op.name());
      }
      return absl::StrCat("this ", op.name(), " of version ", op.since(),
                          " is not one call of version ", rule.node(part).version);
    });
  }
  match_.calls[part] = seen;
  if (!HasFields(part, *graph_[seen].expr->As<Call>())) return false;
  const bool commutes = wanted.extras().commutative && rule.node(part).children.size() >= 2;
  return BindChildren(part, seen, false) || (commutes && BindChildren(part, seen, true));
}

bool Matcher::BindChildren(Part part, Id id, bool swapped) {
  const std::span<const uint16_t> children = match_.rule->node(part).children;
  const bool is_call = match_.rule->node(part).kind == Kind::kCall;
  const size_t before = goals_.size();
  for (size_t i = children.size(); i-- > 0;) {
    const size_t place = swapped && i < 2 ? 1 - i : i;
    const Id child = place < graph_.num_children(id) ? graph_.child(id, place) : kNoNode;
    const bool is_left_out = child != kNoNode && is_call && IsOmitted(graph_[child].expr) &&
                             match_.rule->calls[part].op->arguments()[place].optional;
    goals_.emplace_back(children[i], is_left_out ? kNoNode : child);
  }
  if (Solve()) return true;
  goals_.resize(before);
  return false;
}

bool Matcher::HasFields(Part part, const Call& call) {
  const Rule::Call& wanted = match_.rule->calls[part];
  for (const uint32_t index : wanted.fixed) {
    const Field& field = call.attrs().type().fields[index];
    const void* expected = FieldOf(wanted.expected_data, field);
    if (StoredEqual(*field.type, call.attrs().data(field), expected)) continue;
    return Refuse(part, [&] {
      return absl::StrCat(call.op()->name(), " has ", field.name, "=",
                          ReadValue(*field.type, call.attrs().data(field)).ToString(), ", not ",
                          ReadValue(*field.type, expected).ToString());
    });
  }
  return true;
}

bool Matcher::IsConstant(Part part, Id id) {
  const ExprNode* value = graph_[id].expr.get();
  const auto* constant = value->As<Constant>();
  if (constant == nullptr) return false;
  const absl::StatusOr<rule::Replacement> wanted = rule::RunReplacement(
      {match_.rule->node(part).constant}, {&match_.rule->names[part], 1}, {&value, 1}, nullptr);
  return wanted.ok() && wanted->expr->As<Constant>()->data() == constant->data();
}

// What can only be checked once every part is bound.
bool Matcher::IsWhole() {
  const Rule& rule = *match_.rule;
  for (const Rule::Tie& tie : rule.ties) {
    const auto stored = [&](int side) {
      return AttrsAt(graph_, match_.calls[tie.parts[side]]).data(*tie.fields[side]);
    };
    const auto read = [&](int side) { return ReadValue(*tie.fields[side]->type, stored(side)); };
    const ValueType* type = tie.fields[0]->type;
    if (type == tie.fields[1]->type ? StoredEqual(*type, stored(0), stored(1))
                                    : read(0) == read(1)) {
      continue;
    }
    return Refuse(tie.parts[1], [&] {
      return absl::StrCat(tie.fields[1]->name, " must be ", read(0).ToString(), " again, but is ",
                          read(1).ToString());
    });
  }
  // A name that stood for a call inside a view would take one op apart into several.
  for (size_t part = 0; part < match_.values.size(); ++part) {
    const Kind kind = rule.node(part).kind;
    const Id id = match_.values[part];
    if ((kind != Kind::kName && kind != Kind::kOptionalName) || id == kNoNode) continue;
    const auto is_built = [&](Id node) {
      return !graph_.IsLive(node) && graph_[node].expr->kind() != ExprKind::kConstant;
    };
    if (!is_built(id)) continue;
    bool holds_calls = graph_[id].expr->kind() != ExprKind::kTuple;
    for (size_t i = 0; !holds_calls && i < graph_.num_children(id); ++i) {
      holds_calls = is_built(graph_.child(id, i));
    }
    if (!holds_calls) continue;
    return Refuse(part, [&] {
      return absl::StrCat("the pattern covers only a part of an op's body: ", rule.node(part).name,
                          " would be the ", Describe(graph_, id), " inside it");
    });
  }
  return true;
}

}  // namespace opforge::rewrite
