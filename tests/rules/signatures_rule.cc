#include <span>

#include "signatures/signatures.decl.h"

namespace opforge::signatures::rules {

absl::StatusOr<Type> Native(const TensorType& x, std::span<const Type> items, const FuncType& f) {
  if (x.rank() != 1) return ValueError("x must be a vector");
  return TupleType::Make({Type(&x), items[0], f.ret_type()});
}

}  // namespace opforge::signatures::rules
