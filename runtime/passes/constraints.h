// The conditions that a program puts on its named sizes.
//
//   OPFORGE_ASSIGN_OR_RETURN(std::vector<Condition> conditions, Constraints(module));
//   for (const Condition& condition : conditions) condition.ToString();  // "seq <= 512"
//
// They come from what rules assert, from arguments that must fit a function's parameters, and from
// declared types. Each is simplified, and left out if the others imply it. Those inside a branch,
// or inside a function that the program does not call itself, such as the body of a loop, stay
// there.

#ifndef OPFORGE_PASSES_CONSTRAINTS_H_
#define OPFORGE_PASSES_CONSTRAINTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/condition.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

// Both infer types first. For a Function they are those of a call of it, and for a module those of
// `main`. A parameter's dim that follows from other parameters is listed first, as in
// `mask.shape[1] == past + seq`.
absl::StatusOr<std::vector<Condition>> Constraints(const Expr& expr);
absl::StatusOr<std::vector<Condition>> Constraints(const Module& module);

}  // namespace opforge

#endif  // OPFORGE_PASSES_CONSTRAINTS_H_
