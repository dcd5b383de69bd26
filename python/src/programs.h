// For the functions that take a program: an expression or a Module.

#ifndef OPFORGE_PYTHON_SRC_PROGRAMS_H_
#define OPFORGE_PYTHON_SRC_PROGRAMS_H_

#include <string>

#include "opforge/core/cancel.h"
#include "opforge/core/dim_math.h"
#include "python/src/convert.h"

namespace opforge::python {

// Calls `visit` with the Module or the Expr that `program` is.
template <typename Visit>
auto VisitProgram(nb::handle program, const char* owner, const Visit& visit) {
  if (const Module* module = IfModule(program)) return visit(*module);
  const Expr* expr = IfExpr(program);
  if (expr == nullptr) RefuseKind({owner, "program"}, "an expression or a Module", program);
  return visit(*expr);
}

// For a pass that returns a StatusOr of what it was given. Ctrl-C stops it.
template <typename Pass>
nb::object Transform(nb::handle program, const char* owner, const Pass& pass) {
  const CancelScope scope(PollSignals);
  return VisitProgram(program, owner,
                      [&](const auto& given) { return ToPython(ValueOrRaise(pass(given))); });
}

// From a mapping whose keys are names or named dims.
inline DimBindings ToDimBindings(nb::handle sizes, const char* owner) {
  DimBindings bindings;
  for (const nb::handle entry : ToEntries(sizes, {owner, "sizes"})) {
    const Dim* dim = IfDim(entry[0]);
    const std::string name =
        dim != nullptr ? dim->ToString() : std::string(ToText(entry[0], {owner, "a name"}));
    bindings[name] = ToDim(entry[1], {owner, name.c_str()});
  }
  return bindings;
}

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_PROGRAMS_H_
