// What the classes of nodes are made with.

#ifndef OPFORGE_PYTHON_SRC_EXPR_H_
#define OPFORGE_PYTHON_SRC_EXPR_H_

#include <vector>

#include "opforge/ir/expr.h"
#include "python/src/class.h"

namespace opforge::python {

// Starts the subclass of opforge.Expr that nodes of `kind` get.
Class NodeClass(ExprKind kind, const char* doc, Constructor constructor,
                std::vector<PyType_Slot> slots = {});

// For the properties of such a class, whose `self` CPython has checked.
template <typename T>
const T& NodeOf(PyObject* self) {
  return static_cast<const T&>(*Box<Expr>::Of(self));
}

std::vector<Expr> ToExprs(nb::handle values, const Place& place);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_EXPR_H_
