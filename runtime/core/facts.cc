#include "opforge/core/facts.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <ranges>

#include "opforge/core/hash.h"
#include "runtime/core/dim_rules.h"
#include "runtime/core/fact_set.h"
#include "runtime/core/prover.h"
#include "runtime/core/remembered.h"

namespace opforge {
namespace {

using Relation = Comparison::Relation;

constexpr size_t kMaxConditions = 48;
constexpr size_t kMaxConditionsInAProof = 16;

// Whether `a` implies `b` by its form alone.
bool Covers(const Condition& a, const Condition& b) {
  if (a.alternatives.size() != 1 || b.alternatives.size() != 1) return a == b;
  const Comparison& x = a.alternatives[0];
  const Comparison& y = b.alternatives[0];
  if (x.relation != Relation::kNotNegative || y.relation != x.relation) return x == y;
  return SameVariableTerms(x.value, y.value) && ConstantOf(x.value) <= ConstantOf(y.value);
}

Conditions NotCovered(const FactSet& wanted, const FactSet& held) {
  Conditions missing;
  for (const Condition& condition : wanted.conditions) {
    const auto covers = [&](const Condition& other) { return Covers(other, condition); };
    if (std::ranges::none_of(held.conditions, covers)) missing.push_back(condition);
  }
  return missing;
}

bool IsLowerBound(const Condition& condition) {
  return std::ranges::all_of(condition.alternatives, [](const Comparison& comparison) {
    return comparison.relation == Relation::kNotNegative &&
           std::ranges::all_of(VariableTerms(comparison.value),
                               [](const Term& term) { return term.coefficient > 0; });
  });
}

Truth Decide(const FactSet& set, const Comparison& comparison) {
  const std::vector<const Condition*> known = set.About(NamesOf(comparison.value));
  if (Proves(comparison, known)) return Truth::kTrue;
  return Proves(!comparison, known) ? Truth::kFalse : Truth::kUndecided;
}

Truth ToTruth(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }

}  // namespace

uint64_t NamesOf(const Condition& condition) {
  uint64_t names = 0;
  for (const Comparison& comparison : condition.alternatives) names |= NamesOf(comparison.value);
  return names;
}

const Comparison* EquationOf(const Condition& condition) {
  const std::vector<Comparison>& any = condition.alternatives;
  return any.size() == 1 && any[0].relation == Relation::kZero ? any.data() : nullptr;
}

void Facts::Node::Destroy(const Node* node) { delete static_cast<const FactSet*>(node); }

const FactSet& FactSet::Of(const Facts& facts) {
  static const auto* const nothing = new FactSet;
  return facts.node_ ? static_cast<const FactSet&>(*facts.node_) : *nothing;
}

Facts FactSet::Extend(const Facts& facts, std::span<const Condition> conditions) {
  auto* set = new FactSet;
  Facts extended;
  extended.node_ = Ref<Facts::Node>::Adopt(set);
  set->added.assign(conditions.begin(), conditions.end());
  set->conditions = Of(facts).conditions;
  for (const Condition& condition : conditions) set->Insert(condition);
  for (const Condition& condition : set->conditions) {
    const uint64_t names = NamesOf(condition);
    const Comparison* equation = EquationOf(condition);
    set->names |= names;
    if (!IsLowerBound(condition)) set->capped_names |= names;
    if (equation != nullptr && !set->Replace(equation->value)) set->equated_names |= names;
  }
  return extended;
}

void FactSet::Insert(const Condition& condition) {
  std::erase_if(conditions, [&](const Condition& old) { return Covers(condition, old); });
  if (conditions.size() == kMaxConditions) {
    // Equations simplify the most, so they are the last to go.
    const auto spare = std::ranges::find(conditions, nullptr, EquationOf);
    conditions.erase(spare != conditions.end() ? spare : conditions.begin());
  }
  conditions.push_back(condition);
}

// Solves `zero == 0` for a name, if that gives a number or another name, or rids dims of a
// generated one.
bool FactSet::Replace(const Dim& zero) {
  const Dim value = OrUnknown(dims::Substitute(zero, replaced));
  if (value.bits() == 0) return true;
  const Atom* chosen = nullptr;
  Dim solution;
  for (const Term& term : VariableTerms(value)) {
    const Atom* atom = term.atom();
    if (atom == nullptr || atom->kind != Atom::Kind::kName || std::abs(term.coefficient) != 1) {
      continue;
    }
    Dim rest = Tidy(Times(-term.coefficient, Minus(value, DimOf(term))));
    DimNames others;
    dims::CollectNames(rest, others);
    const bool is_simple = rest.is_number() || !rest.name().empty();
    const bool is_better = dims::HasGeneratedName(rest) ? atom->has_generated && is_simple
                                                        : atom->has_generated || is_simple;
    if (!is_better || rest.is_unknown() || others.contains(atom->name)) continue;
    if (chosen != nullptr && term.coefficient > 0) continue;
    chosen = atom;
    solution = std::move(rest);
  }
  if (chosen == nullptr) return false;
  for (auto& [name, dim] : replaced) {
    dim = OrUnknown(dims::Substitute(dim, {{chosen->name, solution}}));
  }
  replaced.emplace(chosen->name, std::move(solution));
  return true;
}

std::vector<const Condition*> FactSet::About(uint64_t wanted) const {
  std::vector<const Condition*> found;
  for (uint64_t seen = 0; (wanted & names & ~seen) != 0;) {
    const uint64_t before = std::exchange(seen, wanted);
    for (const Condition& condition : std::views::reverse(conditions)) {
      const uint64_t own = NamesOf(condition);
      if ((own & seen) == 0 || (own & before) != 0) continue;
      if (found.size() == kMaxConditionsInAProof) return found;
      found.push_back(&condition);
      wanted |= own;
    }
  }
  return found;
}

bool FactSet::Proves(const Condition& claim) const {
  const auto covers = [&](const Condition& other) { return Covers(other, claim); };
  if (std::ranges::any_of(conditions, covers)) return true;
  const std::vector<const Condition*> known = About(NamesOf(claim));
  if (claim.alternatives.size() == 1) return opforge::Proves(claim.alternatives[0], known);
  Conditions opposite;
  for (const Comparison& comparison : claim.alternatives) opposite.push_back({!comparison});
  return Refutes(opposite, known);
}

std::optional<Facts> Facts::With(const Condition& condition) const {
  const auto extend = [&]() -> std::optional<Facts> {
    const Conditions added = Normalize(condition, *this);
    if (added.empty()) return *this;
    if (added.back().alternatives.empty()) return std::nullopt;
    return FactSet::Extend(*this, added);
  };
  return Remembered(extend, *this, condition);
}

std::span<const Condition> Facts::added() const { return FactSet::Of(*this).added; }

Facts Facts::Both(const Facts& a, const Facts& b) {
  if (a == b || b.empty()) return a;
  if (a.empty()) return b;
  const auto merge = [&] {
    const Conditions missing = NotCovered(FactSet::Of(b), FactSet::Of(a));
    if (missing.empty()) return a;
    return NotCovered(FactSet::Of(a), FactSet::Of(b)).empty() ? b : FactSet::Extend(a, missing);
  };
  return Remembered(merge, a, b);
}

Truth Facts::Equal(const Dim& a, const Dim& b) const {
  if (a.is_unknown() || b.is_unknown()) return Truth::kUndecided;
  if (a == b) return Truth::kTrue;
  if (a.is_number() && b.is_number()) return Truth::kFalse;
  const auto decide = [&] {
    return Decide(FactSet::Of(*this), Comparison::Equal(Simplify(a), Simplify(b)));
  };
  return Remembered(decide, *this, a, b);
}

Truth Facts::Less(const Dim& a, const Dim& b) const {
  if (a.is_unknown() || b.is_unknown()) return Truth::kUndecided;
  const Interval x = RangeOf(a);
  const Interval y = RangeOf(b);
  if (x.low() >= y.high()) return Truth::kFalse;
  if (x.high() < y.low()) return Truth::kTrue;
  // A range takes the least int64_t for minus infinity.
  if (a.is_number() && b.is_number()) return ToTruth(a.number() < b.number());
  if (a.bits() == INT64_MAX || (b.is_number() && b.number() == INT64_MIN)) return Truth::kFalse;
  const auto decide = [&] {
    return Decide(FactSet::Of(*this), Comparison::Less(Simplify(a), Simplify(b)));
  };
  return Remembered(decide, *this, a, b);
}

std::vector<Condition> SimplifyConditions(std::span<const Condition> conditions) {
  // Of the bounds on one sum, only the tightest is kept.
  Conditions kept;
  std::multimap<uint64_t, size_t> places;
  for (const Condition& condition : conditions) {
    uint64_t hash = 0;
    for (const Comparison& comparison : condition.alternatives) {
      hash = HashMix(hash, Minus(comparison.value, ConstantOf(comparison.value)).Hash());
    }
    const auto [first, last] = places.equal_range(hash);
    const auto same = std::find_if(first, last, [&](const auto& place) {
      return Covers(kept[place.second], condition) || Covers(condition, kept[place.second]);
    });
    if (same == last) {
      places.emplace(hash, kept.size());
      kept.push_back(condition);
    } else if (Covers(condition, kept[same->second])) {
      kept[same->second] = condition;
    }
  }
  // Each is then written again given its neighbours, which may be all of them.
  Conditions done;
  while (!kept.empty()) {
    const Condition condition = std::move(kept.back());
    kept.pop_back();
    Conditions others;
    for (const Conditions* side : {&kept, &done}) {
      const size_t count = std::min(side->size(), kMaxConditions / 2);
      others.insert(others.end(), side->end() - count, side->end());
    }
    Conditions simpler = Normalize(condition, FactSet::Extend({}, others));
    if (!simpler.empty() && simpler.back().alternatives.empty()) simpler = {condition};
    done.insert(done.end(), simpler.rbegin(), simpler.rend());
  }
  std::ranges::reverse(done);
  return done;
}

}  // namespace opforge
