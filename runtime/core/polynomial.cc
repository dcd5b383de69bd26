#include "runtime/core/polynomial.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "opforge/core/dim_math.h"
#include "opforge/core/hash.h"
#include "opforge/core/limits.h"
#include "runtime/core/remembered.h"

namespace opforge {
namespace {

template <typename T>
int Order(const T& a, const T& b) {
  if (a == b) return 0;
  return a < b ? -1 : 1;
}

int CompareTerms(const Term& a, const Term& b) {
  const int order = CompareFactors(a.factors, b.factors);
  return order != 0 ? order : Order(a.coefficient, b.coefficient);
}

template <typename List, typename Compare>
int CompareLists(const List& a, const List& b, Compare compare) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (const int order = compare(a[i], b[i])) return order;
  }
  return Order(a.size(), b.size());
}

void AddPart(Summary& whole, const Summary& part) {
  whole.names |= part.names;
  whole.size = std::min(whole.size + part.size, kMaxDimSize + 1);
  whole.weight = std::min(whole.weight + part.weight, kMaxDimSize + 1);
  whole.depth = std::max(whole.depth, part.depth);
  whole.has_generated = whole.has_generated || part.has_generated;
}

Terms Alone(const Atom* adopted) { return {Term{1, {Ref<Atom>::Adopt(adopted)}}}; }

}  // namespace

Interval RangeOfAtom(const Atom& atom, absl::FunctionRef<Interval(const Dim&)> range_of) {
  Interval a = range_of(atom.operands[0]);
  if (atom.is_extreme()) {
    for (size_t i = 1; i < atom.operands.size(); ++i) {
      const Interval b = range_of(atom.operands[i]);
      a = atom.kind == Atom::Kind::kMin
              ? Interval(std::min(a.low(), b.low()), std::min(a.high(), b.high()))
              : Interval(std::max(a.low(), b.low()), std::max(a.high(), b.high()));
    }
    return a;
  }
  const Interval b = range_of(atom.operands[1]);
  if (b.low() < 0) return Interval::Everything();
  if (atom.kind == Atom::Kind::kMod) {
    return {0, b.is_finite() ? b.high() - 1 : Interval::kInfinity};
  }
  if (atom.divisor() != 0) return a.FloorDiv(atom.divisor());
  return a.low() >= 0 ? Interval(0, a.high()) : Interval::Everything();
}

Dim Atom::Name(std::string name, Interval range) {
  auto* atom = new Atom;
  atom->hash = HashBytes(name);
  atom->names = uint64_t{1} << (atom->hash % 64);
  atom->size = atom->weight = 1;
  atom->has_generated = IsGeneratedName(name);
  atom->range = range;
  atom->name = std::move(name);
  return *Polynomial::Sum(Alone(atom));
}

absl::StatusOr<Dim> Atom::Apply(Kind kind, Operands operands) {
  if (std::ranges::any_of(operands, &Dim::is_unknown)) return Dim::Unknown();
  auto* atom = new Atom;
  atom->kind = kind;
  atom->operands = std::move(operands);
  atom->hash = static_cast<uint64_t>(kind);
  atom->size = atom->weight = 1;
  for (const Dim& operand : atom->operands) {
    atom->hash = HashMix(atom->hash, operand.Hash());
    if (const Polynomial* polynomial = Polynomial::Of(operand)) AddPart(*atom, *polynomial);
  }
  ++atom->depth;
  atom->range = RangeOfAtom(*atom, RangeOf);
  return Polynomial::Sum(Alone(atom));
}

int CompareFactors(const Term::Factors& a, const Term::Factors& b) {
  if (a.size() != b.size()) return Order(b.size(), a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    if (const int order = CompareAtoms(*a[i], *b[i])) return order;
  }
  return 0;
}

int CompareAtoms(const Atom& a, const Atom& b) {
  if (&a == &b) return 0;
  if (a.kind != b.kind) return Order(a.kind, b.kind);
  if (a.kind != Atom::Kind::kName) return CompareLists(a.operands, b.operands, CompareDims);
  // Generated names go last, and in the order of their numbers, which renaming keeps.
  if (a.has_generated != b.has_generated) return Order(a.has_generated, b.has_generated);
  if (a.has_generated && a.name.size() != b.name.size()) return Order(a.name.size(), b.name.size());
  return a.name.compare(b.name);
}

int CompareDims(const Dim& a, const Dim& b) {
  const Polynomial* x = Polynomial::Of(a);
  const Polynomial* y = Polynomial::Of(b);
  // Shared dims have the lower bits, so expressions come before numbers.
  if (x == y || x == nullptr || y == nullptr) return Order(a.bits(), b.bits());
  return CompareLists(x->terms(), y->terms(), CompareTerms);
}

Polynomial::Polynomial(Terms terms) : terms_(std::move(terms)) {
  for (const Term& term : terms_) {
    hash = HashMix(hash, term.coefficient);
    ++size;
    weight += term.factors.empty() ? 0 : 1;
    Interval product = Interval::Point(term.coefficient);
    for (const Ref<Atom>& atom : term.factors) {
      hash = HashMix(hash, atom->hash);
      AddPart(*this, *atom);
      product = product * atom->range;
    }
    range = range + product;
  }
}

int64_t Polynomial::New(Terms terms) {
  return reinterpret_cast<int64_t>(new Polynomial(std::move(terms))) + Dim::kUnknownBits;
}

