// Runs rewrites over one function or expression, until none applies.

#ifndef OPFORGE_REWRITE_DRIVER_H_
#define OPFORGE_REWRITE_DRIVER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/rewrite/apply_rewrites.h"
#include "runtime/rewrite/index.h"
#include "runtime/rewrite/proposer.h"
#include "runtime/rewrite/reducer.h"

namespace opforge::rewrite {

Setting SettingOf(const Expr& expr, bool keep_versions);
Setting SettingOf(const Module& module, bool keep_versions);

// The expression itself, or the functions of a module.
std::vector<Expr> PartsOf(const Expr& expr);
std::vector<Expr> PartsOf(const Module& module);

// Rewrites, with a Reducer working in step. `report` may be null.
absl::StatusOr<Expr> Sweep(const ScopedGraph& program, const opforge::Effects& effects,
                           Allowance& allowance, const Index& index, const Setting& setting,
                           std::vector<Firing>* report);

// `expr` has all its types.
absl::StatusOr<Expr> RewriteFully(const Expr& expr, const Index& index, const Setting& setting,
                                  const RewriteOptions& options);

// As ExplainRewrite, for the one rewrite of `index`. Returns whether `expr` holds `node`.
absl::StatusOr<bool> AddMismatches(const Expr& expr, const Index& index, const Setting& setting,
                                   const Expr& node, std::vector<Mismatch>& mismatches);

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_DRIVER_H_
