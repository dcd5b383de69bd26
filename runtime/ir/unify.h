// The operations on types that checking and inference are made of.

#ifndef OPFORGE_IR_UNIFY_H_
#define OPFORGE_IR_UNIFY_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/type.h"
#include "opforge/core/type_dims.h"

namespace opforge {

// For two types that must be equal: what both say together, or an error if they certainly differ.
// Either may be null or incomplete.
absl::StatusOr<Type> UnifyTypes(const Type& a, const Type& b);

// The type of a value that is either an `a` or a `b`. Dims that are not alike become unknown; a
// different rank, dtype or number is an error.
absl::StatusOr<Type> JoinTypes(const Type& a, const Type& b);

// As JoinTypes, but different numbers become unknown too, and different ranks an unknown rank.
absl::StatusOr<Type> WidenTypes(const Type& a, const Type& b);

// What a function's named dims and type parameters stand for in one call.
struct TypeBindings {
  DimBindings dims;
  // A null type marks a parameter that is not bound yet. Other type variables match only
  // themselves.
  std::vector<std::pair<const TypeVar*, Type>> vars = {};
  // Keeps alive the variables that matching has added.
  std::vector<Ref<TypeVar>> made = {};
};

// Extends `bindings` so that each of `patterns` describes the type beside it in `actuals`, or fails
// if it certainly cannot. Null types are skipped. A name is solved where it stands alone or in a
// linear expression, such as `2 * k + 1`.
absl::Status MatchTypes(absl::Span<const Type> patterns, absl::Span<const Type> actuals,
                        TypeBindings& bindings);

// The names and type parameters that a function type has as its own are neither replaced nor
// captured.
absl::StatusOr<Type> SubstituteType(const Type& type, const TypeBindings& bindings);

// A name like `name` that is not `taken`.
std::string UnusedName(const std::string& name, const DimNames& taken);

// The bindings of a call of a `callee` with `args`, some of which may be null. A name of the
// callee's parameters that they leave open is bound to unknown. A type parameter that they leave
// open is bound to a new type variable.
absl::StatusOr<TypeBindings> BindCall(const FuncType& callee, absl::Span<const Type> args);

// What the result_names of a function become in the result of a call.
enum class ResultNames { kUnknown, kNew };

// The type of a call of `callee`, which is an error unless that is a function type. A function that
// it returns is generic in the type parameters that the call leaves open.
absl::StatusOr<Type> ResultOfCall(const Type& callee, absl::Span<const Type> args,
                                  ResultNames names = ResultNames::kUnknown);

// The type of field `index` of `tuple`, which is an error unless that is a tuple type.
absl::StatusOr<Type> FieldOfTuple(const Type& tuple, int64_t index);

}  // namespace opforge

#endif  // OPFORGE_IR_UNIFY_H_
