#include "opforge/ir/module.h"

#include <vector>

#include "opforge/core/literals.h"
#include "opforge/core/value.h"

namespace opforge {

absl::StatusOr<Module> Module::Make(Functions functions, Attrs attrs, SetVersions versions) {
  for (const auto& [name, function] : functions) {
    if (!function) return WrongKindError("the function ", StringLiteral(name), " is null");
  }
  if (attrs && attrs.As<DictAttrs>() == nullptr) {
    return WrongKindError("a module's attributes must be a DictAttrs, not ", NameOf(attrs.type()));
  }
  Module module;
  module.functions_ = std::move(functions);
  if (!DictOf(attrs).empty()) module.attrs_ = std::move(attrs);
  module.versions_ = std::move(versions);
  return module;
}

absl::StatusOr<Ref<Function>> Module::Get(std::string_view name) const {
  if (const auto found = functions_.find(name); found != functions_.end()) return found->second;
  std::vector<std::string_view> names;
  for (const auto& entry : functions_) names.emplace_back(entry.first);
  return absl::NotFoundError(
      absl::StrCat("the module has no function ", StringLiteral(name), DidYouMean(name, names)));
}

absl::StatusOr<Module> Module::With(std::string name, Ref<Function> function) const {
  Functions functions = functions_;
  functions.insert_or_assign(std::move(name), std::move(function));
  return WithFunctions(std::move(functions));
}

absl::StatusOr<Module> Module::WithFunctions(Functions functions) const {
  return Make(std::move(functions), attrs_, versions_);
}

}  // namespace opforge
