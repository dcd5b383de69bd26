// Object: whatever one file can hold.
//
//   OPFORGE_ASSIGN_OR_RETURN(Object object, Load("model.json"));
//   if (const auto* module = std::get_if<Module>(&object)) ...
//
// A function is an Expr.

#ifndef OPFORGE_FILES_OBJECT_H_
#define OPFORGE_FILES_OBJECT_H_

#include <variant>

#include "opforge/core/attrs.h"
#include "opforge/core/type.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

using Object = std::variant<Module, Expr, Type, Attrs>;

}  // namespace opforge

#endif  // OPFORGE_FILES_OBJECT_H_
