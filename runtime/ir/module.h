// Module: named functions, which call each other through GlobalVars.
//
//   OPFORGE_ASSIGN_OR_RETURN(Module module, Module::Make({{"main", function}}));
//   OPFORGE_ASSIGN_OR_RETURN(module, InferType(module));

#ifndef OPFORGE_IR_MODULE_H_
#define OPFORGE_IR_MODULE_H_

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

  Module() = default;

  // `attrs` is a DictAttrs, or null.
  static absl::StatusOr<Module> Make(Functions functions, Attrs attrs = {});

  // In the order of their names.
  const Functions& functions() const { return functions_; }
  // A DictAttrs, or null if there are no attributes.
  const Attrs& attrs() const { return attrs_; }

  absl::StatusOr<Ref<Function>> Get(std::string_view name) const;

  // A new module in which `name` is added or replaced.
  absl::StatusOr<Module> With(std::string name, Ref<Function> function) const;

 private:
  Functions functions_;
  Attrs attrs_;
};

}  // namespace opforge

#endif  // OPFORGE_IR_MODULE_H_
