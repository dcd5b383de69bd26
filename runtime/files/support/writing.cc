#include "opforge/files/support/writing.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "opforge/core/errors.h"
#include "opforge/core/reflection.h"

namespace opforge::files {
namespace {

bool MayHoldNan(const ValueType& type, const void* data) {
  switch (type.kind) {
    case ValueKind::kFloat:
      return std::isnan(StoredAs<double>(data));
    case ValueKind::kTensor:
    case ValueKind::kDict:
      return true;
    case ValueKind::kStruct:
      return std::ranges::any_of(type.struct_type->fields, [&](const Field& field) {
        return MayHoldNan(*field.type, FieldOf(data, field));
      });
    case ValueKind::kList:
    case ValueKind::kOptional:
      for (size_t i = 0, size = SizeOf(type, data); i < size; ++i) {
        if (MayHoldNan(*type.element, ElementAt(type, data, i))) return true;
      }
      return false;
    default:
      return false;
  }
}

}  // namespace

absl::Status CheckNotNull(const Object& object) {
  const auto is_null = []<typename T>(const T& held) {
    if constexpr (std::is_same_v<T, Module>) {
      return false;
    } else {
      return !held;
    }
  };
  if (std::visit(is_null, object)) return ValueError("there is nothing to write: it is null");
  return absl::OkStatus();
}

std::vector<Expr> RootsOf(const Object& object) {
  std::vector<Expr> roots;
  if (const auto* expr = std::get_if<Expr>(&object)) roots.push_back(*expr);
  if (const auto* module = std::get_if<Module>(&object)) {
    for (const auto& [name, function] : module->functions()) roots.emplace_back(function);
  }
  return roots;
}

bool EqualMeansAlike(const Attrs& attrs) {
  return !MayHoldNan(StructOf(attrs.type()), attrs.data());
}

}  // namespace opforge::files
