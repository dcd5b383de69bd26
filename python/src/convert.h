// Conversions between Python objects and the runtime's values.
//
//   IfX(object)          the X that `object` wraps, or null
//   ToX(object, place)   takes whatever people pass for an X, and raises an error that names
//                        `place` if it is something else or information would be lost
//   ToPython(x)          None for a null x

#ifndef OPFORGE_PYTHON_SRC_CONVERT_H_
#define OPFORGE_PYTHON_SRC_CONVERT_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "opforge/core/attrs.h"
#include "opforge/core/index_map.h"
#include "opforge/core/value.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "python/src/errors.h"

namespace opforge::python {

// scalars.cc

// Raises an error for a masked array of NumPy, whose mask would be lost.
void RefuseMasked(nb::handle value);
// The Python number inside a NumPy scalar or an array without dimensions; else `value` itself.
nb::object Unwrap(nb::handle value);
int64_t ConvertToInt(nb::handle value, const Place& place);
inline int64_t ToInt(nb::handle value, const Place& place) {
  if (PyLong_CheckExact(value.ptr())) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (overflow == 0) return number;
  }
  return ConvertToInt(value, place);
}
int32_t ToInt32(nb::handle value, const Place& place);
double ToFloat(nb::handle value, const Place& place);
bool ToBool(nb::handle value, const Place& place);
// Valid while `value` lives.
std::string_view ToText(nb::handle value, const Place& place);
// A sequence or an iterator, but no string.
bool IsList(nb::handle value);
// The elements of a list, which conversions that run Python code cannot change.
nb::tuple ToItems(nb::handle value, const Place& place);
// The (key, value) pairs of a mapping.
nb::tuple ToEntries(nb::handle value, const Place& place);

template <typename Convert>
auto ToVector(nb::handle value, const Place& place, const Convert& convert) {
  const nb::tuple items = ToItems(value, place);
  std::vector<decltype(convert(value, place))> result;
  result.reserve(items.size());
  for (const nb::handle item : items) result.push_back(convert(item, place.Element(result.size())));
  return result;
}

// A tuple of `convert(i)` for each i below `size`.
template <typename Convert>
nb::object TupleOf(size_t size, const Convert& convert) {
  nb::object tuple = Own(PyTuple_New(static_cast<Py_ssize_t>(size)));
  for (size_t i = 0; i < size; ++i) PyTuple_SET_ITEM(tuple.ptr(), i, convert(i).release().ptr());
  return tuple;
}

// dtype.cc

// A DType, or a dtype or scalar type of NumPy. A plain string gives nullopt.
std::optional<DType> IfDType(nb::handle value);
DType ToDType(nb::handle value, const Place& place);
nb::object ToPython(DType dtype);

// dim.cc and index_map.cc

const Dim* IfDim(nb::handle value);
// None is unknown.
Dim ToDim(nb::handle value, const Place& place);
// An int for a number, and UNKNOWN for unknown.
nb::object ToPython(const Dim& dim);

const IndexMap* IfIndexMap(nb::handle value);
IndexMap ToIndexMap(nb::handle value, const Place& place);
nb::object ToPython(const IndexMap& map);

// type.cc

const Type* IfType(nb::handle value);
Type ToType(nb::handle value, const Place& place);
Type ToTypeOrNull(nb::handle value, const Place& place);
Ref<TypeVar> ToTypeVar(nb::handle value, const Place& place);
nb::object ToPython(const Type& type);

// attrs.cc

const Attrs* IfAttrs(nb::handle value);
nb::object ToPython(Attrs attrs);
// The class of a struct, which is made when it is first asked for.
nb::handle ClassOf(const AttrsType& type);

// value.cc

// What ToValue does with an object that no plain Value can hold, such as a function.
enum class Opaque : uint8_t { kRefuse, kKeep };
Value ToValue(nb::handle value, const Place& place, Opaque opaque = Opaque::kRefuse);
// Lists become tuples, and tensors Constants.
nb::object ValueToPython(const Value& value);
// The DictAttrs of a mapping, or null for None or an empty one.
Attrs ToDictAttrs(nb::handle value, const Place& place);
// An empty DictAttrs for null.
nb::object DictAttrsToPython(const Attrs& attrs);

// span.cc

Ref<Span> ToSpanOrNull(nb::handle value, const Place& place);
nb::object ToPython(const Ref<Span>& span);

// expr.cc

const Expr* IfExpr(nb::handle value);
// An array or a number becomes a Constant. A Python list or tuple becomes a Tuple, unless it holds
// numbers and `form` is kTensor. Python's own numbers take the dtype `bare`, if there is one.
Expr ToExpr(nb::handle value, const Place& place, InputForm form = InputForm::kAny,
            std::optional<DType> bare = std::nullopt);
// Takes nothing but a node of this kind, or of any kind for nullopt.
const Expr& ToNode(nb::handle value, const Place& place, std::optional<ExprKind> kind = {});
template <typename T>
Ref<T> ToNode(nb::handle value, const Place& place) {
  return Ref<T>(static_cast<const T*>(ToNode(value, place, T::kKind).get()));
}
// One node is one Python object for as long as that object lives.
nb::object ToPython(Expr expr);

// module.cc

const Module* IfModule(nb::handle value);
nb::object ToPython(Module module);
// From a dict, or None for none.
Module::SetVersions ToSetVersions(nb::handle value, const Place& place);

template <typename Range>
nb::object ToPythonTuple(const Range& range) {
  return TupleOf(range.size(), [&](size_t i) { return ToPython(range[i]); });
}

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_CONVERT_H_
