// ExpandBodies: replaces each call of an op that has a `body` by that body, until none is left.
//
// Types are inferred first. A body sees the arguments' static types, so one that needs a dim as a
// number fails on a symbolic one: bind the dims first.

#ifndef OPFORGE_PASSES_EXPAND_BODIES_H_
#define OPFORGE_PASSES_EXPAND_BODIES_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/ir/op.h"

namespace opforge {

absl::StatusOr<Expr> ExpandBodies(const Expr& expr);
absl::StatusOr<Module> ExpandBodies(const Module& module);

// One level of one typed call. It is an error if `body` gives another type than the op's rule did.
absl::StatusOr<Expr> ExpandCall(const Call& call, const Body& body);

}  // namespace opforge

#endif  // OPFORGE_PASSES_EXPAND_BODIES_H_
