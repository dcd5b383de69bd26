// Putting a function's body in the place of a call of it.

#ifndef OPFORGE_PASSES_INLINE_H_
#define OPFORGE_PASSES_INLINE_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"

namespace opforge {

// The body of `function` over `args`, which must all have types. Its named dims and type parameters
// become what the arguments make them. Its variables and the names that it binds itself are new, so
// it can be inlined any number of times. Where the type of a parameter or of the result says more
// than is known of the value, a let declares it. The work does not depend on the size of `args`.
absl::StatusOr<Expr> InlineCall(const Function& function, absl::Span<const Expr> args);

}  // namespace opforge

#endif  // OPFORGE_PASSES_INLINE_H_
