// min and max.
//
// A dim with one min or max among its terms is written in one way only: the other terms are moved
// into its operands, and then all that the operands share is moved out again. Nested ones, and sums
// of them, are spread into a max of mins, from which the prover removes what never decides the
// value. That form is kept unless it is longer.

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/core/dim_rules.h"
#include "runtime/core/prover.h"
#include "runtime/core/remembered.h"

namespace opforge {
namespace {

using Kind = Atom::Kind;
using Known = std::span<const Condition* const>;

// A lattice is the max of its meets, and a meet is the min of its leaves.
using Meet = std::vector<Dim>;
using Lattice = std::vector<Meet>;

constexpr size_t kMaxLeaves = 24;
constexpr size_t kMaxPairedTerms = 8;
// Programs write numbers this large to mean "no bound".
constexpr int64_t kBoundless = int64_t{1} << 62;

Kind Opposite(Kind kind) { return kind == Kind::kMin ? Kind::kMax : Kind::kMin; }

bool IsExtreme(const Term& term) { return term.atom() != nullptr && term.atom()->is_extreme(); }

bool HasExtreme(const Dim& dim) { return std::ranges::any_of(VariableTerms(dim), IsExtreme); }

// What the term is of its scaled operands.
Kind KindOf(const Term& term) {
  return term.coefficient > 0 ? term.atom()->kind : Opposite(term.atom()->kind);
}

size_t CountLeaves(const Lattice& lattice) {
  size_t count = 0;
  for (const Meet& meet : lattice) count += meet.size();
  return count;
}

size_t CountLeaves(const Dim& dim) {
  size_t count = 1;
  for (const Term& term : VariableTerms(dim)) {
    if (!IsExtreme(term)) continue;
    for (const Dim& operand : term.atom()->operands) count += CountLeaves(operand);
    --count;
  }
  return count;
}

// Whether a <= b shows without the prover.
bool IsPlainlyAtMost(const Dim& a, const Dim& b) {
  if (SameVariableTerms(a, b)) return ConstantOf(a) <= ConstantOf(b);
  const bool a_below = ConstantOf(a) <= -kBoundless && ConstantOf(b) > -kBoundless / 2;
  const bool b_above = ConstantOf(b) >= kBoundless && ConstantOf(a) < kBoundless / 2;
  if (a_below || b_above) return true;
  if ((NamesOf(a) & NamesOf(b)) != 0) return RangeOf(Minus(b, a)).low() >= 0;
  return RangeOf(a).high() <= RangeOf(b).low();
}

// Removes each item that `is_needless` beside the others, trying the last first.
template <typename T, typename Test>
bool RemoveNeedless(std::vector<T>& items, Test is_needless) {
  const size_t before = items.size();
  for (size_t i = items.size(); i-- > 0 && items.size() > 1;) {
    std::vector<T> others = items;
    others.erase(others.begin() + i);
    if (is_needless(items[i], others)) items = std::move(others);
  }
  return items.size() != before;
}

void RemovePlainlyNeedless(Kind kind, std::vector<Dim>& operands) {
  std::vector<Dim> kept;
  for (Dim& operand : operands) {
    const auto beats = [kind](const Dim& a, const Dim& b) {
      return kind == Kind::kMin ? IsPlainlyAtMost(a, b) : IsPlainlyAtMost(b, a);
    };
    if (std::ranges::any_of(kept, [&](const Dim& other) { return beats(other, operand); }))
      continue;
    std::erase_if(kept, [&](const Dim& other) { return beats(operand, other); });
    kept.push_back(std::move(operand));
  }
  std::ranges::sort(kept, [](const Dim& a, const Dim& b) {
    return WeightOf(a) != WeightOf(b) ? WeightOf(a) < WeightOf(b) : CompareDims(a, b) < 0;
  });
  operands = std::move(kept);
}

// Whether the min of `meet` is never above the value of `lattice`.
bool NeverExceeds(const Meet& meet, const Lattice& lattice, Known known) {
  // Stands for the min, in the prover alone.
  thread_local const Dim free = Atom::Name("<min>", Interval::Everything());
  const Dim& least = meet.size() == 1 ? meet[0] : free;
  std::vector<Condition> supposed;
  for (const Dim& leaf : meet) supposed.push_back({Comparison::AtMost(least, leaf)});
  for (const Meet& other : lattice) {
    Condition& below = supposed.emplace_back();
    for (const Dim& leaf : other) {
      if (std::ranges::find(meet, leaf) != meet.end()) continue;
      below.alternatives.push_back(Comparison::Less(leaf, least));
    }
  }
  return Refutes(supposed, known);
}

void Prune(Lattice& lattice, Known known) {
  const auto remove_meets = [&] {
    RemoveNeedless(lattice, [&](const Meet& meet, const Lattice& others) {
      return NeverExceeds(meet, others, known);
    });
  };
  remove_meets();
  bool changed = false;
  for (Meet& meet : lattice) {
    changed |= RemoveNeedless(
        meet, [&](const Dim&, const Meet& others) { return NeverExceeds(others, lattice, known); });
  }
  if (changed) remove_meets();
}

// Each meet of `a` combined with each of `b`, or nothing if that is too long.
template <typename Combine>
std::optional<Lattice> Cross(const Lattice& a, const Lattice& b, Combine combine) {
  Lattice result;
  for (const Meet& x : a) {
    for (const Meet& y : b) {
      Meet& meet = result.emplace_back(combine(x, y));
      if (std::ranges::any_of(meet, &Dim::is_unknown)) return std::nullopt;
      RemovePlainlyNeedless(Kind::kMin, meet);
      if (CountLeaves(result) > kMaxLeaves) return std::nullopt;
    }
  }
  return result;
}

Meet Join(Meet a, const Meet& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Meet AddEach(const Meet& a, const Meet& b) {
  Meet sums;
  for (const Dim& x : a) {
    for (const Dim& y : b) sums.push_back(Tidy(Plus(x, y)));
  }
  return sums;
}

std::optional<Lattice> Spread(const Dim& dim) {
  if (dim.is_unknown()) return std::nullopt;
  if (!HasExtreme(dim)) return Lattice{{dim}};
  Terms plain = TermsOf(dim);
  std::erase_if(plain, IsExtreme);
  std::optional<Lattice> sum = Lattice{{OrUnknown(Polynomial::Sum(std::move(plain)))}};
  for (const Term& term : VariableTerms(dim)) {
    if (!IsExtreme(term)) continue;
    std::optional<Lattice> part = Lattice();
    for (const Dim& operand : term.atom()->operands) {
      const std::optional<Lattice> next = Spread(Times(term.coefficient, operand));
      if (!next) return std::nullopt;
      if (KindOf(term) == Kind::kMax || part->empty()) {
        part->insert(part->end(), next->begin(), next->end());
      } else if (part = Cross(*part, *next, Join); !part) {
        return std::nullopt;
      }
    }
    sum = Cross(*sum, *part, AddEach);
    if (!sum) return std::nullopt;
  }
  return sum;
}

// For each product, the coefficient nearest to zero, if all the operands have it with one sign.
Dim SharedPart(std::span<const Dim> operands) {
  Terms shared = TermsOf(operands[0]);
  for (const Dim& operand : operands.subspan(1)) {
    const Terms terms = TermsOf(operand);
    for (Term& term : shared) {
      const auto same = std::ranges::find_if(terms, [&](const Term& other) {
        return CompareFactors(other.factors, term.factors) == 0;
      });
      const int64_t other = same != terms.end() ? same->coefficient : 0;
      term.coefficient =
          std::clamp(term.coefficient, std::min<int64_t>(other, 0), std::max<int64_t>(other, 0));
    }
  }
  return OrUnknown(Polynomial::Sum(std::move(shared)));
}

// Writes the min or max as shared + scale * atom, so that its operands have nothing in common.
absl::StatusOr<Dim> Assemble(Kind kind, std::span<const Dim> given) {
  if (given.size() == 1) return given[0];
  Dim shared = SharedPart(given);
  Atom::Operands operands;
  Terms all;
  for (const Dim& operand : given) {
    OPFORGE_ASSIGN_OR_RETURN(operands.emplace_back(), AddMultiple(operand, -1, shared));
    std::ranges::move(TermsOf(operands.back()), std::back_inserter(all));
  }
  if (all.empty()) return shared;
  int64_t scale = CommonFactor(all).coefficient;
  const auto is_negative = [](const Term& term) {
    return term.coefficient < 0 && term.coefficient != INT64_MIN && !IsExtreme(term);
  };
  if (std::ranges::all_of(all, is_negative)) scale = -scale;
  for (Dim& operand : operands) operand = Tidy(DivideTerms(operand, {scale}));
  std::ranges::sort(operands, [](const Dim& a, const Dim& b) { return CompareDims(a, b) < 0; });
  OPFORGE_ASSIGN_OR_RETURN(const Dim atom,
                           Atom::Apply(scale > 0 ? kind : Opposite(kind), std::move(operands)));
  return AddMultiple(shared, scale, atom);
}

// The dim as a max of mins, or unknown if that has more leaves.
Dim Flatten(const Dim& dim, bool prune) {
  std::optional<Lattice> lattice = Spread(dim);
  if (!lattice) return Dim::Unknown();
  if (prune) Prune(*lattice, {});
  if (CountLeaves(*lattice) > CountLeaves(dim)) return Dim::Unknown();
  std::vector<Dim> meets;
  for (const Meet& meet : *lattice) {
    if (meets.emplace_back(OrUnknown(Assemble(Kind::kMin, meet))).is_unknown()) return meets.back();
  }
  return OrUnknown(Assemble(Kind::kMax, meets));
}

}  // namespace

std::optional<Extremum> AsExtremum(const Dim& dim) {
  const std::span<const Term> terms = VariableTerms(dim);
  if (std::ranges::count_if(terms, IsExtreme) != 1) return std::nullopt;
  const Term& term = *std::ranges::find_if(terms, IsExtreme);
  const Dim rest = Minus(dim, DimOf(term));
  Extremum extremum{KindOf(term), {}};
  for (const Dim& operand : term.atom()->operands) {
    extremum.operands.push_back(Tidy(OrUnknown(AddMultiple(rest, term.coefficient, operand))));
    if (extremum.operands.back().is_unknown()) return std::nullopt;
  }
  return extremum;
}

Dim TidyExtremes(const Dim& dim) {
  std::vector<const Term*> extremes;
  for (const Term& term : VariableTerms(dim)) {
    if (IsExtreme(term)) extremes.push_back(&term);
  }
  if (extremes.size() == 1 && AtomOf(dim) == nullptr) {
    // Its operands were pruned when it was made. Negating nested ones makes more leaves.
    const Dim flat =
        Flatten(dim, extremes[0]->coefficient < 0 &&
                         std::ranges::any_of(extremes[0]->atom()->operands, HasExtreme));
    return flat.is_unknown() ? dim : flat;
  }
  if (extremes.size() > kMaxPairedTerms) return dim;
  for (size_t i = 0; i < extremes.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if ((extremes[i]->atom()->names & extremes[j]->atom()->names) == 0) continue;
      const Dim pair = OrUnknown(Polynomial::Sum({*extremes[i], *extremes[j]}));
      const Dim one = Remembered([&] { return Flatten(pair, true); }, pair);
      const Dim sum = Plus(Minus(dim, pair), one);
      if (!sum.is_unknown() && sum != dim) return sum;
    }
  }
  return dim;
}

absl::StatusOr<Dim> Extreme(Kind kind, std::span<const Dim> given, Known known) {
  std::vector<Dim> operands;
  for (const Dim& operand : given) {
    if (operand.is_unknown()) return operand;
    const std::optional<Extremum> inner = AsExtremum(operand);
    if (inner && inner->kind == kind) {
      operands.insert(operands.end(), inner->operands.begin(), inner->operands.end());
    } else {
      operands.push_back(operand);
    }
  }
  RemovePlainlyNeedless(kind, operands);
  if (operands.size() <= kMaxLeaves && WeightOf(operands.back()) <= kMaxTidiedWeight) {
    RemoveNeedless(operands, [&](const Dim& operand, const std::vector<Dim>& others) {
      std::vector<Condition> wins;
      wins.reserve(others.size());
      for (const Dim& other : others) {
        wins.push_back({kind == Kind::kMin ? Comparison::Less(operand, other)
                                           : Comparison::Less(other, operand)});
      }
      return wins.size() == 1 ? Proves(!wins[0].alternatives[0], known) : Refutes(wins, known);
    });
  }
  if (operands.size() == 1) return operands[0];
  OPFORGE_ASSIGN_OR_RETURN(Dim whole, Assemble(kind, operands));
  if (WeightOf(whole) > kMaxTidiedWeight) return whole;
  const bool nested = std::ranges::any_of(operands, HasExtreme);
  const Dim flat = nested ? Flatten(whole, true) : whole;
  return Tidy(flat.is_unknown() ? whole : flat);
}

}  // namespace opforge
