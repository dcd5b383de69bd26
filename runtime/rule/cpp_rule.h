// Type rules written in C++, for `rule: {cpp: Name}`.
//
//   absl::StatusOr<Type> Outer(const TensorType& a, const TensorType& b) {
//     if (a.rank() != 1 || b.rank() != 1) return ValueError("both inputs must be vectors");
//     return TensorType::Make({a.shape()[0], b.shape()[0]}, a.dtype());
//   }
//
// The generated header declares the function in `opforge::<op set>::rules`, and includes this one.
// It takes each input, and then the op's attrs if it has any:
//
//   a tensor         const TensorType&
//   optional: true   const TensorType*, null when it is left out
//   tuple: true      std::span<const TensorType* const>, empty when it is left out
//   tuple: any       const Type&, null when it is left out
//   kinds            const Type&, or std::span<const Type> with `tuple: true`
//   function: true   const FuncType&, or a pointer if it is optional
//
// It is called once all inputs have types and meet their `dtype`. Its message need not name the op.
// "opforge/core/dim_math.h" has the arithmetic on dims that may be named or unknown.

#ifndef OPFORGE_RULE_CPP_RULE_H_
#define OPFORGE_RULE_CPP_RULE_H_

#include <span>

// IWYU pragma: begin_exports
#include "opforge/core/dim_math.h"
#include "opforge/core/errors.h"
#include "opforge/core/type.h"
// IWYU pragma: end_exports
#include "opforge/rule/values.h"

namespace opforge::rule {

// The rest is for generated code, which calls such a function.
const TensorType* TensorInput(Int index);
const FuncType* FunctionInput(Int index);
std::span<const Type> AnyTupleInput(Int index);
std::span<const TensorType* const> TupleInput(Int index);
Type AnyInput(Int index);
Tensor Typed(absl::StatusOr<Type> result);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_CPP_RULE_H_
