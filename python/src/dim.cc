// opforge.Dim and opforge.UNKNOWN.

#include "opforge/core/dim_math.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

constexpr Place kOperand = {"Dim", "an operand"};

PyTypeObject* dim_class;
PyObject* unknown;

using Operation = absl::StatusOr<Dim> (*)(const Dim&, const Dim&);

nb::object MakeDim(nb::handle value) {
  Dim dim = ToDim(value, {"Dim", "value"});
  return dim.is_unknown() ? nb::borrow(unknown) : Box<Dim>::New(dim_class, std::move(dim));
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
nb::object Operator(PyObject* a, PyObject* b) {
  return IsOperand(a) && IsOperand(b) ? Apply<kOperation>(a, b) : nb::not_implemented();
}

nb::object Negate(PyObject* self) { return Apply<dims::Sub>(nb::int_(0), self); }

nb::object Text(PyObject* self) { return ToStr(Box<Dim>::Of(self).ToString()); }

nb::object Repr(PyObject* self) { return self == unknown ? nb::str("UNKNOWN") : Text(self); }

// As the int or the str that it equals.
Py_hash_t Hash(PyObject* self) {
  const Dim& dim = Box<Dim>::Of(self);
  return PyObject_Hash((dim.is_number() ? ToPython(dim) : Text(self)).ptr());
}

nb::object Compare(PyObject* self, PyObject* other, int comparison) {
  const Dim& a = Box<Dim>::Of(self);
  if (comparison == Py_EQ || comparison == Py_NE) {
    if (const Dim* b = IfDim(other)) return EqualityResult(a == *b, comparison);
    if (a.is_unknown()) return nb::not_implemented();
    const nb::object plain = a.is_number() ? ToPython(a) : Text(self);
    return Own(PyObject_RichCompare(plain.ptr(), other, comparison));
  }
  if (!IsOperand(other)) return nb::not_implemented();
  const Dim b = ToDim(other, kOperand);
  const bool swapped = comparison == Py_GT || comparison == Py_LE;
  const Truth less = swapped ? dims::Less(b, a) : dims::Less(a, b);
  if (less == Truth::kUndecided) {
    Raise(ValueError("cannot tell which of ", a, " and ", b,
                     " is greater; Dim.min and Dim.max work on any dims"));
  }
  return nb::bool_((less == Truth::kTrue) == (comparison == Py_LT || comparison == Py_GT));
}

nb::object Names(PyObject* self) {
  DimNames names;
  dims::CollectNames(Box<Dim>::Of(self), names);
  nb::list list;
  for (const std::string& name : names) list.append(ToStr(name));
  return nb::tuple(list);
}

nb::object OpOf(PyObject* self) { return ToStr(dims::Decompose(Box<Dim>::Of(self)).op); }

nb::object Operands(PyObject* self) {
  nb::list list;
  for (const Dim& dim : dims::Decompose(Box<Dim>::Of(self)).operands) list.append(ToPython(dim));
  return nb::tuple(list);
}

nb::object IsGenerated(PyObject* self) {
  return nb::bool_(IsGeneratedName(Box<Dim>::Of(self).name()));
}

}  // namespace

const Dim* IfDim(nb::handle value) { return Box<Dim>::If(value, dim_class); }

Dim ToDim(nb::handle value, const Place& place) {
  if (PyLong_CheckExact(value.ptr())) return ToInt(value, place);
  if (value.is_none()) return Dim::Unknown();
  if (const Dim* dim = IfDim(value)) return *dim;
  if (PyUnicode_Check(value.ptr())) return ValueOrRaiseAt(place, Dim::Parse(ToText(value, place)));
  if (PyIndex_Check(Unwrap(value).ptr()) == 0) {
    RefuseKind(place, "an integer, a name, a Dim or None", value);
  }
  return ToInt(value, place);
}

nb::object ToPython(const Dim& dim) {
  if (dim.is_number()) return Own(PyLong_FromLongLong(dim.number()));
  return dim.is_unknown() ? nb::borrow(unknown) : Box<Dim>::New(dim_class, dim);
}

void BindDim(nb::module_& module) {
  dim_class =
      Class({.name = "opforge.Dim",
             .doc = "The extent of a dimension, as an expression over named sizes.\n\n"
                    "It has + - * // and %, whose result is an int when the names cancel. It "
                    "equals its own text.\nAn ordering that depends on the names is an error.",
             .layout = Layout::Of<Dim>(),
             .constructor = ConstructorOf<MakeDim>("Dim", {"value"}, 1),
             .slots = {SlotOf<Operator<dims::Add>>(Py_nb_add),
                       SlotOf<Operator<dims::Sub>>(Py_nb_subtract),
                       SlotOf<Operator<dims::Mul>>(Py_nb_multiply),
                       SlotOf<Operator<dims::FloorDiv>>(Py_nb_floor_divide),
                       SlotOf<Operator<dims::Mod>>(Py_nb_remainder), SlotOf<Negate>(Py_nb_negative),
                       SlotOf<Text>(Py_tp_str), SlotOf<Repr>(Py_tp_repr), SlotOf<Hash>(Py_tp_hash),
                       SlotOf<Compare>(Py_tp_richcompare)}})
          .Property<Names>("names", "The named sizes in it, in alphabetical order.")
          .Property<OpOf>(
              "op",
              "The top of its tree: + * // % min or max, or else 'name', 'number' or 'unknown'.")
          .Property<Operands>("operands", "What `op` is applied to, each an int or a Dim.")
          .Property<IsGenerated>(
              "is_generated",
              "Whether it is a name that opforge made, for a size that depends on data.")
          .StaticMethod("min", Apply<dims::Min>, Any("a"), Any("b"), "The smaller of two dims.")
          .StaticMethod("max", Apply<dims::Max>, Any("a"), Any("b"), "The greater of two dims.")
          .Method("__reduce__",
                  [](nb::handle self) {
                    return nb::make_tuple(self.type(), nb::make_tuple(nb::str(self)));
                  })
          .Finish(module);
  unknown = Box<Dim>::New(dim_class, Dim::Unknown()).release().ptr();
  module.attr("UNKNOWN") = nb::handle(unknown);
}

}  // namespace opforge::python
