// dims::FloorDiv and dims::Mod. The operands of an atom that they make simplify no further, so a
// printed dim parses back to the same normal form.

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "opforge/core/dim_math.h"
#include "opforge/core/floor_division.h"
#include "opforge/core/limits.h"
#include "runtime/core/polynomial.h"

namespace opforge::dims {
namespace {

absl::Status DivisionByZero() { return ValueError("division by zero"); }

struct Split {
  Dim quotient;
  Dim remainder;
};

// Writes `dim` as divisor * quotient + remainder, where the remainder's coefficients are smaller
// than the divisor and its constant is not negative. Requires divisor > 0.
absl::StatusOr<Split> SplitMultiples(const Dim& dim, int64_t divisor) {
  Terms quotient = TermsOf(dim);
  Terms remainder = quotient;
  for (size_t i = 0; i < quotient.size(); ++i) {
    const int64_t whole = quotient[i].coefficient;
    const bool constant = quotient[i].factors.empty();
    quotient[i].coefficient = constant ? FloorQuotient(whole, divisor) : whole / divisor;
    remainder[i].coefficient = constant ? FloorRemainder(whole, divisor) : whole % divisor;
  }
  Split split;
  OPFORGE_ASSIGN_OR_RETURN(split.quotient, Polynomial::Sum(std::move(quotient)));
  OPFORGE_ASSIGN_OR_RETURN(split.remainder, Polynomial::Sum(std::move(remainder)));
  return split;
}

// The value of dim // divisor if it is the same for every value of the names.
std::optional<int64_t> FixedQuotient(const Dim& dim, int64_t divisor) {
  const Interval range = RangeOf(dim).FloorDiv(divisor);
  if (range.low() != range.high()) return std::nullopt;
  return static_cast<int64_t>(range.low());
}

// rest // divisor, for a remainder from SplitMultiples.
absl::StatusOr<Dim> DivideRemainder(const Dim& rest, int64_t divisor) {
  if (rest.is_number()) return Dim(0);
  if (const std::optional<int64_t> fixed = FixedQuotient(rest, divisor)) return Dim(*fixed);

  // (2 * k + 1) // 4 is k // 2.
  const Terms& terms = Polynomial::Of(rest)->terms();
  const int64_t constant = terms.back().factors.empty() ? terms.back().coefficient : 0;
  int64_t common = divisor;
  for (const Term& term : terms) {
    if (!term.factors.empty()) common = std::gcd(common, term.coefficient);
  }
  if (common > 1) {
    OPFORGE_ASSIGN_OR_RETURN(const Split reduced, SplitMultiples(rest, common));
    return FloorDiv(reduced.quotient, divisor / common);
  }

  // (x // 2 + 1) // 3 is (x + 2) // 6, which keeps the sizes of a deep network short.
  OPFORGE_ASSIGN_OR_RETURN(const Dim variable, Sub(rest, constant));
  const Atom* inner = AtomOf(variable);
  int64_t both = 0;
  if (inner != nullptr && inner->kind == Atom::Kind::kFloorDiv && inner->rhs.is_number() &&
      !__builtin_mul_overflow(inner->rhs.number(), divisor, &both)) {
    OPFORGE_ASSIGN_OR_RETURN(const Dim numerator, Add(inner->lhs, constant * inner->rhs.number()));
    return FloorDiv(numerator, both);
  }
  return Atom::Apply(Atom::Kind::kFloorDiv, rest, divisor);
}

// a / b if b divides a as a polynomial. Requires a symbolic b.
std::optional<Dim> ExactQuotient(const Dim& a, const Dim& b) {
  const Term& lead = Polynomial::Of(b)->terms()[0];
  Terms quotient;
  absl::StatusOr<Dim> rest = a;
  while (rest.ok() && rest->is_symbolic() && quotient.size() < kMaxDimSize) {
    const Term& top = Polynomial::Of(*rest)->terms()[0];
    if (top.coefficient % lead.coefficient != 0 ||
        !std::ranges::includes(top.factors, lead.factors, AtomLess)) {
      return std::nullopt;
    }
    Term& step = quotient.emplace_back(Term{top.coefficient / lead.coefficient});
    std::ranges::set_difference(top.factors, lead.factors, std::back_inserter(step.factors),
                                AtomLess);
    absl::StatusOr<Dim> part = Polynomial::Sum({step});
    if (part.ok()) part = Mul(*part, b);
    rest = part.ok() ? Sub(*rest, *part) : part;
  }
  if (!rest.ok() || rest->bits() != 0) return std::nullopt;
  absl::StatusOr<Dim> sum = Polynomial::Sum(std::move(quotient));
  return sum.ok() ? std::optional(*std::move(sum)) : std::nullopt;
}

// The largest term that divides every term of both. Requires that `b` has terms.
Term CommonFactor(const Terms& a, const Terms& b) {
  Term common{b[0].coefficient, b[0].factors};
  for (const Terms* terms : {&a, &b}) {
    for (const Term& term : *terms) {
      common.coefficient = std::gcd(common.coefficient, term.coefficient % common.coefficient);
      Term::Factors shared;
      std::ranges::set_intersection(common.factors, term.factors, std::back_inserter(shared),
                                    AtomLess);
      common.factors = std::move(shared);
    }
  }
  return common;
}

absl::StatusOr<Dim> Cancel(Terms terms, const Term& common) {
  for (Term& term : terms) {
    Term::Factors left;
    std::ranges::set_difference(term.factors, common.factors, std::back_inserter(left), AtomLess);
    term = {term.coefficient / common.coefficient, std::move(left)};
  }
  return Polynomial::Sum(std::move(terms));
}

absl::StatusOr<Dim> DivideBySymbolic(const Dim& a, const Dim& b) {
  const Terms divisor = TermsOf(b);
  const Term common = CommonFactor(TermsOf(a), divisor);
  if (a.bits() != 0 && (common.coefficient != 1 || !common.factors.empty())) {
    OPFORGE_ASSIGN_OR_RETURN(const Dim top, Cancel(TermsOf(a), common));
    OPFORGE_ASSIGN_OR_RETURN(const Dim bottom, Cancel(divisor, common));
    return FloorDiv(top, bottom);
  }
  // 3 * n * (h + 1) // (2 * (h + 1)) is 3 * n // 2.
  const int64_t content = CommonFactor({}, divisor).coefficient;
  OPFORGE_ASSIGN_OR_RETURN(const Dim primitive, Cancel(divisor, Term{content}));
  if (const std::optional<Dim> exact = ExactQuotient(a, primitive)) {
    return FloorDiv(*exact, content);
  }
  return Atom::Apply(Atom::Kind::kFloorDiv, a, b);
}

}  // namespace

absl::StatusOr<Dim> FloorDiv(const Dim& a, const Dim& b) {
  if (b.bits() == 0) return DivisionByZero();
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (!b.is_number()) return DivideBySymbolic(a, b);
  const int64_t divisor = b.number();
  if (divisor == 1 || divisor == -1) return Mul(a, b);
  if (a.is_number()) return Dim(FloorQuotient(a.number(), divisor));
  if (divisor < 0) {
    OPFORGE_ASSIGN_OR_RETURN(const Dim top, Sub(0, a));
    OPFORGE_ASSIGN_OR_RETURN(const Dim bottom, Sub(0, b));
    return FloorDiv(top, bottom);
  }
  OPFORGE_ASSIGN_OR_RETURN(const Split split, SplitMultiples(a, divisor));
  OPFORGE_ASSIGN_OR_RETURN(const Dim fraction, DivideRemainder(split.remainder, divisor));
  return Add(split.quotient, fraction);
}

absl::StatusOr<Dim> Mod(const Dim& a, const Dim& b) {
  if (b.bits() == 0) return DivisionByZero();
  if (b.bits() == 1) return Dim(0);
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (!b.is_number()) {
    if (ExactQuotient(a, b).has_value()) return Dim(0);
    return Atom::Apply(Atom::Kind::kMod, a, b);
  }
  const int64_t divisor = b.number();
  if (a.is_number()) return Dim(FloorRemainder(a.number(), divisor));
  if (divisor < 0) {
    OPFORGE_ASSIGN_OR_RETURN(const Dim quotient, FloorDiv(a, b));
    OPFORGE_ASSIGN_OR_RETURN(const Dim multiple, Mul(quotient, b));
    return Sub(a, multiple);
  }
  OPFORGE_ASSIGN_OR_RETURN(const Split split, SplitMultiples(a, divisor));
  if (split.remainder.is_number() || FixedQuotient(split.remainder, divisor) == 0) {
    return split.remainder;
  }
  return Atom::Apply(Atom::Kind::kMod, split.remainder, b);
}

}  // namespace opforge::dims
