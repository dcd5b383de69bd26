// The dim names that belong to one call of a function, or to one evaluation of a let.

#ifndef OPFORGE_IR_LOCAL_NAMES_H_
#define OPFORGE_IR_LOCAL_NAMES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/dim_math.h"
#include "opforge/ir/expr.h"

namespace opforge {

// The type of a function over `body`, whose parameters and result have these types. `declared` is
// its declared result type, or null. A name that is first seen there or in the type of a let is
// among the type's result_names.
absl::StatusOr<Type> TypeOfFunction(std::vector<Type> params, const Type& result,
                                    const ExprNode& body, const Type& declared,
                                    std::vector<Ref<TypeVar>> type_params);

// What the generated names in a let's `declared` type stand for outside the let, where its `value`
// does not have those very names.
DimBindings RenamedByLet(const Type& declared, const Type& value);

}  // namespace opforge

#endif  // OPFORGE_IR_LOCAL_NAMES_H_
