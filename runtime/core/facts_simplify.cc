// Facts::Simplify and Facts::Broadcast.

#include <algorithm>
#include <optional>
#include <utility>

#include "opforge/core/floor_division.h"
#include "runtime/core/dim_rules.h"
#include "runtime/core/fact_set.h"
#include "runtime/core/remembered.h"

namespace opforge {
namespace {

using Kind = Atom::Kind;

class Simplifier {
 public:
  explicit Simplifier(const Facts& facts) : facts_(facts), set_(FactSet::Of(facts)) {}

  Dim Run(const Dim& given) const {
    Dim dim = set_.replaced.empty() ? given : OrUnknown(dims::Substitute(given, set_.replaced));
    dim = OrUnknown(ReplaceAtoms(dim, [&](const Atom& atom) { return SimplifyAtom(atom); }));
    while ((NamesOf(dim) & set_.equated_names) != 0) {
      Dim shorter = WithoutExactQuotient(dim);
      if (WeightOf(shorter) >= WeightOf(dim)) shorter = ReducedByEquation(dim);
      if (WeightOf(shorter) >= WeightOf(dim)) break;
      dim = std::move(shorter);
    }
    return dim.is_unknown() ? given : dim;
  }

 private:
  bool Divides(int64_t divisor, const Dim& dim) const {
    return (NamesOf(dim) & set_.equated_names) != 0 &&
           set_.Proves({Comparison::Equal(OrUnknown(dims::Mod(dim, divisor)), 0)});
  }

  absl::StatusOr<Dim> SimplifyAtom(const Atom& atom) const {
    if (atom.kind == Kind::kName || (atom.names & set_.names) == 0) return DimOf(atom);
    Atom::Operands operands;
    for (const Dim& operand : atom.operands) operands.push_back(facts_.Simplify(operand));
    if (atom.is_extreme()) return Extreme(atom.kind, operands, set_.About(atom.names));
    const Dim& top = operands[0];
    const Dim& bottom = operands[1];
    if (top.is_number() && bottom.is_number()) return ApplyOperation(atom.kind, operands);
    if ((atom.names & set_.capped_names) != 0 && facts_.Less(top, bottom) == Truth::kTrue &&
        facts_.Less(top, 0) == Truth::kFalse) {
      return atom.kind == Kind::kMod ? top : 0;
    }
    if (!bottom.is_number()) return DivideBySymbolic(atom.kind, top, bottom);
    const int64_t divisor = bottom.number();
    const int64_t constant = ConstantOf(top);
    if (divisor > 1 && Divides(divisor, Tidy(Minus(top, constant)))) {
      if (atom.kind == Kind::kMod) return Dim(FloorRemainder(constant, divisor));
      return dims::FloorDiv(Tidy(Minus(top, FloorRemainder(constant, divisor))), divisor);
    }
    if (atom.kind == Kind::kMod && constant != 0 && Divides(divisor, top)) return Dim(0);
    return ApplyOperation(atom.kind, operands);
  }

  // Where 4 divides h, h * w // (h // 4) is 4 * w.
  absl::StatusOr<Dim> DivideBySymbolic(Kind kind, const Dim& top, const Dim& bottom) const {
    OPFORGE_ASSIGN_OR_RETURN(Dim plain, ApplyOperation(kind, {{top, bottom}}));
    DimBindings multiples;
    for (const Term& term : VariableTerms(bottom)) {
      for (const Ref<Atom>& factor : term.factors) {
        if (!IsExactQuotient(*factor) || factor->operands[0].name().empty()) continue;
        multiples.emplace(factor->operands[0].name(), Times(factor->divisor(), DimOf(*factor)));
      }
    }
    if (multiples.empty()) return plain;
    const Dim other =
        OrUnknown(ApplyOperation(kind, {{OrUnknown(dims::Substitute(top, multiples)),
                                         OrUnknown(dims::Substitute(bottom, multiples))}}));
    return WeightOf(other) < WeightOf(plain) ? other : plain;
  }

  bool IsExactQuotient(const Atom& atom) const {
    return atom.kind == Kind::kFloorDiv && atom.divisor() != 0 &&
           Divides(atom.divisor(), atom.operands[0]);
  }

  // Where 4 divides h, 8 * (h // 4) is 2 * h.
  Dim WithoutExactQuotient(const Dim& dim) const {
    for (const Term& term : VariableTerms(dim)) {
      for (const Ref<Atom>& factor : term.factors) {
        if (factor->divisor() == 0 || term.coefficient % factor->divisor() != 0 ||
            !IsExactQuotient(*factor)) {
          continue;
        }
        const Dim rest = DimOf(*DivideTerm(term, {factor->divisor(), {factor}}));
        return Tidy(Plus(Minus(dim, DimOf(term)), Times(rest, factor->operands[0])));
      }
    }
    return dim;
  }

