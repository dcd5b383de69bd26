// opforge.Dim and opforge.UNKNOWN.

#include "opforge/core/dim_math.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

constexpr Place kOperand = {"Dim", "an operand"};

PyTypeObject* dim_class;
nb::handle unknown;

using Operation = absl::StatusOr<Dim> (*)(const Dim&, const Dim&);

// Even a number becomes a Dim.
nb::object Wrap(const Dim& dim) {
  return dim.is_unknown() ? nb::borrow(unknown) : nb::cast(dim, nb::rv_policy::copy);
}

// Operators leave strings and everything else to the other operand.
bool IsOperand(nb::handle value) {
  return IfDim(value) != nullptr || (PyIndex_Check(value.ptr()) != 0 && !IsList(value));
}

template <Operation kOperation>
nb::object Apply(nb::handle a, nb::handle b) {
  return ToPython(ValueOrRaise(kOperation(ToDim(a, kOperand), ToDim(b, kOperand))));
}

template <Operation kOperation>
void BindOperator(nb::class_<Dim>& cls, const char* name, const char* reflected) {
  const auto apply = [](nb::handle a, nb::handle b) {
    return IsOperand(a) && IsOperand(b) ? Apply<kOperation>(a, b) : nb::not_implemented();
  };
  cls.def(name, apply, Any("other"));
  cls.def(reflected, [apply](nb::handle a, nb::handle b) { return apply(b, a); }, Any("other"));
}

nb::object Text(const Dim& dim) { return ToStr(dim.ToString()); }

// The int or the str that it equals.
nb::object Plain(const Dim& dim) { return dim.is_number() ? ToPython(dim) : Text(dim); }

nb::object Equal(const Dim& self, nb::handle other) {
  if (const Dim* dim = IfDim(other)) return nb::bool_(self == *dim);
  if (self.is_unknown()) return nb::not_implemented();
  return Own(PyObject_RichCompare(Plain(self).ptr(), other.ptr(), Py_EQ));
}

template <int kComparison>
nb::object Order(const Dim& a, nb::handle other) {
  if (!IsOperand(other)) return nb::not_implemented();
  const Dim b = ToDim(other, kOperand);
  const bool swapped = kComparison == Py_GT || kComparison == Py_LE;
  const Truth less = swapped ? dims::Less(b, a) : dims::Less(a, b);
  if (less == Truth::kUndecided) {
    Raise(ValueError("cannot tell which of ", a, " and ", b,
                     " is greater; Dim.min and Dim.max work on any dims"));
  }
  return nb::bool_((less == Truth::kTrue) == (kComparison == Py_LT || kComparison == Py_GT));
}

nb::object Names(const Dim& self) {
  DimNames names;
  dims::CollectNames(self, names);
  nb::list list;
  for (const std::string& name : names) list.append(ToStr(name));
  return nb::tuple(list);
}

nb::object Operands(const Dim& self) {
  nb::list list;
  for (const Dim& dim : dims::Decompose(self).operands) list.append(ToPython(dim));
  return nb::tuple(list);
}

}  // namespace

const Dim* IfDim(nb::handle value) {
  const bool is_dim = Py_TYPE(value.ptr()) == dim_class && nb::inst_ready(value);
  return is_dim ? nb::inst_ptr<Dim>(value) : nullptr;
}

Dim ToDim(nb::handle value, const Place& place) {
  if (PyLong_CheckExact(value.ptr())) return ToInt(value, place);
  if (value.is_none()) return Dim::Unknown();
  if (const Dim* dim = IfDim(value)) return *dim;
  if (PyUnicode_Check(value.ptr())) return ValueOrRaiseAt(place, Dim::Parse(ToText(value, place)));
  if (PyIndex_Check(Unwrap(value).ptr()) == 0 && !PyFloat_Check(value.ptr())) {
    RefuseKind(place, "an integer, a name, a Dim or None", value);
  }
  return ToInt(value, place);
}

nb::object ToPython(const Dim& dim) {
  return dim.is_number() ? Own(PyLong_FromLongLong(dim.number())) : Wrap(dim);
}

void BindDim(nb::module_& module) {
  using Self = const Dim&;
  nb::class_<Dim> cls(module, "Dim", nb::is_final(),
                      "The extent of a dimension, as an expression over named sizes.\n\n"
                      "It has + - * // and %, whose result is an int when the names cancel. It "
                      "equals its own text.\nAn ordering that depends on the names is an error.");
  cls.def(nb::new_([](nb::handle value) { return Wrap(ToDim(value, {"Dim", "value"})); }),
          Any("value"))
      .def_prop_ro("names", Names, "The named sizes in it, in alphabetical order.")
      .def_prop_ro(
          "op", [](Self self) { return ToStr(dims::Decompose(self).op); },
          "The top of its tree: + * // % min or max, or else 'name', 'number' or 'unknown'.")
      .def_prop_ro("operands", Operands, "What `op` is applied to, each an int or a Dim.")
      .def_prop_ro(
          "is_generated", [](Self self) { return IsGeneratedName(self.name()); },
          "Whether it is a name that opforge made, for a size that depends on data.")
      .def_static("min", Apply<dims::Min>, Any("a"), Any("b"), "The smaller of two dims.")
      .def_static("max", Apply<dims::Max>, Any("a"), Any("b"), "The greater of two dims.")
      .def("__neg__", [](nb::handle self) { return Apply<dims::Sub>(nb::int_(0), self); })
      .def("__eq__", Equal, Any("other"))
      .def("__lt__", Order<Py_LT>, Any("other"))
      .def("__le__", Order<Py_LE>, Any("other"))
      .def("__gt__", Order<Py_GT>, Any("other"))
      .def("__ge__", Order<Py_GE>, Any("other"))
      .def("__hash__", [](Self self) { return nb::hash(Plain(self)); })
      .def("__str__", Text)
      .def("__repr__",
           [](Self self) { return ToStr(self.is_unknown() ? "UNKNOWN" : self.ToString()); })
      .def("__reduce__",
           [](Self self) { return nb::make_tuple(nb::type<Dim>(), nb::make_tuple(Text(self))); });
  BindOperator<dims::Add>(cls, "__add__", "__radd__");
  BindOperator<dims::Sub>(cls, "__sub__", "__rsub__");
  BindOperator<dims::Mul>(cls, "__mul__", "__rmul__");
  BindOperator<dims::FloorDiv>(cls, "__floordiv__", "__rfloordiv__");
  BindOperator<dims::Mod>(cls, "__mod__", "__rmod__");
  cls.attr("__module__") = "opforge";  // Where pickles look for it.
  dim_class = reinterpret_cast<PyTypeObject*>(cls.ptr());
  unknown = nb::cast(Dim::Unknown(), nb::rv_policy::move).release();
  module.attr("UNKNOWN") = unknown;
}

}  // namespace opforge::python
