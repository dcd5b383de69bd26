// Arithmetic and comparison of dims.
//
//   OPFORGE_ASSIGN_OR_RETURN(Dim twice, dims::Mul(k, 2));
//   dims::FloorDiv(twice, 2);  // k
//   dims::Less(k, 0);          // Truth::kFalse, as names are never negative
//   dims::Less(k, 5);          // Truth::kUndecided
//
// // and % round as in Python. An unknown operand gives an unknown result, except that 0 times
// anything is 0. A division by zero, a 64-bit overflow or an expression past kMaxDimSize is an
// error.

#ifndef OPFORGE_CORE_DIM_MATH_H_
#define OPFORGE_CORE_DIM_MATH_H_

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "opforge/core/dim.h"

namespace opforge {

// What each named size stands for.
using DimBindings = std::map<std::string, Dim, std::less<>>;
using DimNames = std::set<std::string, std::less<>>;

namespace dims {

absl::StatusOr<Dim> Add(const Dim& a, const Dim& b);
absl::StatusOr<Dim> Sub(const Dim& a, const Dim& b);
absl::StatusOr<Dim> Mul(const Dim& a, const Dim& b);
absl::StatusOr<Dim> FloorDiv(const Dim& a, const Dim& b);
absl::StatusOr<Dim> Mod(const Dim& a, const Dim& b);
absl::StatusOr<Dim> Min(const Dim& a, const Dim& b);
absl::StatusOr<Dim> Max(const Dim& a, const Dim& b);

// kTrue and kFalse hold for every value of the names. An unknown dim may be any number at all.
Truth Equal(const Dim& a, const Dim& b);
Truth Less(const Dim& a, const Dim& b);

// For dims that must be equal: the more telling one (a number, then an expression, then unknown),
// or nullopt if they certainly differ.
std::optional<Dim> Unify(const Dim& a, const Dim& b);

// Replaces all the names in `bindings` at once. Other names stay.
absl::StatusOr<Dim> Substitute(const Dim& dim, const DimBindings& bindings);

// Adds the names in `dim` to `names`.
void CollectNames(const Dim& dim, DimNames& names);

}  // namespace dims
}  // namespace opforge

#endif  // OPFORGE_CORE_DIM_MATH_H_
