#include "opforge/core/condition.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "opforge/core/hash.h"
#include "runtime/core/dim_rules.h"
#include "runtime/core/polynomial.h"

namespace opforge {

Comparison Comparison::Equal(const Dim& a, const Dim& b) { return {Minus(a, b), Relation::kZero}; }

Comparison Comparison::AtMost(const Dim& a, const Dim& b) {
  return {Minus(b, a), Relation::kNotNegative};
}

Comparison Comparison::Less(const Dim& a, const Dim& b) { return !AtMost(b, a); }

Comparison Comparison::operator!() const {
  if (relation == Relation::kNotNegative) return AtMost(value, -1);
  return {value, relation == Relation::kZero ? Relation::kNotZero : Relation::kZero};
}

Comparison::Sides Comparison::ToSides() const {
  Terms positive;
  std::ranges::copy_if(VariableTerms(value), std::back_inserter(positive),
                       [](const Term& term) { return term.coefficient > 0; });
  const bool ordered = relation == Relation::kNotNegative;
  const std::string_view equality = relation == Relation::kZero ? "==" : "!=";
  const int64_t constant = ConstantOf(value);
  if (positive.empty()) return {Tidy(Minus(constant, value)), ordered ? "<=" : equality, constant};
  Dim left = OrUnknown(Polynomial::Sum(positive));
  Dim right = Minus(left, value);
  if (right.is_symbolic() && ordered && constant == -1) {
    return {Tidy(left), ">", Tidy(Minus(right, 1))};
  }
  if (right.is_symbolic() && constant > 0) {
    left = Plus(left, constant);
    right = Plus(right, constant);
  }
  return {Tidy(left), ordered ? ">=" : equality, Tidy(right)};
}

uint64_t Comparison::Hash() const { return HashMix(value.Hash(), static_cast<uint64_t>(relation)); }

Condition Condition::Describing(std::string text, const Dim& dim) {
  return {Comparison::Equal(Atom::Name(std::move(text)), dim)};
}

std::string Condition::ToString() const {
  if (alternatives.empty()) return "False";
  return absl::StrJoin(alternatives, " or ", [](std::string* text, const Comparison& comparison) {
    const Comparison::Sides sides = comparison.ToSides();
    absl::StrAppend(text, sides.left, " ", sides.op, " ", sides.right);
  });
}

uint64_t Condition::Hash() const {
  uint64_t hash = 0;
  for (const Comparison& comparison : alternatives) hash = HashMix(hash, comparison.Hash());
  return hash;
}

}  // namespace opforge
