// Work on the few nodes that replace one call, at a cost that does not depend on its arguments.

#ifndef OPFORGE_PASSES_REPLACEMENT_H_
#define OPFORGE_PASSES_REPLACEMENT_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "opforge/passes/traversal.h"

namespace opforge {

// As Rewrite, but `operands`, the fields of those that are tuples, and all below stay as they are.
absl::StatusOr<Expr> RewriteAbove(const Expr& expr, absl::Span<const Expr> operands,
                                  Rewriter rewrite);

// `replacement`, which is built over the arguments of `call`, with the place of `call` on each new
// call. The calls that give its results also get the label: the names of those results and, for the
// first of them, the name and metadata of the node.
absl::StatusOr<Expr> InheritSpan(const Call& call, const Expr& replacement);

// The same from any span, which may be null, for the nodes above those that `is_old` accepts.
using NodeTest = absl::FunctionRef<bool(const ExprNode&)>;
absl::StatusOr<Expr> InheritSpan(const Ref<Span>& span, const Expr& replacement, NodeTest is_old);

// `span`, which may be null, with only the name of result `index` in its label.
Ref<Span> SpanForResult(const Ref<Span>& span, size_t index);

}  // namespace opforge

#endif  // OPFORGE_PASSES_REPLACEMENT_H_
