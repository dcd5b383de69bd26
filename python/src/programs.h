// For the functions that take a program: an expression or a Module.

#ifndef OPFORGE_PYTHON_SRC_PROGRAMS_H_
#define OPFORGE_PYTHON_SRC_PROGRAMS_H_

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

// For a pass that returns a StatusOr of what it was given.
template <typename Pass>
nb::object Transform(nb::handle program, const char* owner, const Pass& pass) {
  return VisitProgram(program, owner,
                      [&](const auto& given) { return ToPython(ValueOrRaise(pass(given))); });
}

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_PROGRAMS_H_
