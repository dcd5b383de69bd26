// The inputs of an op from Python's objects, and the operators that build calls from them.

#ifndef OPFORGE_PYTHON_SRC_OPERANDS_H_
#define OPFORGE_PYTHON_SRC_OPERANDS_H_

#include <vector>

#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "python/src/errors.h"

namespace opforge::python {

// Fills each of `inputs` that is null from the object at its place in `values`, unless that is null
// too, or None for an optional input. Bare numbers take the dtype that the input's `like` names.
// `attrs` are the call's, and null for the defaults.
void ToOperands(const OpDescriptor& op, PyObject* const* values, const Attrs& attrs,
                absl::Span<Expr> inputs);

// `slots` with those of `+ - * / @` and unary minus.
std::vector<PyType_Slot> WithOperators(std::vector<PyType_Slot> slots);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_OPERANDS_H_
