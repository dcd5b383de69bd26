// Tensors from and to Python's numbers and nested lists.

#ifndef OPFORGE_PYTHON_SRC_LITERALS_H_
#define OPFORGE_PYTHON_SRC_LITERALS_H_

#include <optional>

#include "opforge/core/tensor.h"
#include "python/src/errors.h"

namespace opforge::python {

// All three round to a float dtype, and refuse any other value that the dtype cannot hold.

// From a number or a nested list, which may hold arrays. Arrays of one dtype, with nothing else,
// keep it. Without `dtype`, numbers take that of the arrays beside them; with no arrays they are
// bool if all are bools, else int32 if all are integers, else float32.
Tensor FromLiteral(nb::handle value, std::optional<DType> dtype, const Place& place);
// As FromLiteral, but `dtype` was only implied, so arrays win over it, and a float is no integer.
Tensor FromBareLiteral(nb::handle value, DType dtype, const Place& place);
Tensor Cast(const Tensor& tensor, DType dtype, const Place& place);

// A number for a scalar, and otherwise nested lists.
nb::object ToLiteral(const Tensor& tensor);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_LITERALS_H_
