// Python functions as kernels, bodies and type relations, and C++ ones as Python functions.
//
// The runtime may call these from any thread. An exception travels back in the status.

#ifndef OPFORGE_PYTHON_SRC_CALLBACKS_H_
#define OPFORGE_PYTHON_SRC_CALLBACKS_H_

#include <string_view>

#include "opforge/ir/op.h"
#include "python/src/errors.h"

namespace opforge::python {

TypeRelationFn ToTypeRelation(nb::handle function, const Place& place);

// The value of the op attribute `name`. The runtime calls two of them, and needs them in its form.
Value ToOpAttr(std::string_view name, nb::handle value, const Place& place);
nb::object OpAttrToPython(const Op& op, const Value& value);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_CALLBACKS_H_
