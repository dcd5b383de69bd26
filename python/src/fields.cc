#include "python/src/fields.h"

#include "absl/container/flat_hash_map.h"
#include "opforge/core/reflection.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

nb::object NameOfChoice(const Choice& choice) {
  static auto& names = *new absl::flat_hash_map<const Choice*, PyObject*>();
  if (const auto found = names.find(&choice); found != names.end()) {
    return nb::borrow(found->second);
  }
  nb::object name = Own(PyUnicode_InternFromString(choice.name));
  names.emplace(&choice, name.inc_ref().ptr());
  return name;
}

nb::object ReadInt(int64_t number) { return Own(PyLong_FromLongLong(number)); }

void WriteList(const ValueType& type, nb::handle value, void* data, const Place& place) {
  if (!IsList(value)) {
    if (type.from_int == 0 || value.is_none())
      RefuseKind(place, absl::StrCat("a ", NameOf(type)), value);
    Resize(type, data, type.from_int);
    for (size_t i = 0; i < type.from_int; ++i) {
      WriteField(*type.element, value, ElementAt(type, data, i), place);
    }
    return;
  }
  const nb::object items = Own(PySequence_Tuple(value.ptr()));
  const size_t size = PyTuple_GET_SIZE(items.ptr());
  Resize(type, data, size);
  if (size == 0) return;
  char* first = static_cast<char*>(ElementAt(type, data, 0));
  for (size_t i = 0; i < size; ++i) {
    WriteField(*type.element, PyTuple_GET_ITEM(items.ptr(), i), first + i * type.element->size,
               place.Element(i));
  }
}

// From an instance of the struct's class, or from a dict of its fields.
Attrs ToStruct(const AttrsType& type, nb::handle value, const Place& place) {
  const Attrs* attrs = IfAttrs(value);
  if (attrs != nullptr && &attrs->type() == &type) return *attrs;
  if (!PyDict_Check(value.ptr())) {
    RefuseKind(place, absl::StrCat("a ", NameOf(type), " or a dict of its fields"), value);
  }
  AttrsBuilder builder(type);
  for (const nb::handle entry : ToEntries(value, place)) {
    const size_t index = ParametersOf(type).IndexOf(entry[0]);
    const Field& field = type.fields[index];
    const Place member = place.Member(field.name);
    if (builder.IsGiven(index)) Raise(WrongKindError(member.ToString(), " is given twice"));
    WriteField(*field.type, entry[1], builder.Mutable(index), member);
  }
  return ValueOrRaiseAt(place, std::move(builder).Finish());
}

std::string ToBytes(nb::handle value, const Place& place) {
  PyObject* object = value.ptr();
  if (!PyBytes_Check(object) && !PyByteArray_Check(object) && !PyMemoryView_Check(object)) {
    RefuseKind(place, "bytes", value);
  }
  const nb::bytes bytes(value);
  return {bytes.c_str(), bytes.size()};
}

int32_t ToChoice(const ValueType& type, nb::handle value, const Place& place) {
  if (PyUnicode_Check(value.ptr())) {
    return ValueOrRaiseAt(place, ChoiceIndex(type, ToText(value, place)));
  }
  std::string allowed = "one of ";
  for (const Choice& choice : type.choices) {
    absl::StrAppend(&allowed, &choice == type.choices.data() ? "'" : ", '", choice.name, "'");
  }
  RefuseKind(place, allowed, value);
}

// What opforge.Field wraps.
struct FieldInfo {
  Bounds bounds() const { return field->bounds != nullptr ? *field->bounds : Bounds(); }

  const AttrsType* owner;
  const Field* field;
};

nb::object BoundToPython(std::optional<int64_t> integer, std::optional<double> real) {
  if (integer) return ReadInt(*integer);
  return real ? nb::object(nb::float_(*real)) : nb::none();
}

nb::object DefaultOf(const FieldInfo& self) {
  if (self.field->required) return nb::none();
  return ReadField(*self.field->type, FieldOf(DefaultsOf(*self.owner), *self.field));
}

nb::object FormerNamesOf(const FieldInfo& self) {
  const FormerNames names = self.owner->former_names_of(self.field - self.owner->fields.data());
  return TupleOf(names.size(), [&](size_t i) { return ToStr(names[i]); });
}

nb::object ReprOf(const FieldInfo& self) {
  const nb::str head = ToStr(absl::StrCat(self.field->name, ": ", NameOf(*self.field->type)));
  if (self.field->required) return nb::str("<Field {}>").format(head);
  return nb::str("<Field {} = {!r}>").format(head, DefaultOf(self));
}

}  // namespace

