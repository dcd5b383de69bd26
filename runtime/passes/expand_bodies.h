// ExpandBodies: replaces each call of an op that has a `body` by that body, until none is left.
//
// Types are inferred first. A body sees the arguments' static types, so one that needs a dim as a
// number fails on a symbolic one: bind the dims first. The new calls get the span and the label of
// the old one. A call with effects stays, unless its body has effects too.

#ifndef OPFORGE_PASSES_EXPAND_BODIES_H_
#define OPFORGE_PASSES_EXPAND_BODIES_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/ir/op.h"
#include "opforge/passes/traversal.h"

namespace opforge {

struct ExpandOptions {
  // The calls to leave as they are, also where a body makes them.
  CallFilter keep = {};
};

absl::StatusOr<Expr> ExpandBodies(const Expr& expr, const ExpandOptions& options = {});
absl::StatusOr<Module> ExpandBodies(const Module& module, const ExpandOptions& options = {});

// Expands only the calls that `filter` accepts.
using BodyFilter = absl::FunctionRef<bool(const Call&)>;
absl::StatusOr<Expr> ExpandBodies(const Expr& expr, BodyFilter filter);

// One level of `op` over typed arguments. It is an error if that does not fit `result`, the type
// that the op's rule gave.
absl::StatusOr<Expr> BuildBody(const Op& op, const Body& body, absl::Span<const Expr> args,
                               const Attrs& attrs, const Type& result);

// `replacement`, which is built over the arguments of `call`, made to compute `first` in their
// order and before any effect of its own. Those are the arguments that may run effects.
absl::StatusOr<Expr> KeepEffectsOf(const Call& call, absl::Span<const Expr> first,
                                   Expr replacement);

}  // namespace opforge

#endif  // OPFORGE_PASSES_EXPAND_BODIES_H_
