// Simplify: a smaller program that gives the same results.
//
//   OPFORGE_ASSIGN_OR_RETURN(Module model, Load("model.onnx"));
//   OPFORGE_ASSIGN_OR_RETURN(model, Simplify(model));
//
// It inlines functions, drops what is unused, folds what is known, merges what is equal, and
// applies the rewrites that have `simplifies: true` in the op sets that the program calls.
//
// The result has the same parameters, effects and versions of op sets, and is right at every size
// that the program accepts. It may accept more sizes, since a call that goes takes its checks
// along.

#ifndef OPFORGE_REWRITE_SIMPLIFY_H_
#define OPFORGE_REWRITE_SIMPLIFY_H_

#include <vector>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/rewrite/apply_rewrites.h"

namespace opforge {

struct SimplifyOptions {
  // If not null, each application of a rewrite is appended to it.
  std::vector<Firing>* report = nullptr;
};

absl::StatusOr<Expr> Simplify(const Expr& expr, const SimplifyOptions& options = {});
absl::StatusOr<Module> Simplify(const Module& module, const SimplifyOptions& options = {});

}  // namespace opforge

#endif  // OPFORGE_REWRITE_SIMPLIFY_H_
