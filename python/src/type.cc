// opforge.Type and its subclasses.

#include <array>

#include "absl/container/flat_hash_map.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

PyTypeObject* type_class;
std::array<PyTypeObject*, 7> classes;  // By TypeKind.

template <typename T>
const T& Self(PyObject* self) {
  return static_cast<const T&>(*Box<Type>::Of(self));
}

nb::object Text(PyObject* self) { return ToStr(ToString(Box<Type>::Of(self))); }

Py_hash_t Hash(PyObject* self) { return ToHash(HashType(Box<Type>::Of(self).get())); }

nb::object Compare(PyObject* self, PyObject* other, int comparison) {
  const Type* type = IfType(other);
  if (type == nullptr) return nb::not_implemented();
  return EqualityResult(TypesEqual(Box<Type>::Of(self), *type), comparison);
}

nb::object IsStatic(PyObject* self) { return nb::bool_(Box<Type>::Of(self)->is_static()); }

nb::object MakeTensorType(nb::handle shape, nb::handle dtype) {
  const Place place = {"TensorType", "shape"};
  if (shape.is_none()) return ToPython(UnrankedType::Make(ToDType(dtype, {"TensorType", "dtype"})));
  const std::vector<Dim> dims = ToVector(shape, place, ToDim);
  return ToPython(
      ValueOrRaiseAt(place, TensorType::Make(dims, ToDType(dtype, {"TensorType", "dtype"}))));
}

bool HasRank(PyObject* self) { return Box<Type>::Of(self)->kind() == TypeKind::kTensor; }

nb::object Shape(PyObject* self) {
  if (!HasRank(self)) return nb::none();
  const std::span<const Dim> shape = Self<TensorType>(self).shape();
  return TupleOf(shape.size(),
                 [&](size_t i) { return shape[i].is_unknown() ? nb::none() : ToPython(shape[i]); });
}

nb::object ElementType(PyObject* self) {
  return ToPython(*DTypeOfTensor(Box<Type>::Of(self).get()));
}

nb::object Rank(PyObject* self) {
  if (!HasRank(self)) return nb::none();
  return nb::int_(Self<TensorType>(self).rank());
}

template <typename T>
nb::object MakeHolder(nb::handle element) {
  const Place place = {T::kKind == TypeKind::kSequence ? "SequenceType" : "OptionalType",
                       "element"};
  return ToPython(ValueOrRaiseAt(place, T::Make(ToType(element, place))));
}

nb::object Element(PyObject* self) { return ToPython(Self<CompoundType>(self).parts()[0]); }

nb::object MakeTupleType(nb::handle fields) {
  const Place place = {"TupleType", "fields"};
  return ToPython(ValueOrRaiseAt(place, TupleType::Make(ToVector(fields, place, ToType))));
}

nb::object Fields(PyObject* self) { return ToPythonTuple(Self<TupleType>(self).fields()); }

nb::object MakeFuncType(nb::handle arg_types, nb::handle ret_type, nb::handle type_params) {
  std::vector<Type> args = ToVector(arg_types, {"FuncType", "arg_types"}, ToType);
  Type result = ToType(ret_type, {"FuncType", "ret_type"});
  std::vector<Ref<TypeVar>> vars;
  if (!type_params.is_none()) vars = ToVector(type_params, {"FuncType", "type_params"}, ToTypeVar);
  return ToPython(
      ValueOrRaise(FuncType::Make(std::move(args), std::move(result), std::move(vars))));
}

nb::object ArgTypes(PyObject* self) { return ToPythonTuple(Self<FuncType>(self).arg_types()); }

nb::object RetType(PyObject* self) { return ToPython(Self<FuncType>(self).ret_type()); }

nb::object TypeParams(PyObject* self) { return ToPythonTuple(Self<FuncType>(self).type_params()); }

nb::object Constraints(PyObject* self) {
  const std::span<const TypeConstraint> constraints = Self<FuncType>(self).type_constraints();
  return TupleOf(constraints.size(),
                 [&](size_t i) { return nb::cast(constraints[i], nb::rv_policy::copy); });
}

nb::object MakeTypeVar(nb::handle name) {
  return ToPython(TypeVar::Make(std::string(ToText(name, {"TypeVar", "name"}))));
}

nb::object VarName(PyObject* self) { return ToStr(Self<TypeVar>(self).name()); }

// The object of each type variable that has one now, by which pickle knows it. The GIL guards it.
auto& variables = *new absl::flat_hash_map<const TypeNode*, PyObject*>();

void Delete(PyObject* self) {
  const TypeNode* type = Box<Type>::Of(self).get();
  if (type->kind() == TypeKind::kVar) variables.erase(type);
  Box<Type>::Delete(self);
}

PyTypeObject*& ClassOf(TypeKind kind) { return classes[static_cast<int>(kind)]; }

}  // namespace

const Type* IfType(nb::handle value) { return Box<Type>::If(value, type_class); }

Type ToType(nb::handle value, const Place& place) {
  const Type* type = IfType(value);
  if (type == nullptr) RefuseKind(place, "a type, such as TensorType([2, 3], 'float32')", value);
  return *type;
}

