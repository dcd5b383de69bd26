#include <cstdint>
#include <iterator>
#include <span>

#include "language/language.decl.h"

namespace opforge::language::rules {

absl::StatusOr<Type> Native(const TensorType& first, std::span<const TensorType* const> parts,
                            const Type& anything, const TensorType* last,
                            const WindowAttrs& attrs) {
  if (first.rank() != 1) return ValueError("first must be a vector");
  const int64_t last_rank = last != nullptr ? last->rank() : 0;
  OPFORGE_ASSIGN_OR_RETURN(Type tensor, TensorType::Make({first.shape()[0], std::ssize(parts),
                                                          attrs.sizes[0], last_rank},
                                                         first.dtype()));
  return TupleType::Make({tensor, anything});
}

}  // namespace opforge::language::rules
