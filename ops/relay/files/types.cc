#include "ops/relay/files/types.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/errors.h"
#include "ops/relay/files/conventions.h"

namespace opforge::files {
namespace {

constexpr int kMaxRelayDepth = 500;

using DimOperator = absl::StatusOr<Dim> (*)(const Dim&, const Dim&);

// Div and Mod truncate, which comes to the same for the sizes of a valid shape.
constexpr std::pair<std::string_view, DimOperator> kDimOperators[] = {
    {"tir.Add", dims::Add},           {"tir.Sub", dims::Sub},      {"tir.Mul", dims::Mul},
    {"tir.FloorDiv", dims::FloorDiv}, {"tir.Div", dims::FloorDiv}, {"tir.FloorMod", dims::Mod},
    {"tir.Mod", dims::Mod},           {"tir.Min", dims::Min},      {"tir.Max", dims::Max},
};

}  // namespace

absl::Status CheckRelayDepth(RelayGraph::Id id, int depth) {
  if (depth <= kMaxRelayDepth) return absl::OkStatus();
  return ValueError("node ", id, " is part of a cycle, or nests more than ", kMaxRelayDepth,
                    " deep");
}

absl::StatusOr<Dim> RelayTypes::DimOf(Id id, int depth) {
  if (graph_.kind(id) == "IntImm") return graph_.Integer(id, "value");
  if (const auto at = dims_.find(id); at != dims_.end()) return at->second;
  OPFORGE_RETURN_IF_ERROR(CheckRelayDepth(id, depth));
  OPFORGE_ASSIGN_OR_RETURN(Dim dim, ConvertDim(id, depth + 1));
  return dims_[id] = std::move(dim);
}

absl::StatusOr<Dim> RelayTypes::DimAt(Id id, std::string_view field, int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const Id child, graph_.Child(id, field));
  return DimOf(child, depth);
}

absl::StatusOr<Dim> RelayTypes::ConvertDim(Id id, int depth) {
  const std::string_view kind = graph_.kind(id);
  if (!kind.starts_with("tir.") && kind != "FloatImm") return graph_.Expect(id, "IntImm");
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view dtype, graph_.Literal(id, "dtype"));
  if (!dtype.starts_with("int") && !dtype.starts_with("uint")) return Dim::Unknown();
  if (kind == "tir.Cast") return DimAt(id, "value", depth);
  if (kind == "tir.Var" || kind == "tir.SizeVar") {
    OPFORGE_ASSIGN_OR_RETURN(std::string name, graph_.TextAt(id, "name"));
    return NewSize(std::move(name));
  }
  for (const auto& [name, apply] : kDimOperators) {
    if (kind != name) continue;
    OPFORGE_ASSIGN_OR_RETURN(const Dim a, DimAt(id, "a", depth));
    OPFORGE_ASSIGN_OR_RETURN(const Dim b, DimAt(id, "b", depth));
    return apply(a, b);
  }
  return Dim::Unknown();
}

// Relay tells variables apart by identity and lets them have any name; a Dim goes by its name.
absl::StatusOr<Dim> RelayTypes::NewSize(std::string name) {
  if (!Dim::Named(name).ok()) {
    std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
    if (!Dim::Named(name).ok()) name.insert(0, "size_");
  }
  std::string unique = name;
  while (!size_names_.try_emplace(unique, 1).second) {
    unique = absl::StrCat(name, "_", ++size_names_[name]);
  }
  return Dim::Named(unique);
}

absl::StatusOr<IndexMap> RelayTypes::IndexMapOf(Id id) {
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> index_ids, graph_.ItemsAt(id, "initial_indices"));
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> output_ids, graph_.ItemsAt(id, "final_indices"));
  std::vector<std::string> indices;
  for (const Id index : index_ids) {
    OPFORGE_ASSIGN_OR_RETURN(const Dim dim, DimOf(index));
    OPFORGE_RETURN_IF_ERROR(graph_.Charge(dim.name().size()));
    indices.emplace_back(dim.name());
  }
  std::vector<Dim> outputs;
  for (const Id output : output_ids) {
    OPFORGE_ASSIGN_OR_RETURN(outputs.emplace_back(), DimOf(output));
  }
  return IndexMap::Make(std::move(indices), std::move(outputs));
}

absl::StatusOr<Type> RelayTypes::TypeOf(Id id, int depth) {
  if (graph_.is_null(id)) return Type();
  if (const auto at = types_.find(id); at != types_.end()) return at->second;
  OPFORGE_RETURN_IF_ERROR(CheckRelayDepth(id, depth));
  OPFORGE_ASSIGN_OR_RETURN(Type type, ConvertType(id, depth + 1));
  return types_[id] = std::move(type);
}

absl::StatusOr<Type> RelayTypes::TypeAt(Id id, std::string_view field, int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const Id type, graph_.ChildOrNull(id, field));
  return TypeOf(type, depth);
}

absl::StatusOr<std::vector<Ref<TypeVar>>> RelayTypes::TypeParamsOf(Id id, int depth) {
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> ids, graph_.ItemsAt(id, "type_params"));
  std::vector<Ref<TypeVar>> params;
  for (const Id param : ids) {
    OPFORGE_RETURN_IF_ERROR(graph_.Expect(param, "TypeVar"));
    OPFORGE_ASSIGN_OR_RETURN(const Type type, TypeOf(param, depth));
    params.emplace_back(type->As<TypeVar>());
  }
  return params;
}

absl::StatusOr<Type> RelayTypes::ConvertType(Id id, int depth) {
  const std::string_view kind = graph_.kind(id);
  if (kind == "relay.TensorType") return ConvertTensorType(id);
  if (kind == "TupleType" || kind == "FuncType") return ConvertCompoundType(id, depth);
  if (kind == "IncompleteType") return Type();
  if (kind != "TypeVar") return Unsupported(kind);
  OPFORGE_ASSIGN_OR_RETURN(std::string name, graph_.TextAt(id, "name_hint"));
  return TypeVar::Make(std::move(name));
}

absl::StatusOr<Type> RelayTypes::ConvertTensorType(Id id) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view name, graph_.Literal(id, "dtype"));
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, ParseDType(name));
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> ids, graph_.ItemsAt(id, "shape"));
  std::vector<Dim> shape(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(shape[i], DimOf(ids[i]));
  }
  return TensorType::Make(shape, dtype);
}

absl::StatusOr<Type> RelayTypes::ConvertCompoundType(Id id, int depth) {
  const bool is_tuple = graph_.kind(id) == "TupleType";
  OPFORGE_ASSIGN_OR_RETURN(const auto ids, graph_.ItemsAt(id, is_tuple ? "fields" : "arg_types"));
  std::vector<Type> parts(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(parts[i], TypeOf(ids[i], depth));
  }
  if (std::ranges::any_of(parts, [](const Type& part) { return !part; })) return Type();
  if (is_tuple) return TupleType::Make(std::move(parts));
  OPFORGE_ASSIGN_OR_RETURN(Type result, TypeAt(id, "ret_type", depth));
  OPFORGE_ASSIGN_OR_RETURN(auto params, TypeParamsOf(id, depth));
  if (!result) return Type();
  return FuncType::Make(std::move(parts), std::move(result), std::move(params));
}

}  // namespace opforge::files
