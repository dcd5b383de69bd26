// Sums, products and substitution. Division and min and max have files of their own.

#include "opforge/core/dim_math.h"

#include <algorithm>
#include <utility>

#include "opforge/core/facts.h"
#include "runtime/core/dim_rules.h"
#include "runtime/core/prover.h"
#include "runtime/core/remembered.h"

namespace opforge {
namespace {

// Each step shortens the dim or puts it in its one form, so a few are enough.
constexpr int kMaxTidySteps = 16;

// Nearly all work on dims is on numbers, which is not worth remembering.
template <typename Compute>
absl::StatusOr<Dim> Computed(const Dim& a, const Dim& b, Compute compute) {
  if (!a.is_symbolic() && !b.is_symbolic()) return compute();
  const auto tidied = [&] {
    absl::StatusOr<Dim> result = compute();
    if (result.ok()) result = Tidy(*result);
    return result;
  };
  return Remembered(tidied, a, b);
}

// Whether no rule of Tidy can apply to the dim, whatever its constant is. They need a min or a max,
// or else an atom that is no name beside another atom.
bool IsPlainlyTidy(const Polynomial& polynomial) {
  if (polynomial.depth == 0) return true;
  const Atom* only =
      polynomial.variables().size() == 1 ? polynomial.variables()[0].atom() : nullptr;
  return only != nullptr && only->is_division();
}

// Adding a number is quicker than remembering the sum, unless that has to be tidied.
template <int64_t kSign>
absl::StatusOr<Dim> SumOfTwo(const Dim& a, const Dim& b) {
  const Polynomial* shifted = nullptr;
  if (b.is_number()) {
    shifted = Polynomial::Of(a);
  } else if (kSign == 1 && a.is_number()) {
    shifted = Polynomial::Of(b);
  }
  if (shifted != nullptr && IsPlainlyTidy(*shifted)) return AddMultiple(a, kSign, b);
  return Computed(a, b, [&] { return AddMultiple(a, kSign, b); });
}

template <Atom::Kind kKind>
absl::StatusOr<Dim> ExtremeOfTwo(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) {
    return (a.number() < b.number()) == (kKind == Atom::Kind::kMin) ? a : b;
  }
  return Computed(a, b, [&] { return Extreme(kKind, {{a, b}}); });
}

}  // namespace

Dim Tidy(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  if (polynomial == nullptr || IsPlainlyTidy(*polynomial) ||
      polynomial->weight > kMaxTidiedWeight || AtomOf(dim) != nullptr) {
    return dim;
  }
  const auto tidy = [&] {
    Dim current = dim;
    for (int step = 0; step < kMaxTidySteps; ++step) {
      Dim next = TidyExtremes(TidyDivisions(TidyProducts(current)));
      if (next == current || next.is_unknown()) break;
      current = std::move(next);
    }
    return current;
  };
  return Remembered(tidy, dim);
}

// A choice is written as a product with a flag, which is 0 or 1 and may say what another factor is:
// s * min(s, 1) is s, and s * max(1 - s, 0) is 0.
Dim TidyProducts(const Dim& dim) {
  for (const Term& term : VariableTerms(dim)) {
    for (const Ref<Atom>& flag : term.factors) {
      if (flag->range.low() != 0 || flag->range.high() != 1) continue;
      for (const Ref<Atom>& other : term.factors) {
        if (&other == &flag || (other->names & flag->names) == 0) continue;
        const auto implies = [&](int64_t state, int64_t value) {
          const Condition otherwise[] = {{Comparison::Equal(DimOf(*flag), state)},
                                         {!Comparison::Equal(DimOf(*other), value)}};
          return Refutes(otherwise);
        };
        Dim rest = Minus(dim, DimOf(term));
        if (implies(1, 0)) return rest;
        if (implies(0, 0)) return Plus(rest, DimOf(*DivideTerm(term, {1, {flag}})));
        if (implies(1, 1)) return Plus(rest, DimOf(*DivideTerm(term, {1, {other}})));
      }
    }
  }
  return dim;
}

absl::StatusOr<Dim> ApplyOperation(Atom::Kind kind, std::span<const Dim> operands) {
  if (kind == Atom::Kind::kFloorDiv) return dims::FloorDiv(operands[0], operands[1]);
  if (kind == Atom::Kind::kMod) return dims::Mod(operands[0], operands[1]);
  if (operands.size() != 2) return Extreme(kind, operands);
  return (kind == Atom::Kind::kMin ? dims::Min : dims::Max)(operands[0], operands[1]);
}

