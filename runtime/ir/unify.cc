// The parts of unify.h that combine two types. Matching a call is in match.cc.

#include "opforge/ir/unify.h"

#include <optional>

#include "opforge/core/errors.h"
#include "opforge/ir/type_relation.h"

namespace opforge {
namespace {

using CombineDims = std::optional<Dim> (*)(const Dim&, const Dim&);

std::optional<Dim> JoinDims(const Dim& a, const Dim& b) {
  if (a == b) return a;
  if (a.is_number() && b.is_number()) return std::nullopt;
  return Dim::Unknown();
}

// Gives nullopt if the types do not fit together.
std::optional<Type> Combine(const Type& a, const Type& b, CombineDims combine_dims);

std::optional<std::vector<Type>> CombineParts(const CompoundType& a, const CompoundType& b,
                                              CombineDims combine_dims) {
  if (a.parts().size() != b.parts().size()) return std::nullopt;
  std::vector<Type> parts;
  for (size_t i = 0; i < a.parts().size(); ++i) {
    std::optional<Type> part = Combine(a.parts()[i], b.parts()[i], combine_dims);
    if (!part) return std::nullopt;
    parts.push_back(*std::move(part));
  }
  return parts;
}

template <typename T>
std::optional<Type> IfMade(absl::StatusOr<Ref<T>> made) {
  return made.ok() ? std::optional<Type>(*std::move(made)) : std::nullopt;
}

std::optional<Type> CombineTensors(const TensorType& a, const TensorType& b,
                                   CombineDims combine_dims) {
  if (a.dtype() != b.dtype() || a.rank() != b.rank()) return std::nullopt;
  std::vector<Dim> shape;
  for (int i = 0; i < a.rank(); ++i) {
    std::optional<Dim> dim = combine_dims(a.shape()[i], b.shape()[i]);
    if (!dim) return std::nullopt;
    shape.push_back(*std::move(dim));
  }
  return IfMade(TensorType::Make(shape, a.dtype()));
}

// Calls `b` as an `a` would be called, which lines up their names and type parameters.
std::optional<Type> CombineFunctions(const FuncType& a, const Type& b, CombineDims combine_dims) {
  const absl::StatusOr<Type> called = ResultOfCall(b, a.arg_types());
  if (!called.ok()) return std::nullopt;
  std::optional<Type> result = Combine(a.ret_type(), *called, combine_dims);
  if (!result) return std::nullopt;
  return IfMade(FuncType::Make({a.arg_types().begin(), a.arg_types().end()}, *std::move(result),
                               {a.type_params().begin(), a.type_params().end()}));
}

std::optional<Type> Combine(const Type& a, const Type& b, CombineDims combine_dims) {
  if (!a || !b) return a ? a : b;
  if (TypesEqual(a, b)) return a;
  if (a->kind() != b->kind()) return std::nullopt;
  if (const auto* tensor = a->As<TensorType>()) {
    return CombineTensors(*tensor, *b->As<TensorType>(), combine_dims);
  }
  if (const auto* function = a->As<FuncType>()) return CombineFunctions(*function, b, combine_dims);
  if (const auto* tuple = a->As<TupleType>()) {
    if (auto fields = CombineParts(*tuple, *b->As<TupleType>(), combine_dims)) {
      return IfMade(TupleType::Make(*std::move(fields)));
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Type> UnifyTypes(const Type& a, const Type& b) {
  if (std::optional<Type> both = Combine(a, b, dims::Unify)) return *std::move(both);
  return TypeCheckError(ToString(a), " does not match ", ToString(b));
}

absl::StatusOr<Type> JoinTypes(const Type& a, const Type& b) {
  if (std::optional<Type> either = Combine(a, b, JoinDims)) return *std::move(either);
  return TypeCheckError("the branches of an if have different types, ", ToString(a), " and ",
                        ToString(b));
}

absl::StatusOr<Type> FieldOfTuple(const Type& tuple, int64_t index) {
  const TupleType* type = tuple ? tuple->As<TupleType>() : nullptr;
  if (type == nullptr || static_cast<size_t>(index) >= type->fields().size()) {
    return TypeCheckError(ToString(tuple), " has no field ", index,
                          type == nullptr ? ": it is not a tuple" : "");
  }
  return type->fields()[index];
}

absl::Status TypeReporter::Assign(size_t index, Type type) {
  if (index >= types_.size()) {
    return ValueError("the relation assigns type ", index, ", but has only ", types_.size());
  }
  if (types_[index]) {
    OPFORGE_ASSIGN_OR_RETURN(type, UnifyTypes(types_[index], type));
  }
  types_[index] = std::move(type);
  return absl::OkStatus();
}

}  // namespace opforge
