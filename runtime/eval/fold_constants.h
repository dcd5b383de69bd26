// FoldConstants: replaces each call whose arguments are all constant by its value.
//
// It also takes fields out of tuples, picks the branch of an `if` on a constant, and inlines lets
// of constants. Types are inferred first. A call is left in place if its op cannot run, or has the
// op attribute "TOpIsStateful", or if running it fails: it may lie in a branch that is never
// taken.

#ifndef OPFORGE_EVAL_FOLD_CONSTANTS_H_
#define OPFORGE_EVAL_FOLD_CONSTANTS_H_

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

absl::StatusOr<Expr> FoldConstants(const Expr& expr);
absl::StatusOr<Module> FoldConstants(const Module& module);

}  // namespace opforge

#endif  // OPFORGE_EVAL_FOLD_CONSTANTS_H_
