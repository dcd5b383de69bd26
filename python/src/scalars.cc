// Numbers, strings, lists and mappings as people pass them.

#include <cmath>
#include <limits>
#include <string_view>

#include "python/src/convert.h"

namespace opforge::python {
namespace {

bool HasNoDimensions(nb::handle value) {
  const nb::object rank = nb::getattr(value, "ndim", nb::none());
  return PyLong_Check(rank.ptr()) && PyObject_Not(rank.ptr()) == 1;
}

// Null unless `value` is an integer. A bool is none: it is nearly always a misplaced argument.
nb::object AsInteger(nb::handle value) {
  const nb::object plain = Unwrap(value);
  if (PyBool_Check(plain.ptr()) || PyIndex_Check(plain.ptr()) == 0 || IsList(plain)) return {};
  return Own(PyNumber_Index(plain.ptr()));
}

}  // namespace

void RefuseMasked(nb::handle value) {
  for (const PyTypeObject* type = Py_TYPE(value.ptr()); type != nullptr; type = type->tp_base) {
    if (std::string_view(type->tp_name) == "MaskedArray") {
      Raise(WrongKindError("a masked array would lose its mask; pass array.filled(value) instead"));
    }
  }
}

nb::object Unwrap(nb::handle value) {
  PyObject* object = value.ptr();
  const bool is_plain = PyLong_Check(object) || PyFloat_Check(object) || PyUnicode_Check(object) ||
                        PyType_Check(object);
  if (is_plain || !HasNoDimensions(value) || !nb::hasattr(value, "item")) return nb::borrow(value);
  RefuseMasked(value);
  return value.attr("item")();
}

int64_t ConvertToInt(nb::handle value, const Place& place) {
  const nb::object integer = AsInteger(value);
  if (!integer.is_valid()) RefuseKind(place, "an integer", value);
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow != 0) RefuseValue(place, "an integer from -2**63 to 2**63 - 1", value);
  return number;
}

int32_t ToInt32(nb::handle value, const Place& place) {
  const int64_t number = ToInt(value, place);
  if (!std::in_range<int32_t>(number)) {
    RefuseValue(place, "an int32, from -2147483648 to 2147483647", value);
  }
  return static_cast<int32_t>(number);
}

double ToFloat(nb::handle value, const Place& place) {
  if (PyFloat_Check(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
  const nb::object plain = Unwrap(value);
  if (PyFloat_Check(plain.ptr())) return PyFloat_AS_DOUBLE(plain.ptr());
  const nb::object integer = AsInteger(plain);
  if (!integer.is_valid()) RefuseKind(place, "a float", value);
  const double number = PyLong_AsDouble(integer.ptr());
  const bool overflowed = PyErr_Occurred() != nullptr;
  PyErr_Clear();
  if (overflowed || !integer.equal(nb::float_(number))) {
    RefuseValue(place, "a number that a float holds exactly", value);
  }
  return number;
}

bool ToBool(nb::handle value, const Place& place) {
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
  const nb::object plain = Unwrap(value);
  if (!PyLong_Check(plain.ptr())) RefuseKind(place, "True or False", value);
  const bool is_true = plain.equal(nb::int_(1));
  if (!is_true && !plain.equal(nb::int_(0))) RefuseValue(place, "True or False", value);
  return is_true;
}

std::string_view ToText(nb::handle value, const Place& place) {
  if (!PyUnicode_Check(value.ptr())) RefuseKind(place, "a string", value);
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (text == nullptr) {
    PyErr_Clear();
    RefuseValue(place, "text that UTF-8 can hold", value);
  }
  return {text, static_cast<size_t>(size)};
}

bool IsList(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyList_Check(object) || PyTuple_Check(object)) return true;
  if (PyUnicode_Check(object) || PyBytes_Check(object) || PyByteArray_Check(object)) return false;
  if (PyIter_Check(object) != 0) return true;
  return PySequence_Check(object) != 0 && nb::hasattr(value, "__len__") &&
         !nb::hasattr(value, "keys") && !HasNoDimensions(value);
}

nb::tuple ToItems(nb::handle value, const Place& place) {
  if (!IsList(value)) RefuseKind(place, "a list", value);
  return nb::steal<nb::tuple>(Own(PySequence_Tuple(value.ptr())).release());
}

nb::tuple ToEntries(nb::handle value, const Place& place) {
  if (!nb::hasattr(value, "keys") || PyType_Check(value.ptr())) RefuseKind(place, "a dict", value);
  const nb::dict copy;
  if (PyDict_Update(copy.ptr(), value.ptr()) != 0) nb::raise_python_error();
  return nb::tuple(copy.items());
}

}  // namespace opforge::python
