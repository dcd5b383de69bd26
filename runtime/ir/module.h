// Module: named functions, which call each other through GlobalVars.
//
//   OPFORGE_ASSIGN_OR_RETURN(Module module, Module::Make({{"main", function}}));
//   OPFORGE_ASSIGN_OR_RETURN(module, InferType(module));

#ifndef OPFORGE_IR_MODULE_H_
#define OPFORGE_IR_MODULE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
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
  const Functions& functions() const;
  size_t size() const { return size_; }
  // A DictAttrs, or null if there are no attributes.
  const Attrs& attrs() const { return attrs_; }
  // The versions that it was loaded at, which a file that is saved from it keeps if it can. A set
  // that is absent is at its newest. They take no part in equality.
  const SetVersions& versions() const { return versions_; }

  // Find gives null where Get gives an error that suggests a name.
  const Function* Find(std::string_view name) const;
  absl::StatusOr<Ref<Function>> Get(std::string_view name) const;

  // A new module in which `name` is added or replaced. It takes logarithmic time, as Find does.
  absl::StatusOr<Module> With(const std::string& name, const Ref<Function>& function) const;
  // A module with these functions, and this one's attributes and versions.
  absl::StatusOr<Module> WithFunctions(Functions functions) const;

 private:
  struct Tree;
  struct Listing;

  // Modules that With has made from each other share most of the tree. The map that `functions`
  // returns is only filled when it is asked for.
  std::shared_ptr<const Tree> tree_;
  std::shared_ptr<Listing> listing_;
  size_t size_ = 0;
  Attrs attrs_;
  SetVersions versions_;
};

// A module whose `main` is `expr` or, if that is no function, returns it.
absl::StatusOr<Module> AsModule(const Expr& expr);

}  // namespace opforge

#endif  // OPFORGE_IR_MODULE_H_