Type ToTypeOrNull(nb::handle value, const Place& place) {
  return value.is_none() ? nullptr : ToType(value, place);
}

Ref<TypeVar> ToTypeVar(nb::handle value, const Place& place) {
  if (Py_TYPE(value.ptr()) != ClassOf(TypeKind::kVar)) RefuseKind(place, "a TypeVar", value);
  return Ref<TypeVar>(&Self<TypeVar>(value.ptr()));
}

nb::object ToPython(const Type& type) {
  if (!type) return nb::none();
  if (type->kind() != TypeKind::kVar) return Box<Type>::New(ClassOf(type->kind()), type);
  if (const auto at = variables.find(type.get()); at != variables.end()) {
    return nb::borrow(at->second);
  }
  nb::object object = Box<Type>::New(ClassOf(TypeKind::kVar), type);
  variables.emplace(type.get(), object.ptr());
  return object;
}

void BindType(nb::module_& module) {
  type_class = Class({.name = "opforge.Type",
                      .doc = "The type of an expression. Types compare and hash by structure.",
                      .layout = {sizeof(Box<Type>), Delete},
                      .slots = {SlotOf<Text>(Py_tp_repr), SlotOf<Hash>(Py_tp_hash),
                                SlotOf<Compare>(Py_tp_richcompare)},
                      .flags = Py_TPFLAGS_BASETYPE})
                   .Property<IsStatic>("is_static", "Whether all its dims are numbers.")
                   .Method("__reduce__", ReduceToJson)
                   .Finish(module);

  ClassOf(TypeKind::kTensor) = ClassOf(TypeKind::kUnranked) =
      Class({.name = "opforge.TensorType",
             .doc = "A shape and a dtype. A dim is an int, a name or expression such as '2 * n', "
                    "a Dim,\nor None for unknown. A shape of None is an unknown rank.",
             .base = type_class,
             .constructor = ConstructorOf<MakeTensorType>("TensorType", {"shape", "dtype"}, 2)})
          .Property<Shape>("shape", "A tuple of ints, Dims, and None for unknown.")
          .Property<ElementType>("dtype", "The type of the elements.")
          .Property<Rank>("ndim", "The number of dimensions.")
          .MatchArgs({"shape", "dtype"})
          .Finish(module);

  ClassOf(TypeKind::kTuple) =
      Class({.name = "opforge.TupleType",
             .doc = "The type of a tuple.",
             .base = type_class,
             .constructor = ConstructorOf<MakeTupleType>("TupleType", {"fields"}, 1)})
          .Property<Fields>("fields", "The type of each field.")
          .MatchArgs({"fields"})
          .Finish(module);

  ClassOf(TypeKind::kSequence) =
      Class(
          {.name = "opforge.SequenceType",
           .doc = "The type of a list of tensors, whose length is only known at run time.",
           .base = type_class,
           .constructor = ConstructorOf<MakeHolder<SequenceType>>("SequenceType", {"element"}, 1)})
          .Property<Element>("element", "The type of each tensor.")
          .MatchArgs({"element"})
          .Finish(module);

  ClassOf(TypeKind::kOptional) =
      Class(
          {.name = "opforge.OptionalType",
           .doc = "The type of a tensor or a sequence that may be missing.",
           .base = type_class,
           .constructor = ConstructorOf<MakeHolder<OptionalType>>("OptionalType", {"element"}, 1)})
          .Property<Element>("element", "The type of the value, when there is one.")
          .MatchArgs({"element"})
          .Finish(module);

  ClassOf(TypeKind::kFunc) =
      Class({.name = "opforge.FuncType",
             .doc = "The type of a function.",
             .base = type_class,
             .constructor = ConstructorOf<MakeFuncType>(
                 "FuncType", {"arg_types", "ret_type", "type_params"}, 2)})
          .Property<ArgTypes>("arg_types", "The type of each parameter.")
          .Property<RetType>("ret_type", "The type of the result.")
          .Property<TypeParams>("type_params", "The TypeVars that a call binds.")
          .Property<Constraints>("type_constraints", "For the type of an op, its relation.")
          .MatchArgs({"arg_types", "ret_type"})
          .Finish(module);

  ClassOf(TypeKind::kVar) =
      Class({.name = "opforge.TypeVar",
             .doc = "A type parameter of a function. Each one is distinct, whatever its name.",
             .base = type_class,
             .constructor = ConstructorOf<MakeTypeVar>("TypeVar", {"name"}, 1)})
          .Property<VarName>("name", "The name that it prints with.")
          .MatchArgs({"name"})
          .Finish(module);

  nb::class_<TypeConstraint>(module, "TypeConstraint", nb::is_final(),
                             "Says that `args` must satisfy the type relation called `name`.")
      .def_prop_ro("name", [](const TypeConstraint& self) { return ToStr(self.name); })
      .def_prop_ro("args", [](const TypeConstraint& self) { return ToPythonTuple(self.args); });
}

}  // namespace opforge::python
