// Everything in dim_math.h but division, which is in dim_division.cc.

#include "opforge/core/dim_math.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "opforge/core/limits.h"
#include "runtime/core/polynomial.h"

namespace opforge {
namespace {

// Bounds on a - b.
Interval RangeOfDifference(const Dim& a, const Dim& b) {
  const absl::StatusOr<Dim> difference = dims::Sub(a, b);
  return difference.ok() ? RangeOf(*difference) : RangeOf(a) + RangeOf(b) * Interval::Point(-1);
}

// Whether `outer` is a min or a max, as `kind` says, with `inner` as an operand.
bool HasOperand(const Dim& outer, Atom::Kind kind, const Dim& inner) {
  const Atom* atom = AtomOf(outer);
  return atom != nullptr && atom->kind == kind && (atom->lhs == inner || atom->rhs == inner);
}

bool IsAtMost(const Dim& a, const Dim& b) {
  return b.bits() == INT64_MAX || (a.is_number() && a.number() == INT64_MIN) ||
         HasOperand(a, Atom::Kind::kMin, b) || HasOperand(b, Atom::Kind::kMax, a) ||
         RangeOfDifference(a, b).high() <= 0;
}

absl::StatusOr<Dim> Extreme(Atom::Kind kind, const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  const bool least = kind == Atom::Kind::kMin;
  if (a.is_number() && b.is_number()) return (a.number() < b.number()) == least ? a : b;
  if (IsAtMost(a, b)) return least ? a : b;
  if (IsAtMost(b, a)) return least ? b : a;
  return CompareDims(a, b) < 0 ? Atom::Apply(kind, a, b) : Atom::Apply(kind, b, a);
}

absl::StatusOr<Dim> ReplaceInAtom(
    const Ref<Atom>& atom, absl::FunctionRef<std::optional<Dim>(const std::string&)> lookup) {
  if (atom->kind == Atom::Kind::kName) {
    if (std::optional<Dim> found = lookup(atom->name)) return *std::move(found);
    return Polynomial::Sum({Term{1, {atom}}});
  }
  OPFORGE_ASSIGN_OR_RETURN(const Dim lhs, ReplaceNames(atom->lhs, lookup));
  OPFORGE_ASSIGN_OR_RETURN(const Dim rhs, ReplaceNames(atom->rhs, lookup));
  if (atom->kind == Atom::Kind::kFloorDiv) return dims::FloorDiv(lhs, rhs);
  if (atom->kind == Atom::Kind::kMod) return dims::Mod(lhs, rhs);
  return Extreme(atom->kind, lhs, rhs);
}

}  // namespace

absl::StatusOr<Dim> ReplaceNames(const Dim& dim,
                                 absl::FunctionRef<std::optional<Dim>(const std::string&)> lookup) {
  if (!dim.is_symbolic()) return dim;
  Dim sum = 0;
  for (const Term& term : Polynomial::Of(dim)->terms()) {
    Dim product = term.coefficient;
    for (const Ref<Atom>& atom : term.factors) {
      OPFORGE_ASSIGN_OR_RETURN(const Dim factor, ReplaceInAtom(atom, lookup));
      OPFORGE_ASSIGN_OR_RETURN(product, dims::Mul(product, factor));
    }
    OPFORGE_ASSIGN_OR_RETURN(sum, dims::Add(sum, product));
  }
  return sum;
}

namespace dims {

absl::StatusOr<Dim> Add(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) {
    int64_t sum = 0;
    if (__builtin_add_overflow(a.number(), b.number(), &sum)) return DimOverflowError();
    return Dim(sum);
  }
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (a.bits() == 0 || b.bits() == 0) return a.bits() == 0 ? b : a;
  Terms terms = TermsOf(a);
  std::ranges::move(TermsOf(b), std::back_inserter(terms));
  return Polynomial::Sum(std::move(terms));
}

absl::StatusOr<Dim> Sub(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) {
    int64_t difference = 0;
    if (__builtin_sub_overflow(a.number(), b.number(), &difference)) return DimOverflowError();
    return Dim(difference);
  }
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (a == b) return Dim(0);
  OPFORGE_ASSIGN_OR_RETURN(const Dim negated, Mul(b, -1));
  return Add(a, negated);
}

absl::StatusOr<Dim> Mul(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) {
    int64_t product = 0;
    if (__builtin_mul_overflow(a.number(), b.number(), &product)) return DimOverflowError();
    return Dim(product);
  }
  if (a.bits() == 0 || b.bits() == 0) return Dim(0);
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (a.bits() == 1 || b.bits() == 1) return a.bits() == 1 ? b : a;
  const Terms left = TermsOf(a);
  const Terms right = TermsOf(b);
  if (left.size() * right.size() > size_t{kMaxDimSize} * 4) return DimTooLargeError();
  Terms terms;
  for (const Term& s : left) {
    for (const Term& t : right) {
      Term& product = terms.emplace_back();
      if (__builtin_mul_overflow(s.coefficient, t.coefficient, &product.coefficient)) {
        return DimOverflowError();
      }
      std::ranges::merge(s.factors, t.factors, std::back_inserter(product.factors), AtomLess);
    }
  }
  return Polynomial::Sum(std::move(terms));
}

absl::StatusOr<Dim> Min(const Dim& a, const Dim& b) { return Extreme(Atom::Kind::kMin, a, b); }

absl::StatusOr<Dim> Max(const Dim& a, const Dim& b) { return Extreme(Atom::Kind::kMax, a, b); }

Truth Equal(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return Truth::kUndecided;
  if (a == b) return Truth::kTrue;
  if (a.is_number() && b.is_number()) return Truth::kFalse;
  const absl::StatusOr<Dim> difference = Sub(a, b);
  if (!difference.ok()) return Truth::kUndecided;
  const Interval range = RangeOf(*difference);
  if (range.low() > 0 || range.high() < 0) return Truth::kFalse;
  // 2 * k + 1 is never 0: the constant is no multiple of what divides the other terms.
  int64_t divisor = 0;
  for (const Term& term : TermsOf(*difference)) {
    if (!term.factors.empty()) {
      divisor = std::gcd(divisor, term.coefficient);
    } else if (divisor != 0 && term.coefficient % divisor != 0) {
      return Truth::kFalse;
    }
  }
  return Truth::kUndecided;
}

Truth Less(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return Truth::kUndecided;
  if (a.is_number() && b.is_number()) return a.number() < b.number() ? Truth::kTrue : Truth::kFalse;
  if (RangeOfDifference(a, b).high() < 0) return Truth::kTrue;
  return IsAtMost(b, a) ? Truth::kFalse : Truth::kUndecided;
}

std::optional<Dim> Unify(const Dim& a, const Dim& b) {
  if (Equal(a, b) == Truth::kFalse) return std::nullopt;
  return a.is_unknown() || b.is_number() ? b : a;
}

absl::StatusOr<Dim> Substitute(const Dim& dim, const DimBindings& bindings) {
  return ReplaceNames(dim, [&](const std::string& name) -> std::optional<Dim> {
    const auto found = bindings.find(name);
    if (found == bindings.end()) return std::nullopt;
    return found->second;
  });
}

void CollectNames(const Dim& dim, DimNames& names) {
  if (!dim.is_symbolic()) return;
  for (const Term& term : Polynomial::Of(dim)->terms()) {
    for (const Ref<Atom>& atom : term.factors) {
      if (atom->kind == Atom::Kind::kName) names.insert(atom->name);
      CollectNames(atom->lhs, names);
      CollectNames(atom->rhs, names);
    }
  }
}

}  // namespace dims
}  // namespace opforge
