// The parts of unify.h that replace names and type variables.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

absl::StatusOr<std::vector<Type>> SubstituteAll(std::span<const Type> types,
                                                const TypeBindings& bindings) {
  std::vector<Type> result;
  for (const Type& type : types) {
    OPFORGE_ASSIGN_OR_RETURN(result.emplace_back(), SubstituteType(type, bindings));
  }
  return result;
}

// The names in a function's argument types, its result_names and its type parameters are its own.
absl::StatusOr<Type> SubstituteInFunction(const FuncType& function, TypeBindings bindings) {
  std::vector<std::string> local = function.result_names();
  DimNames own(local.begin(), local.end());
  for (const Type& arg : function.arg_types()) CollectDimNames(arg, own);
  for (const std::string& name : own) bindings.dims.erase(name);
  for (const Ref<TypeVar>& param : function.type_params()) {
    std::erase_if(bindings.vars, [&](const auto& pair) { return pair.first == param.get(); });
  }
  // An own name that a replacement holds would capture it, so it is renamed.
  DimNames taken;
  CollectDimNames(function.ret_type(), taken);
  DimNames incoming;
  for (const auto& [name, dim] : bindings.dims) {
    if (taken.contains(name)) dims::CollectNames(dim, incoming);
  }
  for (const auto& [variable, type] : bindings.vars) {
    if (!own.empty()) CollectDimNames(type, incoming);
  }
  taken.insert(own.begin(), own.end());
  taken.insert(incoming.begin(), incoming.end());
  for (const std::string& name : own) {
    if (!incoming.contains(name)) continue;
    const std::string& other = *taken.insert(UnusedName(name, taken)).first;
    std::ranges::replace(local, name, other);
    OPFORGE_ASSIGN_OR_RETURN(bindings.dims[name], Dim::Named(other));
  }
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> args, SubstituteAll(function.arg_types(), bindings));
  OPFORGE_ASSIGN_OR_RETURN(Type result, SubstituteType(function.ret_type(), bindings));
  return FuncType::Make(std::move(args), std::move(result),
                        {function.type_params().begin(), function.type_params().end()}, {}, local);
}

}  // namespace

std::string UnusedName(const std::string& name, const DimNames& taken) {
  if (IsGeneratedName(name)) return std::string(dims::NewName().name());
  for (int64_t number = 1;; ++number) {
    std::string other = absl::StrCat(name, "_", number);
    if (!taken.contains(other)) return other;
  }
}

absl::StatusOr<Type> SubstituteType(const Type& type, const TypeBindings& bindings) {
  if (!type || !type->has_names() || (bindings.dims.empty() && bindings.vars.empty())) return type;
  if (type->kind() == TypeKind::kTensor) {
    return MapDims(type, [&](const Dim& dim) { return dims::Substitute(dim, bindings.dims); });
  }
  if (const auto* function = type->As<FuncType>()) return SubstituteInFunction(*function, bindings);
  if (const CompoundType* container = AsCompound(*type)) {
    OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> parts, SubstituteAll(container->parts(), bindings));
    return MakeContainerType(type->kind(), std::move(parts));
  }
  for (const auto& [variable, bound] : bindings.vars) {
    if (variable == type.get() && bound) return bound;
  }
  return type;
}

}  // namespace opforge
