// Equality and hashing of programs, up to the names of bound variables.
//
// Two expressions are equal if they are the same once written out as trees, so sharing makes no
// difference, and neither do spans. A free variable equals only itself. Attrs, function attributes,
// constants and the declared types of variables all count, and dims compare by their names, unless
// those are generated. Calls with effects pair one to one, so there sharing does count. Both take
// time linear in the number of distinct nodes.

#ifndef OPFORGE_PASSES_STRUCTURAL_H_
#define OPFORGE_PASSES_STRUCTURAL_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

bool StructuralEqual(const Expr& a, const Expr& b);
bool StructuralEqual(const Module& a, const Module& b);

// Equal programs have equal hashes, in every run of the same build.
uint64_t StructuralHash(const Expr& expr);
uint64_t StructuralHash(const Module& module);

// OK if they are equal. Otherwise the error gives the path to the first difference, such as
// "main.body.args[0].attrs.axis", and what each side has there.
absl::Status AssertStructuralEqual(const Expr& a, const Expr& b);
absl::Status AssertStructuralEqual(const Module& a, const Module& b);

}  // namespace opforge

#endif  // OPFORGE_PASSES_STRUCTURAL_H_
