// ExpandBodies: replaces each call of an op that has a `body` by that body, until none is left.
//
// Types are inferred first. A body sees the arguments' static types, so one that needs a dim as a
// number fails on a symbolic one: bind the dims first.

#ifndef OPFORGE_PASSES_EXPAND_BODIES_H_
#define OPFORGE_PASSES_EXPAND_BODIES_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/ir/op.h"

namespace opforge {

absl::StatusOr<Expr> ExpandBodies(const Expr& expr);
absl::StatusOr<Module> ExpandBodies(const Module& module);

// Expands only the calls that `filter` accepts.
using BodyFilter = absl::FunctionRef<bool(const Call&)>;
absl::StatusOr<Expr> ExpandBodies(const Expr& expr, BodyFilter filter);

// One level of `op` over typed arguments. It is an error if that does not fit `result`, the type
// that the op's rule gave.
absl::StatusOr<Expr> BuildBody(const Op& op, const Body& body, absl::Span<const Expr> args,
                               const Attrs& attrs, const Type& result);

}  // namespace opforge

#endif  // OPFORGE_PASSES_EXPAND_BODIES_H_
