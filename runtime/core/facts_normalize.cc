// Writes a condition as people would: `(h - 3) // 2 >= 1` as `h >= 5`, and `min(s, 512) == s` as
// `s <= 512`. Each step keeps the meaning wherever the facts hold.

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "opforge/core/floor_division.h"
#include "runtime/core/dim_rules.h"
#include "runtime/core/fact_set.h"
#include "runtime/core/prover.h"

namespace opforge {
namespace {

using Kind = Atom::Kind;
using Relation = Comparison::Relation;

constexpr size_t kMaxParts = 8;
constexpr int kMaxSteps = 64;

Conditions Decided(bool holds) { return holds ? Conditions() : Conditions{Condition()}; }

Conditions And(Conditions a, const Conditions& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// Empty if it would have too many parts.
std::optional<Conditions> Or(const std::optional<Conditions>& a, const Conditions& b) {
  if (!a || a->size() * b.size() > kMaxParts) return std::nullopt;
  Conditions either;
  for (const Condition& x : *a) {
    for (const Condition& y : b) {
      std::vector<Comparison>& any = either.emplace_back(x).alternatives;
      any.insert(any.end(), y.alternatives.begin(), y.alternatives.end());
    }
  }
  return either;
}

class Normalizer {
 public:
  explicit Normalizer(const Facts& facts) : facts_(facts), set_(FactSet::Of(facts)) {}

  Conditions Run(const Condition& condition) {
    std::optional<Conditions> any = Decided(false);
    for (const Comparison& comparison : condition.alternatives) {
      any = Or(any, Split(comparison.value, comparison.relation));
    }
    return any.value_or(Conditions{condition});
  }

 private:
  Conditions Split(const Dim& given, Relation relation) {
    if (given.is_unknown() || set_.Proves({{given, relation}})) return Decided(true);
    if (set_.Proves({!Comparison{given, relation}})) return Decided(false);
    const Dim value = facts_.Simplify(Tidy(given));
    if (value.is_number()) return Decided(Proves({value, relation}));
    if (++steps_ > kMaxSteps) return {{{value, relation}}};
    const int64_t common = CommonFactor(VariableTerms(value)).coefficient;
    if (common > 1) {
      const int64_t constant = ConstantOf(value);
      if (relation != Relation::kNotNegative && constant % common != 0) {
        return Decided(relation == Relation::kNotZero);
      }
      const Dim reduced = DivideTerms(Minus(value, constant), {common});
      return Split(Plus(reduced, FloorQuotient(constant, common)), relation);
    }
    std::optional<Conditions> parts =
        relation == Relation::kNotNegative ? SplitBound(value) : SplitEquation(value, relation);
    return parts ? *std::move(parts) : Conditions{{{value, relation}}};
  }

  bool IsNotNegative(const Dim& dim) const { return set_.Proves({Comparison::AtMost(0, dim)}); }

  // value >= 0
  std::optional<Conditions> SplitBound(const Dim& value) {
    const auto bound = [&](const Dim& dim) { return Split(dim, Relation::kNotNegative); };
    if (const std::optional<Extremum> extremum = AsExtremum(value)) {
      std::optional<Conditions> parts = Decided(extremum->kind == Kind::kMin);
      for (const Dim& operand : extremum->operands) {
        parts =
            extremum->kind == Kind::kMin ? And(*parts, bound(operand)) : Or(parts, bound(operand));
      }
      return parts;
    }
    const std::span<const Term> terms = VariableTerms(value);
    for (const Term& term : terms) {
      // x // d + rest >= 0 is x + d * rest >= 0.
      const Atom* atom = term.atom();
      if (atom == nullptr || atom->kind != Kind::kFloorDiv || atom->divisor() == 0 ||
          std::abs(term.coefficient) != 1) {
        continue;
      }
      const Dim top =
          term.coefficient > 0 ? atom->operands[0] : Minus(atom->divisor() - 1, atom->operands[0]);
      const Dim solved = OrUnknown(AddMultiple(top, atom->divisor(), Minus(value, DimOf(term))));
      if (WeightOf(solved) < WeightOf(value)) return bound(solved);
    }
    // A product of sizes is at least 1 where each is. A factor that is at least 1 changes no sign.
    const int64_t constant = ConstantOf(value);
    if (constant != 0 && constant != -1) return std::nullopt;
    for (const Ref<Atom>& factor : CommonFactor(terms).factors) {
      const Dim rest = DivideTerms(Minus(value, constant), {1, {factor}});
      const Dim size = DimOf(*factor);
      if (!rest.is_symbolic() || !IsNotNegative(size)) continue;
      if (constant == -1) return And(bound(Minus(size, 1)), bound(Minus(rest, 1)));
      return Or(Split(size, Relation::kZero), bound(rest));
    }
    return std::nullopt;
  }

  // value == 0, or value != 0
  std::optional<Conditions> SplitEquation(const Dim& value, Relation relation) {
    const bool is_zero = relation == Relation::kZero;
    const std::span<const Term> terms = Polynomial::Of(value)->terms();
    for (const Ref<Atom>& factor : CommonFactor(terms).factors) {
      const Dim rest = DivideTerms(value, {1, {factor}});
      if (!rest.is_symbolic()) continue;
      const Conditions first = Split(DimOf(*factor), relation);
      return is_zero ? Or(first, Split(rest, relation)) : And(first, Split(rest, relation));
    }
    const Atom* atom = VariableTerms(value).size() == 1 ? terms[0].atom() : nullptr;
    if (atom != nullptr && atom->kind == Kind::kMod && atom->divisor() != 0) {
      // (x + 1) % 4 == 1 is x % 4 == 0.
      const int64_t shift = ConstantOf(atom->operands[0]);
      const int64_t wanted = -terms[0].coefficient * ConstantOf(value);
      if (wanted < 0 || wanted >= atom->divisor()) return Decided(!is_zero);
      const Dim bare = OrUnknown(dims::Mod(Tidy(Minus(atom->operands[0], shift)), atom->divisor()));
      return Conditions{{{Minus(bare, FloorRemainder(wanted - shift, atom->divisor())), relation}}};
    }
    if (!is_zero) {
      if (IsNotNegative(value)) return Split(Minus(value, 1), Relation::kNotNegative);
      if (IsNotNegative(Minus(0, value))) return Split(Minus(-1, value), Relation::kNotNegative);
    } else if (AsExtremum(value)) {
      Conditions both =
          And(Split(value, Relation::kNotNegative), Split(Minus(0, value), Relation::kNotNegative));
      const auto is_plain = [](const Condition& part) { return part.alternatives.size() <= 1; };
      if (both.size() <= 1 || (both.size() == 2 && std::ranges::all_of(both, is_plain)))
        return both;
    }
    return std::nullopt;
  }

  const Facts& facts_;
  const FactSet& set_;
  int steps_ = 0;
};

// Removes each alternative that is false, or only true where another is.
void RemoveAlternatives(Condition& condition, const FactSet& set) {
  std::vector<Comparison>& any = condition.alternatives;
  if (any.size() > 2 * kMaxParts) return;
  for (size_t i = any.size(); i-- > 0;) {
    Condition others = condition;
    others.alternatives[i] = !any[i];
    if (set.Proves(others)) any.erase(any.begin() + i);
  }
}

}  // namespace

Conditions Normalize(const Condition& condition, const Facts& facts) {
  Conditions added;
  Facts so_far = facts;
  for (Condition& part : Normalizer(facts).Run(condition)) {
    if (!added.empty()) so_far = FactSet::Extend(facts, added);
    const FactSet& set = FactSet::Of(so_far);
    if (!part.alternatives.empty() && set.Proves(part)) continue;
    RemoveAlternatives(part, set);
    if (part.alternatives.empty()) return Decided(false);
    // A bound that meets another makes an equation.
    if (Comparison& only = part.alternatives[0]; part.alternatives.size() == 1 &&
                                                 only.relation == Relation::kNotNegative &&
                                                 set.Proves({Comparison::AtMost(only.value, 0)})) {
      only.relation = Relation::kZero;
    }
    added.push_back(std::move(part));
  }
  return added;
}

}  // namespace opforge
