// Reading and writing the storage of a field, straight from and to Python objects.

#ifndef OPFORGE_PYTHON_SRC_FIELDS_H_
#define OPFORGE_PYTHON_SRC_FIELDS_H_

#include <cstdint>
#include <optional>

#include "opforge/core/attrs.h"
#include "python/src/convert.h"
#include "python/src/parameters.h"

namespace opforge::python {

nb::object ReadField(const ValueType& type, const void* data);

void WriteAnyField(const ValueType& type, nb::handle value, void* data, const Place& place);

// Bounds are left to AttrsBuilder::Finish. Most fields and elements are ints, which take no call.
inline void WriteField(const ValueType& type, nb::handle value, void* data, const Place& place) {
  if (type.kind == ValueKind::kInt) {
    *static_cast<int64_t*>(data) = ToInt(value, place);
  } else if (type.kind == ValueKind::kOptional && type.element->kind == ValueKind::kInt &&
             !value.is_none()) {
    *static_cast<std::optional<int64_t>*>(data) = ToInt(value, place);
  } else if (type.kind == ValueKind::kDim && PyLong_CheckExact(value.ptr())) {
    *static_cast<Dim*>(data) = ToInt(value, place);
  } else {
    WriteAnyField(type, value, data, place);
  }
}

// A tuple of opforge.Field.
nb::object DescribeFields(const AttrsType& type);

// The fields of a struct as the parameters of its class. Defined in attrs.cc.
const Parameters& ParametersOf(const AttrsType& type);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_FIELDS_H_