absl::StatusOr<Dim> ReplaceAtoms(const Dim& dim,
                                 absl::FunctionRef<absl::StatusOr<Dim>(const Atom&)> replace) {
  if (!dim.is_symbolic()) return dim;
  Dim sum = 0;
  for (const Term& term : Polynomial::Of(dim)->terms()) {
    Dim product = term.coefficient;
    for (const Ref<Atom>& atom : term.factors) {
      OPFORGE_ASSIGN_OR_RETURN(const Dim factor, replace(*atom));
      OPFORGE_ASSIGN_OR_RETURN(product, Multiply(product, factor));
    }
    OPFORGE_ASSIGN_OR_RETURN(sum, AddMultiple(sum, 1, product));
  }
  return Tidy(sum);
}

absl::StatusOr<Dim> ReplaceNames(const Dim& dim,
                                 absl::FunctionRef<std::optional<Dim>(const std::string&)> lookup) {
  if (const Atom* atom = AtomOf(dim); atom != nullptr && atom->kind == Atom::Kind::kName) {
    return lookup(atom->name).value_or(dim);
  }
  return ReplaceAtoms(dim, [&](const Atom& atom) -> absl::StatusOr<Dim> {
    if (atom.kind == Atom::Kind::kName) {
      std::optional<Dim> found = lookup(atom.name);
      return found ? *std::move(found) : DimOf(atom);
    }
    Atom::Operands operands;
    for (const Dim& operand : atom.operands) {
      OPFORGE_ASSIGN_OR_RETURN(operands.emplace_back(), ReplaceNames(operand, lookup));
    }
    return operands == atom.operands ? DimOf(atom) : ApplyOperation(atom.kind, operands);
  });
}

namespace dims {

absl::StatusOr<Dim> Add(const Dim& a, const Dim& b) { return SumOfTwo<1>(a, b); }

absl::StatusOr<Dim> Sub(const Dim& a, const Dim& b) { return SumOfTwo<-1>(a, b); }

absl::StatusOr<Dim> Mul(const Dim& a, const Dim& b) {
  return Computed(a, b, [&] { return Multiply(a, b); });
}

absl::StatusOr<Dim> Min(const Dim& a, const Dim& b) { return ExtremeOfTwo<Atom::Kind::kMin>(a, b); }

absl::StatusOr<Dim> Max(const Dim& a, const Dim& b) { return ExtremeOfTwo<Atom::Kind::kMax>(a, b); }

Truth Equal(const Dim& a, const Dim& b) { return Facts().Equal(a, b); }

Truth Less(const Dim& a, const Dim& b) { return Facts().Less(a, b); }

std::optional<Dim> Unify(const Dim& a, const Dim& b) {
  if (Equal(a, b) == Truth::kFalse) return std::nullopt;
  const bool b_tells_more = a.is_unknown() || b.is_number() ||
                            (HasGeneratedName(a) && b.is_symbolic() && !HasGeneratedName(b));
  return b_tells_more ? b : a;
}

std::optional<Dim> Broadcast(const Dim& a, const Dim& b) { return Facts().Broadcast(a, b).dim; }

absl::StatusOr<Dim> Substitute(const Dim& dim, const DimBindings& bindings) {
  return ReplaceNames(dim, [&](const std::string& name) -> std::optional<Dim> {
    const auto found = bindings.find(name);
    if (found == bindings.end()) return std::nullopt;
    return found->second;
  });
}

void CollectNames(const Dim& dim, DimNames& names) {
  for (const Term& term : VariableTerms(dim)) {
    for (const Ref<Atom>& atom : term.factors) {
      if (atom->kind == Atom::Kind::kName) names.insert(atom->name);
      for (const Dim& operand : atom->operands) CollectNames(operand, names);
    }
  }
}

bool HasGeneratedName(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  return polynomial != nullptr && polynomial->has_generated;
}

int SizeOf(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  return polynomial != nullptr ? polynomial->size : 1;
}

Node Decompose(const Dim& dim) {
  if (!dim.is_symbolic()) return {dim.is_unknown() ? "unknown" : "number"};
  if (const Atom* atom = AtomOf(dim)) {
    constexpr std::string_view kOps[] = {"name", "//", "%", "min", "max"};
    return {kOps[static_cast<int>(atom->kind)], {atom->operands.begin(), atom->operands.end()}};
  }
  const std::span<const Term> terms = Polynomial::Of(dim)->terms();
  Node node{terms.size() > 1 ? "+" : "*"};
  if (terms.size() > 1) {
    for (const Term& term : terms) node.operands.push_back(DimOf(term));
    return node;
  }
  if (terms[0].coefficient != 1) node.operands.emplace_back(terms[0].coefficient);
  for (const Ref<Atom>& factor : terms[0].factors) node.operands.push_back(DimOf(*factor));
  return node;
}

}  // namespace dims
}  // namespace opforge
