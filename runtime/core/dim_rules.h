// What the parts of the simplifier call in each other.
//
// A dim is tidy when no rule changes it. Every function of "opforge/core/dim_math.h" returns a tidy
// dim, and the operands of each atom are tidy too, so a printed dim parses back as itself.

#ifndef OPFORGE_CORE_DIM_RULES_H_
#define OPFORGE_CORE_DIM_RULES_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "opforge/core/condition.h"
#include "runtime/core/polynomial.h"

namespace opforge {

// A dim that weighs more is only collected, which bounds the work that one operation can take.
inline constexpr int kMaxTidiedWeight = 160;

// Applies the rules that look at several terms, until none changes the dim.
Dim Tidy(const Dim& dim);

// One step of Tidy each. They return the dim itself if they find nothing to do.
Dim TidyDivisions(const Dim& dim);
Dim TidyExtremes(const Dim& dim);
Dim TidyProducts(const Dim& dim);

// The min or max of `operands`, without those that never decide it where `known` holds.
absl::StatusOr<Dim> Extreme(Atom::Kind kind, std::span<const Dim> operands,
                            std::span<const Condition* const> known = {});

// A dim seen as one min or max: `min(a, b) + 1` is the min of `a + 1` and `b + 1`.
struct Extremum {
  Atom::Kind kind;
  std::vector<Dim> operands;
};
std::optional<Extremum> AsExtremum(const Dim& dim);

// The //, %, min or max of `operands`, simplified.
absl::StatusOr<Dim> ApplyOperation(Atom::Kind kind, std::span<const Dim> operands);

// Replaces each factor of each term, and simplifies.
absl::StatusOr<Dim> ReplaceAtoms(const Dim& dim,
                                 absl::FunctionRef<absl::StatusOr<Dim>(const Atom&)> replace);

// Replaces each name for which `lookup` has a dim, and simplifies.
absl::StatusOr<Dim> ReplaceNames(const Dim& dim,
                                 absl::FunctionRef<std::optional<Dim>(const std::string&)> lookup);

}  // namespace opforge

#endif  // OPFORGE_CORE_DIM_RULES_H_
