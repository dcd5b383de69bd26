// The dims within a type: visiting them, replacing them, and the names that they hold.

#ifndef OPFORGE_CORE_TYPE_DIMS_H_
#define OPFORGE_CORE_TYPE_DIMS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/facts.h"
#include "opforge/core/type.h"

namespace opforge {

// Both go through the dims that are not numbers, from left to right. They do not enter function
// types, whose names may be their own. `type` may be null or incomplete.
void ForEachDim(const Type& type, absl::FunctionRef<void(const Dim&)> visit);
// Returns `type` itself if no dim changes.
absl::StatusOr<Type> MapDims(const Type& type,
                             absl::FunctionRef<absl::StatusOr<Dim>(const Dim&)> replace);

// `type` with each dim as short as `facts` can make it. With kKeep, a dim that is just a name
// stays, even if the facts equate it with a number or another name.
enum class BareNames : uint8_t { kSimplify, kKeep };
absl::StatusOr<Type> SimplifyDims(const Type& type, const Facts& facts,
                                  BareNames names = BareNames::kSimplify);

// Adds the names in `type`, also those in its function types, except their result_names.
void CollectDimNames(const Type& type, DimNames& names);

}  // namespace opforge

#endif  // OPFORGE_CORE_TYPE_DIMS_H_
