#include "opforge/core/type_dims.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "opforge/core/errors.h"

namespace opforge {
namespace {

bool HasDimsToVisit(const Type& type) {
  return type && (type->has_names() || type->has_unknown_dims()) && type->kind() != TypeKind::kFunc;
}

}  // namespace

void ForEachDim(const Type& type, absl::FunctionRef<void(const Dim&)> visit) {
  if (!HasDimsToVisit(type)) return;
  if (const auto* tensor = type->As<TensorType>()) {
    for (const Dim& dim : tensor->shape()) {
      if (!dim.is_number()) visit(dim);
    }
  } else if (const CompoundType* container = AsCompound(*type)) {
    for (const Type& part : container->parts()) ForEachDim(part, visit);
  }
}

absl::StatusOr<Type> MapDims(const Type& type,
                             absl::FunctionRef<absl::StatusOr<Dim>(const Dim&)> replace) {
  if (!HasDimsToVisit(type)) return type;
  if (const auto* tensor = type->As<TensorType>()) {
    absl::InlinedVector<Dim, 8> shape(tensor->shape().begin(), tensor->shape().end());
    for (Dim& dim : shape) {
      if (dim.is_number()) continue;
      OPFORGE_ASSIGN_OR_RETURN(dim, replace(dim));
    }
    if (std::ranges::equal(shape, tensor->shape())) return type;
    return TensorType::Make(std::span<const Dim>(shape), tensor->dtype());
  }
  const CompoundType* container = AsCompound(*type);
  if (container == nullptr) return type;
  std::vector<Type> parts;
  for (const Type& part : container->parts()) {
    OPFORGE_ASSIGN_OR_RETURN(parts.emplace_back(), MapDims(part, replace));
  }
  if (std::ranges::equal(parts, container->parts())) return type;
  return MakeContainerType(type->kind(), std::move(parts));
}

absl::StatusOr<Type> SimplifyDims(const Type& type, const Facts& facts, BareNames names) {
  if (facts.empty()) return type;
  return MapDims(type, [&](const Dim& dim) {
    return names == BareNames::kKeep && !dim.name().empty() ? dim : facts.Simplify(dim);
  });
}

void CollectDimNames(const Type& type, DimNames& names) {
  if (!type || !type->has_names() || type->kind() == TypeKind::kVar) return;
  if (const auto* tensor = type->As<TensorType>()) {
    for (const Dim& dim : tensor->shape()) dims::CollectNames(dim, names);
    return;
  }
  const auto* function = type->As<FuncType>();
  DimNames inner;
  for (const Type& part : AsCompound(*type)->parts()) {
    CollectDimNames(part, function != nullptr ? inner : names);
  }
  if (function == nullptr) return;
  for (const std::string& name : function->result_names()) inner.erase(name);
  names.merge(inner);
}

}  // namespace opforge