nb::object ReadField(const ValueType& type, const void* data) {
  switch (type.kind) {
    case ValueKind::kInt:
      return ReadInt(StoredAs<int64_t>(data));
    case ValueKind::kInt32:
      return ReadInt(StoredAs<int32_t>(data));
    case ValueKind::kFloat:
      return Own(PyFloat_FromDouble(StoredAs<double>(data)));
    case ValueKind::kBool:
      return nb::borrow(StoredAs<bool>(data) ? Py_True : Py_False);
    case ValueKind::kEnum:
      return NameOfChoice(type.choices[StoredAs<int32_t>(data)]);
    case ValueKind::kDType:
      return ToPython(StoredAs<DType>(data));
    case ValueKind::kStr:
      return ToStr(StoredAs<std::string>(data));
    case ValueKind::kDim:
      return ToPython(StoredAs<Dim>(data));
    case ValueKind::kOptional:
      if (SizeOf(type, data) == 0) return nb::none();
      return ReadField(*type.element, ElementAt(type, data, 0));
    case ValueKind::kList: {
      const size_t size = SizeOf(type, data);
      const char* first = size > 0 ? static_cast<const char*>(ElementAt(type, data, 0)) : nullptr;
      return TupleOf(
          size, [&](size_t i) { return ReadField(*type.element, first + i * type.element->size); });
    }
    default:
      return ValueToPython(ReadValue(type, data));
  }
}

void WriteAnyField(const ValueType& type, nb::handle value, void* data, const Place& place) {
  switch (type.kind) {
    case ValueKind::kInt:
      StoredAs<int64_t>(data) = ToInt(value, place);
      return;
    case ValueKind::kInt32:
      StoredAs<int32_t>(data) = ToInt32(value, place);
      return;
    case ValueKind::kFloat:
      StoredAs<double>(data) = ToFloat(value, place);
      return;
    case ValueKind::kBool:
      StoredAs<bool>(data) = ToBool(value, place);
      return;
    case ValueKind::kEnum:
      StoredAs<int32_t>(data) = ToChoice(type, value, place);
      return;
    case ValueKind::kDType:
      StoredAs<DType>(data) = ToDType(value, place);
      return;
    case ValueKind::kStr:
      StoredAs<std::string>(data) = ToText(value, place);
      return;
    case ValueKind::kBytes:
      StoredAs<std::string>(data) = ToBytes(value, place);
      return;
    case ValueKind::kDim:
      StoredAs<Dim>(data) = ToDim(value, place);
      return;
    case ValueKind::kTensor:
      StoredAs<Tensor>(data) = ToConstantData(value, std::nullopt, place);
      return;
    case ValueKind::kIndexMap:
      StoredAs<IndexMap>(data) = ToIndexMap(value, place);
      return;
    case ValueKind::kIntOrList:
      StoredAs<IntOrList>(data) =
          IsList(value) ? IntOrList(ToVector(value, place, ToInt)) : IntOrList(ToInt(value, place));
      return;
    case ValueKind::kStruct:
      CopyStored(type, ToStruct(*type.struct_type, value, place).data(), data);
      return;
    case ValueKind::kList:
      WriteList(type, value, data, place);
      return;
    case ValueKind::kOptional:
      Resize(type, data, value.is_none() ? 0 : 1);
      if (!value.is_none()) WriteField(*type.element, value, ElementAt(type, data, 0), place);
      return;
    case ValueKind::kDict:
      StoredAs<Value::Map>(data) = DictOf(ToDictAttrs(value, place));
      return;
  }
}

nb::object DescribeFields(const AttrsType& type) {
  return TupleOf(type.fields.size(),
                 [&](size_t i) { return nb::cast(FieldInfo{&type, &type.fields[i]}); });
}

void BindFields(nb::module_& module) {
  using Self = const FieldInfo&;
  nb::class_<FieldInfo>(module, "Field", nb::is_final(), "A field as its schema declares it.")
      .def_prop_ro(
          "name", [](Self self) { return self.field->name; },
          "The name. In Python code, a keyword takes a trailing underscore.")
      .def_prop_ro(
          "type", [](Self self) { return ToStr(NameOf(*self.field->type)); },
          "The type as a schema writes it, such as 'list[int] | None'.")
      .def_prop_ro("doc", [](Self self) { return ToStr(self.field->doc); })
      .def_prop_ro(
          "required", [](Self self) { return self.field->required; }, "Whether it has no default.")
      .def_prop_ro("default", DefaultOf, "The default, or None if it is required.")
      .def_prop_ro(
          "choices",
          [](Self self) {
            const std::span<const Choice> choices = Innermost(*self.field->type).choices;
            return TupleOf(choices.size(), [&](size_t i) { return NameOfChoice(choices[i]); });
          },
          "The values of an enum. Empty for any other type.")
      .def_prop_ro(
          "min",
          [](Self self) { return BoundToPython(self.bounds().min, self.bounds().min_float); },
          "The inclusive lower bound, or None.")
      .def_prop_ro(
          "max",
          [](Self self) { return BoundToPython(self.bounds().max, self.bounds().max_float); },
          "The inclusive upper bound, or None.")
      .def_prop_ro(
          "lengths",
          [](Self self) {
            const std::span<const int64_t> lengths = self.bounds().lengths;
            return TupleOf(lengths.size(), [&](size_t i) { return ReadInt(lengths[i]); });
          },
          "The lengths that a list may have. Empty if any will do.")
      .def_prop_ro("former_names", FormerNamesOf)
      .def("__repr__", ReprOf);
}

}  // namespace opforge::python
