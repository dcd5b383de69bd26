// // and %.
//
// In a division by a number that is left, the divisor is positive, and the dividend has no whole
// multiples of it, no factor in common with it, and a positive first term.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <utility>

#include "opforge/core/dim_math.h"
#include "opforge/core/floor_division.h"
#include "opforge/core/limits.h"
#include "runtime/core/dim_rules.h"
#include "runtime/core/remembered.h"

namespace opforge {
namespace {

using Kind = Atom::Kind;

// Past this divisor, coefficients are kept near zero, or a deep network would overflow them.
constexpr int64_t kLargeDivisor = 1 << 10;
constexpr int64_t kMaxMergedDivisor = 1 << 24;
// More than any sum of sizes whose coefficients add up to at most kLargeDivisor.
constexpr int64_t kBeyondSizes = int64_t{1} << 60;

absl::Status DivisionByZero() { return ValueError("division by zero"); }

absl::StatusOr<Dim> Tidied(absl::StatusOr<Dim> dim) { return dim.ok() ? Tidy(*dim) : dim; }

struct Split {
  Dim quotient;
  Dim remainder;
};

// Writes `dim` as divisor * quotient + remainder, where the remainder's coefficients are smaller
// than the divisor and its constant is not negative. Requires divisor > 0.
absl::StatusOr<Split> SplitMultiples(const Dim& dim, int64_t divisor) {
  absl::InlinedVector<Term, 4> quotient;
  absl::InlinedVector<Term, 4> remainder;
  for (const Term& term : VariableTerms(dim)) {
    int64_t whole = term.coefficient / divisor;
    int64_t part = term.coefficient % divisor;
    if (divisor > kLargeDivisor && std::abs(part) > divisor / 2) {
      whole += part > 0 ? 1 : -1;
      part -= part > 0 ? divisor : -divisor;
    }
    if (whole != 0) quotient.push_back({whole, term.factors});
    if (part != 0) remainder.push_back({part, term.factors});
  }
  const int64_t constant = ConstantOf(dim);
  Split split;
  OPFORGE_ASSIGN_OR_RETURN(split.quotient,
                           Polynomial::OrderedSum(quotient, FloorQuotient(constant, divisor)));
  OPFORGE_ASSIGN_OR_RETURN(split.remainder,
                           Polynomial::OrderedSum(remainder, FloorRemainder(constant, divisor)));
  return split;
}

// dim // divisor without a division, if the dim has so few values that it needs none.
std::optional<Dim> PlainQuotient(const Dim& dim, int64_t divisor) {
  const Interval range = RangeOf(dim);
  if (!range.is_finite()) return std::nullopt;
  const Interval quotient = range.FloorDiv(divisor);
  const auto low = static_cast<int64_t>(quotient.low());
  if (quotient.low() == quotient.high()) return low;
  if (range.high() - range.low() != 1) return std::nullopt;
  return Tidy(Plus(Minus(dim, static_cast<int64_t>(range.low())), low));
}

int64_t CommonDivisor(const Dim& dim, int64_t divisor) {
  return std::gcd(divisor, CommonFactor(VariableTerms(dim)).coefficient);
}

// (x + offset) // divisor for 0 <= offset < divisor, where the divisor is far beyond any size.
absl::StatusOr<Dim> DivideByVast(const Dim& x, __int128_t offset, __int128_t divisor) {
  const bool above = offset > divisor / 2;
  const __int128_t near = above ? offset - divisor : offset;
  if (near >= kBeyondSizes || near <= -kBeyondSizes) return Dim(0);
  OPFORGE_ASSIGN_OR_RETURN(Dim sign, dims::Add(x, static_cast<int64_t>(near)));
  OPFORGE_ASSIGN_OR_RETURN(sign, dims::Min(sign, 0));
  OPFORGE_ASSIGN_OR_RETURN(sign, dims::Max(sign, -1));
  return dims::Add(sign, above ? 1 : 0);
}

// (x // 2 + y) // 3 is (x + 2 * y) // 6, which keeps the sizes of a deep network short. Returns
// unknown if there is nothing to merge.
Dim MergeDivisions(const Dim& rest, int64_t divisor) {
  for (const Term& term : VariableTerms(rest)) {
    const Atom* inner = term.atom();
    if (inner == nullptr || inner->kind != Kind::kFloorDiv || inner->divisor() == 0 ||
        std::abs(term.coefficient) != 1) {
      continue;
    }
    const Dim top =
        term.coefficient > 0 ? inner->operands[0] : Minus(inner->divisor() - 1, inner->operands[0]);
    const Dim others = Minus(rest, DimOf(term));
    const __int128_t both = static_cast<__int128_t>(inner->divisor()) * divisor;
    if (both <= (others.is_number() ? 4 * kBeyondSizes : kMaxMergedDivisor)) {
      const Dim merged = Tidy(OrUnknown(AddMultiple(top, inner->divisor(), others)));
      return OrUnknown(dims::FloorDiv(merged, static_cast<int64_t>(both)));
    }
    __int128_t total = 0;
    for (const Term& part : VariableTerms(top)) total += std::abs(part.coefficient);
    if (others.is_number() && total <= kLargeDivisor) {
      const __int128_t offset =
          static_cast<__int128_t>(others.number()) * inner->divisor() + ConstantOf(top);
      return OrUnknown(DivideByVast(Tidy(Minus(top, ConstantOf(top))), offset, both));
    }
  }
  return Dim::Unknown();
}

// Requires a symbolic `a` and divisor > 1.
absl::StatusOr<Dim> DivideByNumber(const Dim& a, int64_t divisor) {
  if (const std::optional<Dim> plain = PlainQuotient(a, divisor)) return *plain;
  OPFORGE_ASSIGN_OR_RETURN(const Split split, SplitMultiples(a, divisor));
  if (split.remainder.is_number()) return Tidy(split.quotient);
  if (std::optional<Extremum> extremum = AsExtremum(a);
      extremum && WeightOf(a) <= kMaxTidiedWeight) {
    for (Dim& operand : extremum->operands) {
      OPFORGE_ASSIGN_OR_RETURN(operand, dims::FloorDiv(operand, divisor));
    }
    return Extreme(extremum->kind, extremum->operands);
  }
  if (split.quotient.bits() != 0) {
    OPFORGE_ASSIGN_OR_RETURN(const Dim fraction, dims::FloorDiv(Tidy(split.remainder), divisor));
    return dims::Add(split.quotient, fraction);
  }
  // (2 * k + 1) // 4 is k // 2.
  if (const int64_t common = CommonDivisor(a, divisor); common > 1) {
    OPFORGE_ASSIGN_OR_RETURN(const Split reduced, SplitMultiples(a, common));
    return dims::FloorDiv(Tidy(reduced.quotient), divisor / common);
  }
  if (Dim merged = MergeDivisions(a, divisor); !merged.is_unknown()) return merged;
  if (VariableTerms(a)[0].coefficient > 0) return Atom::Apply(Kind::kFloorDiv, {a, divisor});
  OPFORGE_ASSIGN_OR_RETURN(const Dim mirrored, dims::Sub(divisor - 1, a));
  OPFORGE_ASSIGN_OR_RETURN(const Dim quotient, dims::FloorDiv(mirrored, divisor));
  return dims::Sub(0, quotient);
}

// a / b if b divides a as a polynomial. Requires a symbolic b.
std::optional<Dim> ExactQuotient(const Dim& a, const Dim& b) {
  Terms quotient;
  Dim rest = a;
  while (rest.is_symbolic() && quotient.size() < kMaxDimSize) {
    std::optional<Term> step = DivideTerm(VariableTerms(rest)[0], VariableTerms(b)[0]);
    if (!step) return std::nullopt;
    rest = Minus(rest, Times(DimOf(*step), b));
    quotient.push_back(*std::move(step));
  }
  Dim sum = OrUnknown(Polynomial::Sum(std::move(quotient)));
  if (rest.bits() != 0 || sum.is_unknown()) return std::nullopt;
  return Tidy(sum);
}

// A quotient only has a value where its divisor is not zero, so common factors cancel.
absl::StatusOr<Dim> DivideBySymbolic(const Dim& a, const Dim& b) {
  Terms all = TermsOf(b);
  const int64_t content = CommonFactor(all).coefficient;
  std::ranges::move(TermsOf(a), std::back_inserter(all));
  const Term common = CommonFactor(all);
  if (common.coefficient != 1 || !common.factors.empty()) {
    return dims::FloorDiv(Tidy(DivideTerms(a, common)), Tidy(DivideTerms(b, common)));
  }
  // 3 * n * (h + 1) // (2 * (h + 1)) is 3 * n // 2.
  if (const std::optional<Dim> exact = ExactQuotient(a, DivideTerms(b, {content}))) {
    return dims::FloorDiv(*exact, content);
  }
  return Atom::Apply(Kind::kFloorDiv, {a, b});
}

// `a` with each x % e replaced by x, where that changes it by a multiple of `b`.
Dim WithoutInnerRemainders(const Dim& a, const Dim& b) {
  for (const Term& term : VariableTerms(a)) {
    const Atom* inner = term.atom();
    if (inner == nullptr || inner->kind != Kind::kMod) continue;
    const Dim period = Times(term.coefficient, inner->operands[1]);
    const bool is_multiple = period.is_number() && b.is_number() ? period.number() % b.number() == 0
                                                                 : inner->operands[1] == b;
    const Dim bare =
        OrUnknown(AddMultiple(Minus(a, DimOf(term)), term.coefficient, inner->operands[0]));
    if (is_multiple && !bare.is_unknown()) return WithoutInnerRemainders(bare, b);
  }
  return a;
}

// Requires a symbolic `a` and divisor > 1.
absl::StatusOr<Dim> RemainderByNumber(const Dim& a, int64_t divisor) {
  if (const std::optional<Dim> plain = PlainQuotient(a, divisor)) {
    return Tidied(AddMultiple(a, -divisor, *plain));
  }
  OPFORGE_ASSIGN_OR_RETURN(const Split split,
                           SplitMultiples(WithoutInnerRemainders(a, divisor), divisor));
  if (split.remainder != a) {
    const Dim rest = Tidy(split.remainder);
    // Tidying may bring back what was taken off, into a min or max.
    if (WeightOf(rest) < WeightOf(a) || rest == split.remainder) return dims::Mod(rest, divisor);
    return Atom::Apply(Kind::kMod, {a, divisor});
  }
  if (const int64_t common = CommonDivisor(a, divisor); common > 1) {
    OPFORGE_ASSIGN_OR_RETURN(const Split reduced, SplitMultiples(a, common));
    OPFORGE_ASSIGN_OR_RETURN(const Dim part, dims::Mod(Tidy(reduced.quotient), divisor / common));
    return Tidied(AddMultiple(reduced.remainder, common, part));
  }
  const Dim mirrored = Minus(divisor - 1, a);
  if (VariableTerms(a)[0].coefficient > 0 || mirrored.is_unknown() || Tidy(mirrored) != mirrored) {
    return Atom::Apply(Kind::kMod, {a, divisor});
  }
  OPFORGE_ASSIGN_OR_RETURN(const Dim remainder, dims::Mod(mirrored, divisor));
  return dims::Sub(divisor - 1, remainder);
}

absl::StatusOr<Dim> RemainderBySymbolic(const Dim& a, const Dim& b) {
  Terms terms = TermsOf(WithoutInnerRemainders(a, b));
  if (const std::span<const Term> divisor = Polynomial::Of(b)->terms(); divisor.size() == 1) {
    std::erase_if(terms, [&](const Term& term) { return DivideTerm(term, divisor[0]); });
  }
  OPFORGE_ASSIGN_OR_RETURN(const Dim rest, Tidied(Polynomial::Sum(std::move(terms))));
  if (WeightOf(rest) < WeightOf(a)) return dims::Mod(rest, b);
  if (ExactQuotient(a, b).has_value()) return Dim(0);
  return Atom::Apply(Kind::kMod, {a, b});
}

// Hermite's identity: the quotients of x, x + d / m, x + 2 * d / m... by d add up to x // (d / m).
// Returns `quotient` as that sum less the others.
Dim ByItsSiblings(const Atom& quotient, int64_t count) {
  const int64_t step = quotient.divisor() / count;
  const int64_t own = ConstantOf(quotient.operands[0]);
  const Dim first = Minus(quotient.operands[0], own - own % step);
  Dim result = OrUnknown(dims::FloorDiv(Tidy(first), step));
  for (int64_t i = 0; i < count; ++i) {
    if (i == own / step) continue;
    const Dim sibling = Tidy(Plus(first, i * step));
    result = Minus(result, OrUnknown(dims::FloorDiv(sibling, quotient.divisor())));
  }
  return result;
}

}  // namespace

Dim TidyDivisions(const Dim& dim) {
  const std::span<const Term> terms = VariableTerms(dim);
  for (const Term& term : terms) {
    const Atom* atom = term.atom();
    const auto is_related = [&](const Term& other) {
      return &other != &term && other.atom() != nullptr && (other.atom()->names & atom->names) != 0;
    };
    if (atom == nullptr || !atom->is_division() || std::ranges::none_of(terms, is_related))
      continue;
    Dim best = dim;
    const auto consider = [&](int64_t scale, const Dim& replacement) {
      Dim other = OrUnknown(AddMultiple(Minus(dim, DimOf(term)), scale, replacement));
      if (WeightOf(other) < WeightOf(best)) best = std::move(other);
    };
    const Dim& top = atom->operands[0];
    const Dim& bottom = atom->operands[1];
    if (atom->kind == Kind::kMod) {
      consider(term.coefficient, Minus(top, Times(bottom, OrUnknown(dims::FloorDiv(top, bottom)))));
    } else if (const int64_t divisor = atom->divisor(); divisor != 0) {
      if (term.coefficient % divisor == 0) {
        consider(term.coefficient / divisor, Minus(top, OrUnknown(dims::Mod(top, bottom))));
      }
      for (int64_t count = 2; count <= std::ssize(terms); ++count) {
        if (divisor % count == 0) consider(term.coefficient, ByItsSiblings(*atom, count));
      }
    }
    if (best != dim) return best;
  }
  return dim;
}

namespace dims {

absl::StatusOr<Dim> FloorDiv(const Dim& a, const Dim& b) {
  if (b.bits() == 0) return DivisionByZero();
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (b.bits() == 1 || b.bits() == -1 || a.bits() == 0) return Mul(a, b);
  if (a.is_number() && b.is_number()) return Dim(FloorQuotient(a.number(), b.number()));
  const auto divide = [&]() -> absl::StatusOr<Dim> {
    if (!b.is_number()) return DivideBySymbolic(a, b);
    if (b.number() > 0) return DivideByNumber(a, b.number());
    OPFORGE_ASSIGN_OR_RETURN(const Dim top, Sub(0, a));
    OPFORGE_ASSIGN_OR_RETURN(const Dim bottom, Sub(0, b));
    return FloorDiv(top, bottom);
  };
  return Remembered(divide, a, b);
}

absl::StatusOr<Dim> Mod(const Dim& a, const Dim& b) {
  if (b.bits() == 0) return DivisionByZero();
  if (b.bits() == 1 || b.bits() == -1) return Dim(0);
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (a.is_number() && b.is_number()) return Dim(FloorRemainder(a.number(), b.number()));
  const auto divide = [&]() -> absl::StatusOr<Dim> {
    if (!b.is_number()) return RemainderBySymbolic(a, b);
    if (b.number() > 0) return RemainderByNumber(a, b.number());
    OPFORGE_ASSIGN_OR_RETURN(const Dim quotient, FloorDiv(a, b));
    OPFORGE_ASSIGN_OR_RETURN(const Dim multiple, Mul(quotient, b));
    return Sub(a, multiple);
  };
  return Remembered(divide, a, b);
}

}  // namespace dims
}  // namespace opforge
