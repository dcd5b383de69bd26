// The form of a symbolic Dim: a sum of integer multiples of products of atoms.
//
// An atom is a name, or a //, %, min or max that did not simplify. Terms are in graded
// lexicographic order, so the constant is last, and the first is the one that division needs.
// The arithmetic here only collects terms. "runtime/core/dim_rules.h" simplifies further.

#ifndef OPFORGE_CORE_POLYNOMIAL_H_
#define OPFORGE_CORE_POLYNOMIAL_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "opforge/core/dim.h"
#include "opforge/core/errors.h"
#include "opforge/core/ref.h"
#include "runtime/core/interval.h"

namespace opforge {

// What is known of an atom or a polynomial without walking it.
struct Summary {
  uint64_t hash = 0;
  // One bit, chosen by its hash, for each name. Two dims with no bit in common share no name.
  uint64_t names = 0;
  // Terms and factors, written out in full. The weight leaves out constant terms.
  int size = 0;
  int weight = 0;
  int depth = 0;
  bool has_generated = false;
  Interval range = Interval::Point(0);
};

struct Atom : RefCounted, Summary {
  enum class Kind : uint8_t { kName, kFloorDiv, kMod, kMin, kMax };
  using Operands = absl::InlinedVector<Dim, 2>;

  // Each returns the dim that is this atom alone. They simplify nothing.
  static Dim Name(std::string name, Interval range = {0, Interval::kInfinity});
  static absl::StatusOr<Dim> Apply(Kind kind, Operands operands);
  static void Destroy(const Atom* atom) { delete atom; }

  bool is_division() const { return kind == Kind::kFloorDiv || kind == Kind::kMod; }
  bool is_extreme() const { return kind == Kind::kMin || kind == Kind::kMax; }
  // For a // or % by a number, that number, which is above 1. Otherwise 0.
  int64_t divisor() const {
    return is_division() && operands[1].is_number() ? operands[1].number() : 0;
  }

  Kind kind = Kind::kName;
  std::string name;
  // Two for a division. Those of a min or max are sorted.
  Operands operands;
};

// A total order: negative, zero or positive.
int CompareAtoms(const Atom& a, const Atom& b);
int CompareDims(const Dim& a, const Dim& b);

inline bool AtomLess(const Ref<Atom>& a, const Ref<Atom>& b) { return CompareAtoms(*a, *b) < 0; }

struct Term {
  // Sorted by AtomLess, with repeats.
  using Factors = absl::InlinedVector<Ref<Atom>, 2>;

  // The factor if there is just one, else null.
  const Atom* atom() const { return factors.size() == 1 ? factors[0].get() : nullptr; }

  int64_t coefficient;
  Factors factors = {};
};
using Terms = std::vector<Term>;

int CompareFactors(const Term::Factors& a, const Term::Factors& b);

// Its terms follow it in one allocation.
class Polynomial : public RefCounted, public Summary {
 public:
  // Sorts and collects the terms.
  static absl::StatusOr<Dim> Sum(Terms terms);
  // The same for terms that are in order, and have factors and a coefficient other than 0.
  static absl::StatusOr<Dim> OrderedSum(std::span<const Term> variables, int64_t constant);
  // The bits of a number that a Dim cannot store inline.
  static int64_t Box(int64_t number);
  static void Destroy(const Polynomial* polynomial);

  // Null for unknown and for numbers that are stored inline.
  static const Polynomial* Of(const Dim& dim) { return dim.is_shared() ? At(dim.bits_) : nullptr; }
  static const Polynomial* At(int64_t bits) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a Dim packs the pointer into its bits.
    return reinterpret_cast<const Polynomial*>(bits - Dim::kUnknownBits);
  }

  std::span<const Term> terms() const {
    return {first(), num_variables_ + (constant_ != 0 ? 1 : 0)};
  }
  std::span<const Term> variables() const { return {first(), num_variables_}; }
  int64_t constant() const { return constant_; }

  bool Equals(std::span<const Term> variables, int64_t constant) const;

  // Most arithmetic on sizes only adds a number, which needs no look at the other terms. Requires
  // that there are some.
  absl::StatusOr<Dim> WithConstant(int64_t constant) const {
    return Shared(variables(), of_variables_, constant);
  }

 private:
  Polynomial(std::span<const Term> variables, const Summary& of_variables, int64_t constant);

  static int64_t New(std::span<const Term> variables, const Summary& of_variables,
                     int64_t constant);
  // An equal dim that this thread made lately, or else a new one. So most comparisons are of
  // pointers.
  static absl::StatusOr<Dim> Shared(std::span<const Term> variables, const Summary& of_variables,
                                    int64_t constant);

  const Term* first() const { return reinterpret_cast<const Term*>(this + 1); }

  Summary of_variables_;
  size_t num_variables_;
  int64_t constant_;
};

// Requires a dim that is not unknown. Zero has no terms.
Terms TermsOf(const Dim& dim);

// The terms that have factors, and the one that has none.
inline std::span<const Term> VariableTerms(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  return polynomial != nullptr ? polynomial->variables() : std::span<const Term>();
}
inline int64_t ConstantOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->constant();
  return dim.is_unknown() ? 0 : dim.bits();
}

// Whether two dims differ at most in their constants.
bool SameVariableTerms(const Dim& a, const Dim& b);

// The atom if the dim is one alone, else null.
const Atom* AtomOf(const Dim& dim);
inline Interval RangeOf(const Dim& dim) {
  if (const Polynomial* polynomial = Polynomial::Of(dim)) return polynomial->range;
  return dim.is_unknown() ? Interval::Everything() : Interval::Point(dim.bits());
}
inline uint64_t NamesOf(const Dim& dim) {
  const Polynomial* polynomial = Polynomial::Of(dim);
  return polynomial != nullptr ? polynomial->names : 0;
}
int WeightOf(const Dim& dim);
// The range of an atom that is not a name, given the ranges of its operands.
Interval RangeOfAtom(const Atom& atom, absl::FunctionRef<Interval(const Dim&)> range_of);

// a + scale * b, and a * b.
absl::StatusOr<Dim> AddMultiple(const Dim& a, int64_t scale, const Dim& b);
absl::StatusOr<Dim> Multiply(const Dim& a, const Dim& b);

// For simplifying, which may give up: a result that cannot be held is unknown.
inline Dim OrUnknown(absl::StatusOr<Dim> dim) { return std::move(dim).value_or(Dim::Unknown()); }
inline Dim Plus(const Dim& a, const Dim& b) { return OrUnknown(AddMultiple(a, 1, b)); }
inline Dim Minus(const Dim& a, const Dim& b) { return OrUnknown(AddMultiple(a, -1, b)); }
inline Dim Times(const Dim& a, const Dim& b) { return OrUnknown(Multiply(a, b)); }
inline Dim DimOf(const Term& term) { return OrUnknown(Polynomial::Sum({term})); }
inline Dim DimOf(const Atom& atom) { return DimOf(Term{1, {Ref<Atom>(&atom)}}); }

// The largest term that divides every one of `terms`, which must not be empty. It is positive.
Term CommonFactor(std::span<const Term> terms);
// a / b, if b divides a.
std::optional<Term> DivideTerm(const Term& a, const Term& b);
// Requires that `factor` divides every term.
Dim DivideTerms(const Dim& dim, const Term& factor);

absl::Status DimOverflowError();
absl::Status DimTooLargeError();

}  // namespace opforge

#endif  // OPFORGE_CORE_POLYNOMIAL_H_
