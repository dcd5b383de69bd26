// FoldConstants: replaces each call whose value is known by that value.
//
// A value is known if the call's arguments are all constant, or if it follows from static types, as
// that of a shape does. The pass also takes fields out of tuples, picks the branch of an `if` on a
// constant, and inlines lets of constants. It computes nothing in a branch that it drops. Types are
// inferred first, and a constant gets the span of its call.
//
// A call is left in place if it has effects, if its op cannot run, if its value is too large, or if
// running it fails: it may lie in a branch that is never taken.

#ifndef OPFORGE_EVAL_FOLD_CONSTANTS_H_
#define OPFORGE_EVAL_FOLD_CONSTANTS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/passes/traversal.h"

namespace opforge {

struct FoldOptions {
  // The calls to leave as they are. It is asked only about those that could be folded.
  CallFilter keep = {};
  // By how many bytes one value may be larger than the constants that it replaces. All the values
  // of a program together may be larger by 64 times that.
  int64_t max_growth = 256 << 10;
};

absl::StatusOr<Expr> FoldConstants(const Expr& expr, const FoldOptions& options = {});
absl::StatusOr<Module> FoldConstants(const Module& module, const FoldOptions& options = {});

}  // namespace opforge

#endif  // OPFORGE_EVAL_FOLD_CONSTANTS_H_
