// InferType: solves the types that were not known when a program was built.
//
//   Ref<Var> weight = Var::Make("weight");  // No type: the rule of the op that uses it will say.
//   ...
//   OPFORGE_ASSIGN_OR_RETURN(function, InferType(function));
//   function->param(1).checked_type();
//
// The result is a program in which every node has a type. A variable that had none is replaced by
// one that has, under the same name; whatever was already typed is kept as it is. Types flow
// through tuples, lets and calls in both directions. An untyped parameter takes its type from the
// first call of its function. What stays unsolved is an error that names the variable.

#ifndef OPFORGE_PASSES_INFER_TYPE_H_
#define OPFORGE_PASSES_INFER_TYPE_H_

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/passes/scopes.h"

namespace opforge {

absl::StatusOr<Expr> InferType(const Expr& expr);
absl::StatusOr<Ref<Function>> InferType(const Ref<Function>& function);

// It is also an error if a function has a free variable, or names a global that the module lacks.
absl::StatusOr<Module> InferType(const Module& module);

// Fails if the graph has a free variable.
absl::Status CheckClosed(const ScopedGraph& graph);

}  // namespace opforge

#endif  // OPFORGE_PASSES_INFER_TYPE_H_
