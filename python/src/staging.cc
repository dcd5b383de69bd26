#include "python/src/staging.h"

#include <algorithm>
#include <cstring>

#include "python/src/arrays.h"

namespace opforge::python {
namespace {

// The leading fields of PyArray_Descr and PyArrayObject, which NumPy's ABI fixes for 1.x and 2.x.
struct NumPyDType {
  PyObject head;
  PyTypeObject* scalar_type;
  char kind;
  char code;
  char byte_order;
  char unused;
  int number;
};

struct NumPyArray {
  PyObject head;
  const char* data;
  int rank;
  const Py_ssize_t* shape;
  const Py_ssize_t* strides;
  PyObject* base;
  const NumPyDType* dtype;
  int flags;
};

constexpr int kRowMajorFlag = 1;

// The dtype's number among NPY_TYPES, or -1 if it is none of NumPy's own real types.
int TypeNumberOf(DType dtype) {
  static constexpr int kNumbers[] = {0, 1, 3, 5, 7, 2, 4, 6, 8, 23, -1, 11, 12};
  return dtype <= DType::kFloat64 ? kNumbers[static_cast<int>(dtype)] : -1;
}

const NumPyArray* IfNumPyArray(PyObject* object) {
  static const PyTypeObject* ndarray = nullptr;
  const PyTypeObject* type = Py_TYPE(object);
  if (type != ndarray) {
    const bool is_builtin = (type->tp_flags & Py_TPFLAGS_HEAPTYPE) == 0;
    if (!is_builtin || std::strcmp(type->tp_name, "numpy.ndarray") != 0) return nullptr;
    ndarray = type;
  }
  return reinterpret_cast<const NumPyArray*>(object);
}

bool CopyInto(const Tensor& tensor, PyObject* value) {
  const NumPyArray* array = IfNumPyArray(value);
  if (array == nullptr || (array->flags & kRowMajorFlag) == 0 || array->rank != tensor.rank() ||
      array->dtype->number != TypeNumberOf(tensor.dtype()) || array->dtype->byte_order == '>') {
    return false;
  }
  for (int axis = 0; axis < array->rank; ++axis) {
    if (array->shape[axis] != tensor.shape()[axis]) return false;
  }
  // A kernel written in Python may have kept the tensor from an earlier call.
  if (!tensor.is_exclusive()) return false;
  std::memcpy(tensor.mutable_data(), array->data, tensor.byte_size());
  if (tensor.dtype() != DType::kBool) return true;
  uint8_t bits = 0;
  for (const char byte : tensor.bytes()) bits |= byte;
  return bits <= 1;
}

}  // namespace

Staging::Staging(const Function& function) {
  const auto is_small = [](const Expr& param) {
    const auto* type = param->checked_type()->As<TensorType>();
    return type != nullptr && ByteSizeOf(*type).value_or(INT64_MAX) <= kMaxCopiedBytes;
  };
  if (!std::ranges::all_of(function.params(), is_small)) return;
  for (const Expr& param : function.params()) {
    const Ref<TensorType> type(param->checked_type()->As<TensorType>());
    data_.emplace_back(ValueOrRaise(Tensor::Allocate(type)));
  }
  is_free_ = true;
}

bool Staging::Acquire(PyObject* const* args, size_t count) {
  if (!is_free_ || count != data_.size()) return false;
  for (size_t i = 0; i < count; ++i) {
    if (!CopyInto(data_[i].tensor(), args[i])) return false;
  }
  is_free_ = false;
  return true;
}

}  // namespace opforge::python
