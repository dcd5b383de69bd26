// InlineFunctions: replaces each call of a function by the function's body.
//
// It inlines functions of the module, functions that a let binds and functions that are called
// where they are written, except those that are recursive. A function that was called and no longer
// is disappears. Each argument is still computed once, and effects keep their order. The results of
// a call keep their names.

#ifndef OPFORGE_PASSES_INLINE_FUNCTIONS_H_
#define OPFORGE_PASSES_INLINE_FUNCTIONS_H_

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/passes/traversal.h"

namespace opforge {

// `keep` picks the calls to leave as they are.
absl::StatusOr<Expr> InlineFunctions(const Expr& expr, const CallFilter& keep = {});
absl::StatusOr<Module> InlineFunctions(const Module& module, const CallFilter& keep = {});

}  // namespace opforge

#endif  // OPFORGE_PASSES_INLINE_FUNCTIONS_H_
