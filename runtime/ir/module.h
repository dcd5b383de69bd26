// Module: named functions, which call each other through GlobalVars.
//
//   OPFORGE_ASSIGN_OR_RETURN(Module module, Module::Make({{"main", function}}));
//   OPFORGE_ASSIGN_OR_RETURN(module, InferType(module));

#ifndef OPFORGE_IR_MODULE_H_
#define OPFORGE_IR_MODULE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "opforge/core/attrs.h"
#include "opforge/ir/expr.h"

namespace opforge {

class Module {
 public:
  using Functions = std::map<std::string, Ref<Function>, std::less<>>;
  // From the name of an op set to one of its versions.
  using SetVersions = std::map<std::string, int32_t, std::less<>>;

  Module() = default;

  // `attrs` is a DictAttrs, or null.
  static absl::StatusOr<Module> Make(Functions functions, Attrs attrs = {},
                                     SetVersions versions = {});

  // In the order of their names.
  const Functions& functions() const { return functions_; }
  // A DictAttrs, or null if there are no attributes.
  const Attrs& attrs() const { return attrs_; }
  // The versions that it was loaded at, which a file that is saved from it keeps if it can. A set
  // that is absent is at its newest. They take no part in equality.
  const SetVersions& versions() const { return versions_; }

  absl::StatusOr<Ref<Function>> Get(std::string_view name) const;

  // A new module in which `name` is added or replaced.
  absl::StatusOr<Module> With(std::string name, Ref<Function> function) const;
  // A module with these functions, and this one's attributes and versions.
  absl::StatusOr<Module> WithFunctions(Functions functions) const;

 private:
  Functions functions_;
  Attrs attrs_;
  SetVersions versions_;
};

}  // namespace opforge

#endif  // OPFORGE_IR_MODULE_H_
