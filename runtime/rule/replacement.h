// Runs the compiled code of a rewrite.

#ifndef OPFORGE_RULE_REPLACEMENT_H_
#define OPFORGE_RULE_REPLACEMENT_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/facts.h"
#include "opforge/ir/expr.h"

namespace opforge::rule {

struct Replacement {
  // Null if the code declines, or reads the rank of a tensor that has none.
  Expr expr;
  // The line of the code at which it ended.
  int32_t line = 0;
};

// `values` are typed, or null where an input is left out. `names` are what errors call them, and
// `attrs` are their attrs where they are calls. Comparisons of dims rely on `facts`, if given.
absl::StatusOr<Replacement> RunReplacement(const Code& code, std::span<const Input> names,
                                           std::span<const ExprNode* const> values,
                                           const void* const* attrs, const Facts* facts = nullptr);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_REPLACEMENT_H_