  // Takes off a multiple of something that is zero, if that makes the dim shorter.
  Dim ReducedByEquation(const Dim& dim) const {
    for (const Condition& condition : set_.conditions) {
      const Comparison* equation = EquationOf(condition);
      if (equation == nullptr || (NamesOf(equation->value) & NamesOf(dim)) == 0) continue;
      const Dim zero = OrUnknown(dims::Substitute(equation->value, set_.replaced));
      for (const Term& part : VariableTerms(zero)) {
        for (const Term& term : VariableTerms(dim)) {
          const std::optional<Term> multiple = DivideTerm(term, part);
          if (!multiple) continue;
          Dim reduced = Tidy(Minus(dim, Times(DimOf(*multiple), zero)));
          if (dims::HasGeneratedName(reduced) && !dims::HasGeneratedName(dim)) continue;
          if (WeightOf(reduced) < WeightOf(dim)) return reduced;
        }
      }
    }
    return dim;
  }

  const Facts& facts_;
  const FactSet& set_;
};

Condition Broadcasts(const Dim& a, const Dim& b) {
  return {Comparison::Equal(a, b), Comparison::Equal(a, 1), Comparison::Equal(b, 1)};
}

// The greatest of the dims, or 0 if any is 0.
Dim BroadcastOfAll(const Facts& facts, std::vector<Dim> dims) {
  const Dim greatest = OrUnknown(Extreme(Kind::kMax, dims));
  dims.emplace_back(1);
  const Dim none_is_zero = OrUnknown(Extreme(Kind::kMin, dims));
  return OrUnknown(dims::Mul(facts.Simplify(greatest), facts.Simplify(none_is_zero)));
}

// The dims that `dim` is known to be the broadcast of, or else the dim itself.
std::vector<Dim> Sources(const Facts& facts, const Dim& dim) {
  Dim greatest = dim;
  if (dim.is_symbolic()) {
    for (const Ref<Atom>& factor : CommonFactor(TermsOf(dim)).factors) {
      if (factor->kind != Kind::kMin || factor->range.high() != 1) continue;
      greatest = Tidy(DivideTerms(dim, {1, {factor}}));
    }
  }
  const std::optional<Extremum> extremum = AsExtremum(greatest);
  if (!extremum || extremum->kind != Kind::kMax) return {dim};
  const std::vector<Dim>& all = extremum->operands;
  for (size_t i = 0; i < all.size(); ++i) {
    if (facts.Less(all[i], 0) != Truth::kFalse) return {dim};
    for (size_t j = 0; j < i; ++j) {
      if (!FactSet::Of(facts).Proves(Broadcasts(all[i], all[j]))) return {dim};
    }
  }
  return BroadcastOfAll(facts, all) == dim ? all : std::vector<Dim>{dim};
}

// Whether `a` is only 1 where `b` is, so that it is never stretched.
bool Absorbs(const Facts& facts, const Dim& a, const Dim& b) {
  if (b.is_unknown()) return facts.Equal(a, 1) == Truth::kFalse;
  return FactSet::Of(facts).Proves({!Comparison::Equal(a, 1), Comparison::Equal(b, 1)});
}

Facts::Broadcasting BroadcastDims(const Facts& facts, const Dim& a, const Dim& b) {
  if (a == b || b.bits() == 1) return {a};
  if (a.bits() == 1) return {b};
  Facts::Broadcasting result;
  std::vector<Dim> sources = Sources(facts, a);
  const std::vector<Dim> more = Sources(facts, b);
  for (const Dim& x : sources) {
    for (const Dim& y : more) {
      const std::optional<Facts> then = facts.With(Broadcasts(x, y));
      if (!then) return {std::nullopt};
      if (*then != facts) result.conditions.push_back(Broadcasts(x, y));
    }
  }
  const bool a_stays = Absorbs(facts, a, b);
  const bool b_stays = Absorbs(facts, b, a);
  const bool b_is_simpler =
      WeightOf(b) < WeightOf(a) || (dims::HasGeneratedName(a) && !dims::HasGeneratedName(b));
  if (a_stays || b_stays) {
    result.dim = !b_stays || (a_stays && !b_is_simpler) ? a : b;
  } else {
    sources.insert(sources.end(), more.begin(), more.end());
    result.dim = BroadcastOfAll(facts, std::move(sources));
  }
  return result;
}

}  // namespace

Dim Facts::Simplify(const Dim& dim) const {
  if (empty() || (NamesOf(dim) & FactSet::Of(*this).names) == 0) return dim;
  const FactSet& set = FactSet::Of(*this);
  if (Polynomial::Of(dim)->depth == 0 && (NamesOf(dim) & set.capped_names) == 0) return dim;
  if (WeightOf(dim) > kMaxTidiedWeight) return dim;
  return Remembered([&] { return Simplifier(*this).Run(dim); }, *this, dim);
}

Facts::Broadcasting Facts::Broadcast(const Dim& a, const Dim& b) const {
  return Remembered([&] { return BroadcastDims(*this, Simplify(a), Simplify(b)); }, *this, a, b);
}

}  // namespace opforge
