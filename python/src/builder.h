// opforge.Builder: the function that builds a call of one op, such as `ops.reshape`.

#ifndef OPFORGE_PYTHON_SRC_BUILDER_H_
#define OPFORGE_PYTHON_SRC_BUILDER_H_

#include "opforge/ir/op.h"
#include "python/src/errors.h"

namespace opforge::python {

// Made when it is first asked for. None for an op that does not come from a schema.
nb::object BuilderOf(const Op& op);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_BUILDER_H_
