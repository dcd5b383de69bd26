// Reading and writing the storage of a field, straight from and to Python objects.

#ifndef OPFORGE_PYTHON_SRC_FIELDS_H_
#define OPFORGE_PYTHON_SRC_FIELDS_H_

#include "opforge/core/attrs.h"
#include "python/src/errors.h"
#include "python/src/parameters.h"

namespace opforge::python {

nb::object ReadField(const ValueType& type, const void* data);

// Bounds are left to AttrsBuilder::Finish.
void WriteField(const ValueType& type, nb::handle value, void* data, const Place& place);

// A tuple of opforge.Field.
nb::object DescribeFields(const AttrsType& type);

// The fields of a struct as the parameters of its class. Defined in attrs.cc.
const Parameters& ParametersOf(const AttrsType& type);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_FIELDS_H_
