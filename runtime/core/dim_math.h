// Arithmetic and comparison of dims.
//
//   OPFORGE_ASSIGN_OR_RETURN(Dim twice, dims::Mul(k, 2));
//   dims::FloorDiv(twice, 2);  // k
//   dims::Less(k, 0);          // Truth::kFalse, as names are never negative
//   dims::Less(k, 5);          // Truth::kUndecided
//
// // and % round as in Python. An unknown operand gives an unknown result, except that 0 times
// anything is 0. A division by zero, a 64-bit overflow or an expression past kMaxDimSize is an
// error. Simplification takes sizes to be below 2**50, and no divisor to be zero.

#ifndef OPFORGE_CORE_DIM_MATH_H_
#define OPFORGE_CORE_DIM_MATH_H_

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/dim.h"

namespace opforge {

// What each named size stands for.
using DimBindings = std::map<std::string, Dim, std::less<>>;
using DimNames = std::set<std::string, std::less<>>;

// Whether opforge made this name, for a size that depends on data: `_d7`, or `_s0` in a file.
bool IsGeneratedName(std::string_view name);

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

// The dim to which both broadcast, or nullopt if they certainly do not. It is exact at every size
// at which they do, 0 included.
std::optional<Dim> Broadcast(const Dim& a, const Dim& b);

// Replaces all the names in `bindings` at once. Other names stay.
absl::StatusOr<Dim> Substitute(const Dim& dim, const DimBindings& bindings);

// Adds the names in `dim` to `names`.
void CollectNames(const Dim& dim, DimNames& names);

// A generated name that this process has not used, and the one with a given number in a file.
Dim NewName();
Dim SavedName(int64_t number);
bool HasGeneratedName(const Dim& dim);

// How many terms and factors the dim has, written out in full.
int SizeOf(const Dim& dim);

// The top of a dim's tree. `op` is "+", "*", "min" or "max" with two or more operands, "//" or "%"
// with two, or "name", "number" or "unknown" with none.
struct Node {
  std::string_view op;
  std::vector<Dim> operands = {};
};
Node Decompose(const Dim& dim);

}  // namespace dims
}  // namespace opforge

#endif  // OPFORGE_CORE_DIM_MATH_H_
