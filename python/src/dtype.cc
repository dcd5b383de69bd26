// opforge.DType: a str, so that it prints, compares and passes to NumPy as its name does.

#include <array>

#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

constexpr Place kSelf = {"DType", "name"};

std::array<PyObject*, kNumDTypes> instances;

// The name of a dtype or scalar type of NumPy, which need not have been imported; else null.
nb::object NumPyName(nb::handle value) {
  const nb::object numpy = nb::borrow<nb::dict>(PyImport_GetModuleDict()).get("numpy", nb::none());
  if (numpy.is_none()) return {};
  const nb::object dtype_class = numpy.attr("dtype");
  if (nb::isinstance(value, dtype_class)) return value.attr("name");
  const bool is_scalar_type =
      PyType_Check(value.ptr()) &&
      PyObject_IsSubclass(value.ptr(), nb::object(numpy.attr("generic")).ptr()) == 1;
  if (!is_scalar_type) return {};
  try {
    return dtype_class(value).attr("name");
  } catch (const nb::python_error&) {
    return {};  // An abstract type, such as numpy.floating.
  }
}

nb::object MakeDType(nb::handle name) { return ToPython(ToDType(name, kSelf)); }

nb::object Compare(PyObject* self, PyObject* other, int comparison) {
  const nb::object name = PyUnicode_Check(other) ? nb::borrow(other) : NumPyName(other);
  if (!name.is_valid()) return nb::not_implemented();
  return Own(PyUnicode_Type.tp_richcompare(self, name.ptr(), comparison));
}

nb::object Bits(PyObject* self) { return nb::int_(BitsOf(ToDType(self, kSelf))); }

nb::object Kind(PyObject* self) { return ToStr(NameOf(KindOf(ToDType(self, kSelf)))); }

}  // namespace

std::optional<DType> IfDType(nb::handle value) {
  for (int i = 0; i < kNumDTypes; ++i) {
    if (instances[i] == value.ptr()) return static_cast<DType>(i);
  }
  if (PyUnicode_Check(value.ptr())) return std::nullopt;
  const nb::object name = NumPyName(value);
  if (!name.is_valid()) return std::nullopt;
  const absl::StatusOr<DType> dtype = ParseDType(ToText(name, kSelf));
  return dtype.ok() ? std::optional(*dtype) : std::nullopt;
}

DType ToDType(nb::handle value, const Place& place) {
  if (const std::optional<DType> dtype = IfDType(value)) return *dtype;
  if (value.ptr() == reinterpret_cast<PyObject*>(&PyBool_Type)) return DType::kBool;
  const nb::object name = PyUnicode_Check(value.ptr()) ? nb::borrow(value) : NumPyName(value);
  if (!name.is_valid()) RefuseKind(place, "a dtype, such as 'float32'", value);
  return ValueOrRaiseAt(place, ParseDType(ToText(name, place)));
}

nb::object ToPython(DType dtype) { return nb::borrow(instances[static_cast<int>(dtype)]); }

void BindDType(nb::module_& module) {
  PyTypeObject* type =
      Class({.name = "opforge.DType",
             .doc = "The type of a tensor's elements. It is a str that holds the name.",
             .base = &PyUnicode_Type,
             .constructor = ConstructorOf<MakeDType>("DType", {"name"}, 1),
             .slots = {SlotOf<Compare>(Py_tp_richcompare),
                       {Py_tp_hash, reinterpret_cast<void*>(PyUnicode_Type.tp_hash)}}})
          .Property<Bits>("bits", "The width of one element. A bool has 8.")
          .Property<Kind>("kind", "'bool', 'int', 'uint', 'float', 'complex' or 'string'.")
          .Method("__reduce__",
                  [](nb::handle self) {
                    return nb::make_tuple(self.type(), nb::make_tuple(nb::str(self)));
                  })
          .Finish(module);
  for (int i = 0; i < kNumDTypes; ++i) {
    const nb::tuple args = nb::make_tuple(ToStr(NameOf(static_cast<DType>(i))));
    instances[i] = Own(PyUnicode_Type.tp_new(type, args.ptr(), nullptr)).release().ptr();
  }
}

}  // namespace opforge::python
