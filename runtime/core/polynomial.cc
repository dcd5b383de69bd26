#include "runtime/core/polynomial.h"

#include <algorithm>
#include <utility>

#include "opforge/core/hash.h"
#include "opforge/core/limits.h"

namespace opforge {
namespace {

template <typename T>
int Order(const T& a, const T& b) {
  if (a == b) return 0;
  return a < b ? -1 : 1;
}

int CompareFactors(const Term::Factors& a, const Term::Factors& b) {
  if (a.size() != b.size()) return Order(b.size(), a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    if (const int order = CompareAtoms(*a[i], *b[i])) return order;
  }
  return 0;
}

Interval RangeOfAtom(Atom::Kind kind, const Dim& lhs, const Dim& rhs) {
  const Interval a = RangeOf(lhs);
  const Interval b = RangeOf(rhs);
  switch (kind) {
    case Atom::Kind::kFloorDiv:
      if (rhs.is_number() && rhs.number() > 0) return a.FloorDiv(rhs.number());
      return a.low() >= 0 && b.low() >= 0 ? Interval(0, a.high()) : Interval::Everything();
    case Atom::Kind::kMod:
      if (b.low() < 0) return Interval::Everything();
      return {0, b.is_finite() ? b.high() - 1 : Interval::kInfinity};
    case Atom::Kind::kMin:
      return {std::min(a.low(), b.low()), std::min(a.high(), b.high())};
    default:
      return {std::max(a.low(), b.low()), std::max(a.high(), b.high())};
  }
}

Terms Alone(const Atom* adopted) { return {Term{1, {Ref<Atom>::Adopt(adopted)}}}; }

}  // namespace

Dim Atom::Name(std::string name) {
  auto* atom = new Atom;
  atom->hash = HashBytes(name);
  atom->name = std::move(name);
  return *Polynomial::Sum(Alone(atom));
}

absl::StatusOr<Dim> Atom::Apply(Kind kind, const Dim& lhs, const Dim& rhs) {
  auto* atom = new Atom;
  atom->kind = kind;
  atom->lhs = lhs;
  atom->rhs = rhs;
  atom->hash = HashMix(HashMix(static_cast<uint64_t>(kind), lhs.Hash()), rhs.Hash());
  atom->range = RangeOfAtom(kind, lhs, rhs);
  for (const Polynomial* operand : {Polynomial::Of(lhs), Polynomial::Of(rhs)}) {
    if (operand == nullptr) continue;
    atom->size += operand->size();
    atom->depth = std::max(atom->depth, operand->depth() + 1);
  }
  return Polynomial::Sum(Alone(atom));
}

int CompareAtoms(const Atom& a, const Atom& b) {
  if (&a == &b) return 0;
  if (a.kind != b.kind) return Order(a.kind, b.kind);
  if (a.kind == Atom::Kind::kName) return a.name.compare(b.name);
  const int order = CompareDims(a.lhs, b.lhs);
  return order != 0 ? order : CompareDims(a.rhs, b.rhs);
}

int CompareDims(const Dim& a, const Dim& b) {
  const Polynomial* x = Polynomial::Of(a);
  const Polynomial* y = Polynomial::Of(b);
  // Shared dims have the lower bits, so expressions come before numbers.
  if (x == y || x == nullptr || y == nullptr) return Order(a.bits(), b.bits());
  for (size_t i = 0; i < std::min(x->terms().size(), y->terms().size()); ++i) {
    const Term& s = x->terms()[i];
    const Term& t = y->terms()[i];
    if (const int order = CompareFactors(s.factors, t.factors)) return order;
    if (const int order = Order(s.coefficient, t.coefficient)) return order;
  }
  return Order(x->terms().size(), y->terms().size());
}

Polynomial::Polynomial(Terms terms) : terms_(std::move(terms)) {
  for (const Term& term : terms_) {
    hash_ = HashMix(hash_, term.coefficient);
    ++size_;
    Interval product = Interval::Point(term.coefficient);
    for (const Ref<Atom>& atom : term.factors) {
      hash_ = HashMix(hash_, atom->hash);
      size_ = std::min(size_ + atom->size, kMaxDimSize + 1);
      depth_ = std::max(depth_, atom->depth);
      product = product * atom->range;
    }
    range_ = range_ + product;
  }
}

int64_t Polynomial::New(Terms terms) {
  return reinterpret_cast<int64_t>(new Polynomial(std::move(terms))) + Dim::kUnknownBits;
}

absl::StatusOr<Dim> Polynomial::Sum(Terms terms) {
  std::ranges::sort(
      terms, [](const Term& a, const Term& b) { return CompareFactors(a.factors, b.factors) < 0; });
  Terms sum;
  for (Term& term : terms) {
    if (sum.empty() || CompareFactors(sum.back().factors, term.factors) != 0) {
      sum.push_back(std::move(term));
    } else if (__builtin_add_overflow(sum.back().coefficient, term.coefficient,
                                      &sum.back().coefficient)) {
      return DimOverflowError();
    }
  }
  std::erase_if(sum, [](const Term& term) { return term.coefficient == 0; });
  if (sum.empty()) return Dim(0);
  if (sum[0].factors.empty()) return Dim(sum[0].coefficient);
  // Every coefficient of an expression can be negated, which printing and gcd rely on.
  for (const Term& term : sum) {
    if (term.coefficient == INT64_MIN) return DimOverflowError();
  }
  Dim dim = Dim::AdoptBits(New(std::move(sum)));
  if (Of(dim)->size() > kMaxDimSize || Of(dim)->depth() > kMaxDimDepth) return DimTooLargeError();
  return dim;
}

Terms TermsOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->terms();
  return dim.number() == 0 ? Terms() : Terms{Term{dim.number()}};
}

const Atom* AtomOf(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  if (polynomial == nullptr || polynomial->terms().size() != 1) return nullptr;
  const Term& term = polynomial->terms()[0];
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors[0].get() : nullptr;
}

Interval RangeOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->range();
  return dim.is_unknown() ? Interval::Everything() : Interval::Point(dim.number());
}

absl::Status DimOverflowError() { return ValueError("a dimension overflows 64 bits"); }

absl::Status DimTooLargeError() {
  return ValueError("a symbolic dimension has more than ", kMaxDimSize,
                    " terms and factors, or nests more than ", kMaxDimDepth, " deep");
}

}  // namespace opforge
