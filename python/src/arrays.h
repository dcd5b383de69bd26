// Arrays into and out of the runtime. arrays.cc takes them in, and tensor.cc hands them out.

#ifndef OPFORGE_PYTHON_SRC_ARRAYS_H_
#define OPFORGE_PYTHON_SRC_ARRAYS_H_

#include <cstdint>
#include <optional>

#include "opforge/core/tensor.h"
#include "python/src/errors.h"

namespace opforge::python {

// The names that DLPack gives to a capsule that has not been consumed.
inline constexpr char kVersionedCapsule[] = "dltensor_versioned";
inline constexpr char kUnversionedCapsule[] = "dltensor";

// Up to here, copying is quicker than keeping the buffer and releasing it under the GIL.
inline constexpr int64_t kMaxCopiedBytes = 2048;

// A bool, an int or a float, of Python's own or of a subclass, as NumPy's float64 is.
bool IsNumber(nb::handle value);
// A number that has no dtype.
bool IsBareNumber(nb::handle value);
// Anything with `__dlpack__`, `__array__` or the buffer protocol, or a DLPack capsule.
bool IsArray(nb::handle value);

// May share the elements of an array. Numbers and lists of them take the dtype of `expected`, if
// there is one; an array, or a list of arrays, keeps its own.
Tensor ToTensor(nb::handle value, const TensorType* expected, const Place& place);

// Elements that no Python object can change, converted to `dtype` if there is one. It also takes a
// Constant.
Tensor ToConstantData(nb::handle value, std::optional<DType> dtype, const Place& place);

const Tensor* IfTensor(nb::handle value);

// Only a tensor that shares its elements with nothing may be writable.
enum class Access : uint8_t { kReadOnly, kWritable };
nb::object ToPython(Tensor tensor, Access access);

// The character that the `struct` module has for the dtype, or null.
const char* BufferFormatOf(DType dtype);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_ARRAYS_H_
