// The parts of unify.h that combine two types. Matching a call is in match.cc.

#include "opforge/ir/unify.h"

#include <optional>

#include "opforge/core/errors.h"
#include "opforge/ir/type_relation.h"

namespace opforge {
namespace {

// Named after the public functions.
enum class Mode { kUnify, kJoin, kWiden };

std::optional<Dim> CombineDims(const Dim& a, const Dim& b, Mode mode) {
  if (mode == Mode::kUnify) return dims::Unify(a, b);
  if (a == b) return a;
  if (mode == Mode::kJoin && a.is_number() && b.is_number()) return std::nullopt;
  return Dim::Unknown();
}

// Gives nullopt if the types do not fit together.
std::optional<Type> Combine(const Type& a, const Type& b, Mode mode);

std::optional<std::vector<Type>> CombineParts(const CompoundType& a, const CompoundType& b,
                                              Mode mode) {
  if (a.parts().size() != b.parts().size()) return std::nullopt;
  std::vector<Type> parts;
  for (size_t i = 0; i < a.parts().size(); ++i) {
    std::optional<Type> part = Combine(a.parts()[i], b.parts()[i], mode);
    if (!part) return std::nullopt;
    parts.push_back(*std::move(part));
  }
  return parts;
}

std::optional<Type> IfMade(absl::StatusOr<Type> made) {
  return made.ok() ? std::optional<Type>(*std::move(made)) : std::nullopt;
}

std::optional<Type> CombineTensors(const TensorType& a, const TensorType& b, Mode mode) {
  if (a.dtype() != b.dtype()) return std::nullopt;
  if (a.rank() != b.rank()) {
    return mode == Mode::kWiden ? std::optional<Type>(UnrankedType::Make(a.dtype())) : std::nullopt;
  }
  std::vector<Dim> shape;
  for (int i = 0; i < a.rank(); ++i) {
    std::optional<Dim> dim = CombineDims(a.shape()[i], b.shape()[i], mode);
    if (!dim) return std::nullopt;
    shape.push_back(*std::move(dim));
  }
  return IfMade(TensorType::Make(shape, a.dtype()));
}

// Calls `b` as an `a` would be called, which lines up their names and type parameters.
std::optional<Type> CombineFunctions(const FuncType& a, const Type& b, Mode mode) {
  // Where either will do, a generic function is used at the type of the other.
  if (mode != Mode::kUnify && a.type_params().size() > b->As<FuncType>()->type_params().size()) {
    return CombineFunctions(*b->As<FuncType>(), Type(&a), mode);
  }
  const absl::StatusOr<Type> called = ResultOfCall(b, a.arg_types());
  if (!called.ok()) return std::nullopt;
  std::optional<Type> result = Combine(a.ret_type(), *called, mode);
  if (!result) return std::nullopt;
  return IfMade(FuncType::Make({a.arg_types().begin(), a.arg_types().end()}, *std::move(result),
                               {a.type_params().begin(), a.type_params().end()}, {},
                               a.result_names()));
}

std::optional<Type> Combine(const Type& a, const Type& b, Mode mode) {
  if (!a || !b) return a ? a : b;
  if (TypesEqual(a, b)) return a;
  if (a->kind() == TypeKind::kUnranked || b->kind() == TypeKind::kUnranked) {
    if (DTypeOfTensor(a.get()) != DTypeOfTensor(b.get())) return std::nullopt;
    return (a->kind() == TypeKind::kUnranked) == (mode == Mode::kUnify) ? b : a;
  }
  if (a->kind() != b->kind()) return std::nullopt;
  if (const auto* tensor = a->As<TensorType>()) {
    return CombineTensors(*tensor, *b->As<TensorType>(), mode);
  }
  if (const auto* function = a->As<FuncType>()) return CombineFunctions(*function, b, mode);
  if (const CompoundType* container = AsCompound(*a)) {
    if (auto parts = CombineParts(*container, *AsCompound(*b), mode)) {
      return IfMade(MakeContainerType(a->kind(), *std::move(parts)));
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Type> UnifyTypes(const Type& a, const Type& b) {
  if (std::optional<Type> both = Combine(a, b, Mode::kUnify)) return *std::move(both);
  return TypeCheckError(ToString(a), " does not match ", ToString(b));
}

absl::StatusOr<Type> JoinTypes(const Type& a, const Type& b) {
  if (std::optional<Type> either = Combine(a, b, Mode::kJoin)) return *std::move(either);
  return TypeCheckError("the branches of an if have different types, ", ToString(a), " and ",
                        ToString(b));
}

absl::StatusOr<Type> WidenTypes(const Type& a, const Type& b) {
  if (std::optional<Type> either = Combine(a, b, Mode::kWiden)) return *std::move(either);
  return TypeCheckError("no type holds both ", ToString(a), " and ", ToString(b));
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