absl::StatusOr<Dim> Polynomial::Sum(Terms terms) {
  std::ranges::sort(
      terms, [](const Term& a, const Term& b) { return CompareFactors(a.factors, b.factors) < 0; });
  size_t count = 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    if (count == 0 || CompareFactors(terms[count - 1].factors, terms[i].factors) != 0) {
      if (count++ != i) terms[count - 1] = std::move(terms[i]);
    } else if (__builtin_add_overflow(terms[count - 1].coefficient, terms[i].coefficient,
                                      &terms[count - 1].coefficient)) {
      return DimOverflowError();
    }
  }
  terms.resize(count);
  std::erase_if(terms, [](const Term& term) { return term.coefficient == 0; });
  if (terms.empty()) return Dim(0);
  if (terms[0].factors.empty()) return Dim(terms[0].coefficient);
  // Every coefficient of an expression can be negated, which printing and gcd rely on.
  for (const Term& term : terms) {
    if (term.coefficient == INT64_MIN) return DimOverflowError();
  }
  Dim dim = Dim::AdoptBits(New(std::move(terms)));
  if (Of(dim)->size > kMaxDimSize || Of(dim)->depth > kMaxDimDepth) return DimTooLargeError();
  // An equal dim that was made lately is used in its place, so most comparisons are of pointers.
  return Remembered([&] { return dim; }, dim);
}

Terms TermsOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->terms();
  return dim.number() == 0 ? Terms() : Terms{Term{dim.number()}};
}

std::span<const Term> VariableTerms(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  if (polynomial == nullptr) return {};
  const std::span<const Term> terms = polynomial->terms();
  return terms.first(terms.size() - (terms.back().factors.empty() ? 1 : 0));
}

int64_t ConstantOf(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  if (polynomial == nullptr) return dim.is_unknown() ? 0 : dim.number();
  return polynomial->terms().back().factors.empty() ? polynomial->terms().back().coefficient : 0;
}

bool SameVariableTerms(const Dim& a, const Dim& b) {
  return NamesOf(a) == NamesOf(b) && a.is_unknown() == b.is_unknown() &&
         CompareLists(VariableTerms(a), VariableTerms(b), CompareTerms) == 0;
}

const Atom* AtomOf(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  if (polynomial == nullptr || polynomial->terms().size() != 1) return nullptr;
  const Term& term = polynomial->terms()[0];
  return term.coefficient == 1 ? term.atom() : nullptr;
}

Interval RangeOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->range;
  return dim.is_unknown() ? Interval::Everything() : Interval::Point(dim.number());
}

uint64_t NamesOf(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  return polynomial != nullptr ? polynomial->names : 0;
}

int WeightOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->weight;
  return dim.is_unknown() ? kMaxDimSize + 1 : 0;
}

absl::StatusOr<Dim> AddMultiple(const Dim& a, int64_t scale, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (a.is_number() && b.is_number()) {
    const __int128_t sum = a.number() + static_cast<__int128_t>(scale) * b.number();
    if (sum != static_cast<int64_t>(sum)) return DimOverflowError();
    return Dim(static_cast<int64_t>(sum));
  }
  if (b.bits() == 0) return a;
  if (a.bits() == 0 && scale == 1) return b;
  Terms terms = TermsOf(b);
  for (Term& term : terms) {
    if (__builtin_mul_overflow(term.coefficient, scale, &term.coefficient)) {
      return DimOverflowError();
    }
  }
  terms.reserve(terms.size() + VariableTerms(a).size() + 1);
  std::ranges::copy(VariableTerms(a), std::back_inserter(terms));
  terms.push_back({ConstantOf(a)});
  return Polynomial::Sum(std::move(terms));
}

absl::StatusOr<Dim> Multiply(const Dim& a, const Dim& b) {
  if (a.bits() == 0 || b.bits() == 0) return Dim(0);
  if (a.is_number()) return AddMultiple(0, a.number(), b);
  if (b.is_number()) return AddMultiple(0, b.number(), a);
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  const Terms& left = Polynomial::Of(a)->terms();
  const Terms& right = Polynomial::Of(b)->terms();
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

Term CommonFactor(std::span<const Term> terms) {
  Term common{0, terms[0].factors};
  for (const Term& term : terms) {
    // Only a number can be INT64_MIN, which has no magnitude. Half of it divides it too.
    const int64_t coefficient = term.coefficient == INT64_MIN ? INT64_MIN / 2 : term.coefficient;
    common.coefficient = std::gcd(common.coefficient, coefficient);
    Term::Factors shared;
    std::ranges::set_intersection(common.factors, term.factors, std::back_inserter(shared),
                                  AtomLess);
    common.factors = std::move(shared);
  }
  return common;
}

std::optional<Term> DivideTerm(const Term& a, const Term& b) {
  if (!std::ranges::includes(a.factors, b.factors, AtomLess) ||
      a.coefficient % b.coefficient != 0) {
    return std::nullopt;
  }
  Term quotient{a.coefficient / b.coefficient};
  std::ranges::set_difference(a.factors, b.factors, std::back_inserter(quotient.factors), AtomLess);
  return quotient;
}

Dim DivideTerms(const Dim& dim, const Term& factor) {
  Terms terms = TermsOf(dim);
  for (Term& term : terms) term = *DivideTerm(term, factor);
  return OrUnknown(Polynomial::Sum(std::move(terms)));
}

absl::Status DimOverflowError() { return ValueError("a dimension overflows 64 bits"); }

absl::Status DimTooLargeError() {
  return ValueError("a symbolic dimension has more than ", kMaxDimSize,
                    " terms and factors, or nests more than ", kMaxDimDepth, " deep");
}

}  // namespace opforge
