// Runs rewrites over one function or expression, until none applies.

#ifndef OPFORGE_REWRITE_DRIVER_H_
#define OPFORGE_REWRITE_DRIVER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/rewrite/apply_rewrites.h"
#include "runtime/rewrite/index.h"
#include "runtime/rewrite/proposer.h"

namespace opforge::rewrite {

// `expr` has all its types.
absl::StatusOr<Expr> RewriteFully(const Expr& expr, const Index& index, const Setting& setting,
                                  const RewriteOptions& options);

// As ExplainRewrite, for the one rewrite of `index`. Returns whether `expr` holds `node`.
absl::StatusOr<bool> AddMismatches(const Expr& expr, const Index& index, const Setting& setting,
                                   const Expr& node, std::vector<Mismatch>& mismatches);

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_DRIVER_H_
