// The normal form of a symbolic Dim: a sum of integer multiples of products of atoms.
//
// An atom is a name, or a //, %, min or max that did not simplify. Terms are in graded
// lexicographic order, so the constant is last, and the first is the one that division needs.

#ifndef OPFORGE_CORE_POLYNOMIAL_H_
#define OPFORGE_CORE_POLYNOMIAL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "opforge/core/dim.h"
#include "opforge/core/errors.h"
#include "opforge/core/ref.h"
#include "runtime/core/interval.h"

namespace opforge {

struct Atom : RefCounted {
  enum class Kind : uint8_t { kName, kFloorDiv, kMod, kMin, kMax };

  // Each returns the dim that is this atom alone. They simplify nothing.
  static Dim Name(std::string name);
  static absl::StatusOr<Dim> Apply(Kind kind, const Dim& lhs, const Dim& rhs);
  static void Destroy(const Atom* atom) { delete atom; }

  Kind kind = Kind::kName;
  std::string name;
  Dim lhs;
  Dim rhs;
  uint64_t hash = 0;
  int size = 1;
  int depth = 0;
  Interval range = {0, Interval::kInfinity};
};

// A total order: negative, zero or positive.
int CompareAtoms(const Atom& a, const Atom& b);
int CompareDims(const Dim& a, const Dim& b);

inline bool AtomLess(const Ref<Atom>& a, const Ref<Atom>& b) { return CompareAtoms(*a, *b) < 0; }

struct Term {
  // Sorted by AtomLess, with repeats.
  using Factors = absl::InlinedVector<Ref<Atom>, 2>;

  int64_t coefficient;
  Factors factors = {};
};
using Terms = std::vector<Term>;

class Polynomial : public RefCounted {
 public:
  // Sorts and collects the terms.
  static absl::StatusOr<Dim> Sum(Terms terms);

  // Null for unknown and for numbers that are stored inline.
  static const Polynomial* Of(const Dim& dim) { return dim.is_shared() ? At(dim.bits_) : nullptr; }
  static const Polynomial* At(int64_t bits) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a Dim packs the pointer into its bits.
    return reinterpret_cast<const Polynomial*>(bits - Dim::kUnknownBits);
  }
  // The bits of a new polynomial, whose terms are already in order.
  static int64_t New(Terms terms);

  const Terms& terms() const { return terms_; }
  uint64_t hash() const { return hash_; }
  int size() const { return size_; }
  int depth() const { return depth_; }
  const Interval& range() const { return range_; }

 private:
  explicit Polynomial(Terms terms);

  Terms terms_;
  uint64_t hash_ = 0;
  int size_ = 0;
  int depth_ = 0;
  Interval range_ = Interval::Point(0);
};

// Requires a dim that is not unknown. Zero has no terms.
Terms TermsOf(const Dim& dim);
// The atom if the dim is one alone, else null.
const Atom* AtomOf(const Dim& dim);
Interval RangeOf(const Dim& dim);

absl::Status DimOverflowError();
absl::Status DimTooLargeError();

// Replaces each name for which `lookup` has a dim, and simplifies.
absl::StatusOr<Dim> ReplaceNames(const Dim& dim,
                                 absl::FunctionRef<std::optional<Dim>(const std::string&)> lookup);

}  // namespace opforge

#endif  // OPFORGE_CORE_POLYNOMIAL_H_
