#include "ops/relay/files/conventions.h"

#include <algorithm>
#include <utility>

namespace opforge::files {
namespace {

std::string_view FeatureOf(std::string_view construct) {
  constexpr std::pair<std::string_view, std::string_view> kFeatures[] = {
      {"relay.Match", "match"},          {"relay.Ref", "references"},
      {"type ", "data types"},           {"relay.Constructor", "data types"},
      {"relay.TypeData", "data types"},  {"GlobalTypeVar", "data types"},
      {"TypeCall", "data types"},        {"VirtualDevice", "virtual devices"},
      {"tir.PrimFunc", "TIR functions"},
  };
  for (const auto& [prefix, feature] : kFeatures) {
    if (construct.starts_with(prefix)) return feature;
  }
  return "such thing";
}

}  // namespace

absl::Status Unsupported(std::string_view construct) {
  return Unsupported(construct, FeatureOf(construct));
}

std::optional<std::string_view> FirstOwnType(std::span<const std::string_view> names) {
  constexpr std::string_view kPrelude[] = {"List", "Option", "Tree"};
  const bool has_prelude = std::ranges::all_of(
      kPrelude, [&](std::string_view name) { return std::ranges::count(names, name) > 0; });
  for (const std::string_view name : names) {
    const bool of_tensors =
        (name.starts_with("tensor_") || name.starts_with("static_tensor_")) && name.ends_with("_t");
    const bool known = of_tensors || name == "Storage" || std::ranges::count(kPrelude, name) > 0;
    if (!has_prelude || !known) return name;
  }
  return std::nullopt;
}

}  // namespace opforge::files
