#include "runtime/core/polynomial.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <numeric>
#include <utility>

#include "opforge/core/dim_math.h"
#include "opforge/core/hash.h"
#include "opforge/core/limits.h"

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

// Equal atoms are mostly one object.
bool TermsEqual(const Term& a, const Term& b) {
  const bool same_atom = a.atom() != nullptr && a.atom() == b.atom();
  return a.coefficient == b.coefficient && (same_atom || CompareFactors(a.factors, b.factors) == 0);
}

uint64_t HashWith(const Summary& of_variables, int64_t constant) {
  return constant != 0 ? HashMix(of_variables.hash, constant) : of_variables.hash;
}

absl::StatusOr<Dim> Alone(const Atom* adopted) {
  const Term term{1, {Ref<Atom>::Adopt(adopted)}};
  return Polynomial::OrderedSum({&term, 1}, 0);
}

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
  return *Alone(atom);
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
  return Alone(atom);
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

Polynomial::Polynomial(std::span<const Term> variables, const Summary& of_variables,
                       int64_t constant)
    : Summary(of_variables),
      of_variables_(of_variables),
      num_variables_(variables.size()),
      constant_(constant) {
  Term* const last =
      std::uninitialized_copy(variables.begin(), variables.end(), const_cast<Term*>(first()));
  if (constant == 0) return;
  new (last) Term{constant};
  hash = HashWith(of_variables, constant);
  ++size;
  range = range + Interval::Point(constant);
}

int64_t Polynomial::New(std::span<const Term> variables, const Summary& of_variables,
                        int64_t constant) {
  void* const storage = ::operator new(sizeof(Polynomial) + variables.size_bytes() + sizeof(Term));
  return reinterpret_cast<int64_t>(new (storage) Polynomial(variables, of_variables, constant)) +
         Dim::kUnknownBits;
}

int64_t Polynomial::Box(int64_t number) { return New({}, Summary(), number); }

void Polynomial::Destroy(const Polynomial* polynomial) {
  std::ranges::destroy(polynomial->variables());
  ::operator delete(const_cast<Polynomial*>(polynomial));
}

bool Polynomial::Equals(std::span<const Term> variables, int64_t constant) const {
  return constant_ == constant && std::ranges::equal(this->variables(), variables, TermsEqual);
}

absl::StatusOr<Dim> Polynomial::Shared(std::span<const Term> variables, const Summary& of_variables,
                                       int64_t constant) {
  if (constant == INT64_MIN) return DimOverflowError();
  if (of_variables.size + (constant != 0 ? 1 : 0) > kMaxDimSize ||
      of_variables.depth > kMaxDimDepth) {
    return DimTooLargeError();
  }
  using Table = std::array<Dim, 512>;
  static thread_local const std::unique_ptr<Table> table = std::make_unique<Table>();
  const uint64_t wanted = HashWith(of_variables, constant);
  Dim& recent = (*table)[wanted % table->size()];
  const Polynomial* found = Of(recent);
  if (found != nullptr && found->hash == wanted && found->Equals(variables, constant))
    return recent;
  // `variables` may belong to the dim that this replaces.
  Dim made = Dim::AdoptBits(New(variables, of_variables, constant));
  recent = made;
  return made;
}

absl::StatusOr<Dim> Polynomial::OrderedSum(std::span<const Term> variables, int64_t constant) {
  if (variables.empty()) return Dim(constant);
  Summary summary;
  for (const Term& term : variables) {
    // Every coefficient of an expression can be negated, which printing and gcd rely on.
    if (term.coefficient == INT64_MIN) return DimOverflowError();
    summary.hash = HashMix(summary.hash, term.coefficient);
    ++summary.size;
    ++summary.weight;
    Interval product = Interval::Point(term.coefficient);
    for (const Ref<Atom>& atom : term.factors) {
      summary.hash = HashMix(summary.hash, atom->hash);
      AddPart(summary, *atom);
      product = product * atom->range;
    }
    summary.range = summary.range + product;
  }
  return Shared(variables, summary, constant);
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
  if (terms.empty() || !terms.back().factors.empty()) return OrderedSum(terms, 0);
  return OrderedSum(std::span(terms).first(terms.size() - 1), terms.back().coefficient);
}

Terms TermsOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) {
    return {polynomial->terms().begin(), polynomial->terms().end()};
  }
  return dim.number() == 0 ? Terms() : Terms{Term{dim.number()}};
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

int WeightOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->weight;
  return dim.is_unknown() ? kMaxDimSize + 1 : 0;
}

absl::StatusOr<Dim> AddMultiple(const Dim& a, int64_t scale, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  if (b.bits() == 0) return a;
  if (a.bits() == 0 && scale == 1) return b;
  const __int128_t wide = ConstantOf(a) + static_cast<__int128_t>(scale) * ConstantOf(b);
  const auto constant = static_cast<int64_t>(wide);
  if (wide != constant) return DimOverflowError();
  std::span<const Term> left = VariableTerms(a);
  const std::span<const Term> right = VariableTerms(b);
  if (right.empty())
    return left.empty() ? Dim(constant) : Polynomial::Of(a)->WithConstant(constant);
  if (left.empty() && scale == 1) return Polynomial::Of(b)->WithConstant(constant);

  // Both are in order, so they are merged.
  absl::InlinedVector<Term, 4> sum;
  for (const Term& term : right) {
    int64_t coefficient = 0;
    if (__builtin_mul_overflow(term.coefficient, scale, &coefficient)) return DimOverflowError();
    for (; !left.empty(); left = left.subspan(1)) {
      const int order = CompareFactors(left[0].factors, term.factors);
      if (order > 0) break;
      if (order < 0) {
        sum.push_back(left[0]);
      } else if (__builtin_add_overflow(coefficient, left[0].coefficient, &coefficient)) {
        return DimOverflowError();
      }
    }
    if (coefficient != 0) sum.push_back({coefficient, term.factors});
  }
  sum.insert(sum.end(), left.begin(), left.end());
  return Polynomial::OrderedSum(sum, constant);
}

absl::StatusOr<Dim> Multiply(const Dim& a, const Dim& b) {
  if (a.bits() == 0 || b.bits() == 0) return Dim(0);
  if (a.is_number()) return AddMultiple(0, a.number(), b);
  if (b.is_number()) return AddMultiple(0, b.number(), a);
  if (a.is_unknown() || b.is_unknown()) return Dim::Unknown();
  const std::span<const Term> left = Polynomial::Of(a)->terms();
  const std::span<const Term> right = Polynomial::Of(b)->terms();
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
