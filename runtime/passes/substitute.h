// Free variables and named dims: finding them, and replacing them.

#ifndef OPFORGE_PASSES_SUBSTITUTE_H_
#define OPFORGE_PASSES_SUBSTITUTE_H_

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/dim_math.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

// The variables that `expr` uses without binding them, in the order of their first use.
absl::StatusOr<std::vector<Ref<Var>>> FreeVars(const Expr& expr);

// Replaces free variables, all at once and without capture. If `expr` is a Function, its parameters
// can be replaced too: they leave the parameter list, or stay in place if replaced by a new Var.
// A named dim that only the replaced variables have becomes the dim of the replacement.
absl::StatusOr<Expr> Substitute(const Expr& expr,
                                absl::Span<const std::pair<Ref<Var>, Expr>> replacements);

// Replaces named dims, in types and in attrs, and checks the result. Names belong to a function, so
// a nested function whose parameters introduce the name keeps it, and renames one of its own
// that a replacement holds. A name that does not occur is an
// error. In a module, the names are those of `main`.
absl::StatusOr<Expr> BindDims(const Expr& expr, const DimBindings& bindings);
absl::StatusOr<Module> BindDims(const Module& module, const DimBindings& bindings);

// The attrs with the names in their `dim` fields replaced. The same attrs if they have none.
absl::StatusOr<Attrs> BindDims(const Attrs& attrs, const DimBindings& bindings);

}  // namespace opforge

#endif  // OPFORGE_PASSES_SUBSTITUTE_H_
