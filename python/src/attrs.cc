// opforge.Attrs, opforge.DictAttrs, and one class per struct, made from its field table.

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"
#include "python/src/fields.h"

namespace opforge::python {
namespace {

struct StructClass {
  const AttrsType* type;
  Parameters parameters;
  PyTypeObject* python = nullptr;
};

PyTypeObject* attrs_class;

// Keyed both by the AttrsType and by the class. The GIL guards it.
auto& classes = *new absl::flat_hash_map<const void*, const StructClass*>();

void WriteArguments(const StructClass& cls, AttrsBuilder& builder, PyObject* const* args,
                    size_t nargsf, PyObject* kwnames) {
  cls.parameters.Match(args, nargsf, kwnames, [&](size_t index, PyObject* value) {
    WriteField(*cls.type->fields[index].type, value, builder.Mutable(index),
               cls.parameters.place(index));
  });
}

nb::object Construct(PyObject* type, PyObject* const* args, size_t nargsf, PyObject* kwnames) {
  const StructClass& cls = *classes.find(type)->second;
  AttrsBuilder builder(*cls.type);
  WriteArguments(cls, builder, args, nargsf, kwnames);
  return Box<Attrs>::New(cls.python, ValueOrRaise(std::move(builder).Finish()));
}

nb::object Replace(PyObject* self, PyObject* const* args, Py_ssize_t nargs, PyObject* kwnames) {
  const StructClass& cls = *classes.find(Py_TYPE(self))->second;
  if (nargs > 0) Raise(WrongKindError(cls.parameters.owner(), ".replace takes fields by keyword"));
  AttrsBuilder builder(Box<Attrs>::Of(self));
  WriteArguments(cls, builder, args, 0, kwnames);
  return Box<Attrs>::New(cls.python, ValueOrRaise(std::move(builder).Finish()));
}

nb::object GetField(PyObject* self, void* closure) {
  const Field& field = *static_cast<const Field*>(closure);
  return ReadField(*field.type, Box<Attrs>::Of(self).data(field));
}

// The commonest kind of field. The closure is its offset.
PyObject* GetIntField(PyObject* self, void* closure) {
  const char* fields = static_cast<const char*>(Box<Attrs>::Of(self).data());
  return PyLong_FromLong(
      *reinterpret_cast<const int64_t*>(fields + reinterpret_cast<size_t>(closure)));
}

Py_hash_t Hash(PyObject* self) { return ToHash(Box<Attrs>::Of(self).Hash()); }

nb::object Compare(PyObject* self, PyObject* other, int comparison) {
  if (Py_TYPE(self) != Py_TYPE(other)) return nb::not_implemented();
  return EqualityResult(Box<Attrs>::Of(self) == Box<Attrs>::Of(other), comparison);
}

// As the call that makes it, with the fields that are not at their default.
nb::object Repr(PyObject* self) {
  const Attrs& attrs = Box<Attrs>::Of(self);
  if (attrs.As<DictAttrs>() != nullptr) return ToStr(attrs.ToString());
  nb::list parts;
  attrs.VisitNonDefaultFields([&](const Field& field, const Value& /*value*/) {
    parts.append(nb::str("{}={!r}").format(ToStr(PythonName(field.name)),
                                           ReadField(*field.type, attrs.data(field))));
  });
  return nb::str("{}({})").format(ToStr(PythonName(NameOf(attrs.type()))),
                                  nb::str(", ").attr("join")(parts));
}

const AttrsType& StructOfClass(nb::handle type) {
  const auto found = classes.find(type.ptr());
  if (found == classes.end()) RefuseKind({"fields", "the class"}, "that of a struct", type);
  return *found->second->type;
}

nb::object FieldValues(nb::handle self, nb::handle defaults) {
  const Attrs* attrs = IfAttrs(self);
  if (attrs == nullptr) RefuseKind({"field_values", "attrs"}, "attrs", self);
  nb::dict values;
  const auto visit = [&](const Field& field, const Value& /*value*/) {
    values[field.name] = ReadField(*field.type, attrs->data(field));
  };
  if (ToBool(defaults, {"field_values", "defaults"})) {
    attrs->VisitFields(visit);
  } else {
    attrs->VisitNonDefaultFields(visit);
  }
  return values;
}

nb::object Help(const char* name) { return nb::module_::import_("opforge._help").attr(name); }

Parameters FieldParameters(const AttrsType& type) {
  Parameters parameters((std::string(NameOf(type))));
  for (size_t i = 0; i < type.fields.size(); ++i) {
    parameters.Add(type.fields[i].name, type.former_names_of(i));
  }
  return parameters;
}

const StructClass& Remember(std::unique_ptr<StructClass> cls) {
  // Making a class runs Python code, so another thread may have made one too. The first one stays.
  const auto [entry, added] = classes.emplace(cls->type, cls.get());
  if (!added) return *entry->second;
  classes.emplace(cls->python, cls.get());
  return *cls.release();
}

[[gnu::noinline]] const StructClass& MakeClass(const AttrsType& type) {
  auto cls = std::make_unique<StructClass>(StructClass{&type, FieldParameters(type)});
  const nb::str name(Help("class_name")(type.type_key));
  Class builder({.name = name.c_str(),
                 .doc = type.doc,
                 .base = attrs_class,
                 .constructor = {Slot<Construct>::Call}});
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    const auto add = [&](const char* spelling) {
      if (field.type->kind == ValueKind::kInt) {
        builder.Property(spelling, field.doc, GetIntField,
                         reinterpret_cast<void*>(size_t{field.offset}));
      } else {
        builder.Property(spelling, field.doc, Slot<GetField>::Call, const_cast<Field*>(&field));
      }
    };
    add(field.name);  // For getattr, even if it is a keyword.
    add(cls->parameters.place(i).name);
  }
  const nb::object keywords =
      TupleOf(type.fields.size(), [&](size_t i) { return nb::borrow(cls->parameters.keyword(i)); });
  cls->python = builder.Set("__match_args__", keywords)
                    .Set("type_key", ToStr(type.type_key))
                    .Set("__signature__", Help("ClassSignature")())
                    .Finish();
  return Remember(std::move(cls));
}

const StructClass& FindClass(const AttrsType& type) {
  const auto found = classes.find(&type);
  return found != classes.end() ? *found->second : MakeClass(type);
}

// DictAttrs

nb::object MakeDict(PyObject* /*type*/, PyObject* const* args, size_t nargsf, PyObject* kwnames) {
  const Place place = {"DictAttrs", "entries"};
  if (PyVectorcall_NARGS(nargsf) > 1) Raise(WrongKindError("DictAttrs takes at most one dict"));
  if (PyVectorcall_NARGS(nargsf) == 1) ToEntries(args[0], place);  // Refuses what is no mapping.
  auto* dict = reinterpret_cast<PyObject*>(&PyDict_Type);
  return DictAttrsToPython(
      ToDictAttrs(Own(PyObject_Vectorcall(dict, args, nargsf, kwnames)), place));
}

const Value::Map& EntriesOf(nb::handle self) {
  const Attrs* attrs = IfAttrs(self);
  if (attrs == nullptr) RefuseKind({"DictAttrs", "self"}, "a DictAttrs", self);
  return DictOf(*attrs);
}

nb::object AsDict(nb::handle self) { return ValueToPython(EntriesOf(self)); }

const Value* FindEntry(nb::handle self, nb::handle key) {
  if (!PyUnicode_Check(key.ptr())) return nullptr;
  const Value::Map& entries = EntriesOf(self);
  const auto found = entries.find(ToText(key, {"DictAttrs", "key"}));
  return found != entries.end() ? &found->second : nullptr;
}

nb::object GetEntry(PyObject* self, PyObject* key) {
  if (const Value* value = FindEntry(self, key)) return ValueToPython(*value);
  std::vector<std::string_view> keys;
  for (const auto& [name, value] : EntriesOf(self)) keys.push_back(name);
  const std::string_view name = ToText(key, {"DictAttrs", "key"});
  Raise(absl::NotFoundError(absl::StrCat("no attribute '", name, "'", DidYouMean(name, keys))));
}

Py_ssize_t CountEntries(PyObject* self) { return static_cast<Py_ssize_t>(EntriesOf(self).size()); }

void BindDictAttrs(nb::module_& module) {
  const AttrsType& type = DictAttrs::kAttrsType;
  auto cls = std::make_unique<StructClass>(StructClass{&type, FieldParameters(type)});
  Class builder({.name = "opforge.DictAttrs",
                 .doc = "Attrs with any keys, as functions and modules have: a read-only mapping.",
                 .base = attrs_class,
                 .constructor = {Slot<MakeDict>::Call, "DictAttrs(entries={}, /, **more)\n--\n\n"},
                 .slots = {SlotOf<GetEntry>(Py_mp_subscript), SlotOf<CountEntries>(Py_mp_length)},
                 .flags = Py_TPFLAGS_MAPPING});
  for (const char* view : {"keys", "values", "items", "__iter__"}) {
    builder.Method(view, [view](nb::handle self) { return AsDict(self).attr(view)(); });
  }
  cls->python =
      builder.Set("type_key", ToStr(type.type_key))
          .Method(
              "__contains__",
              [](nb::handle self, nb::handle key) { return FindEntry(self, key) != nullptr; },
              Any("key"))
          .Method(
              "get",
              [](nb::handle self, nb::handle key, nb::handle fallback) {
                const Value* value = FindEntry(self, key);
                return value != nullptr ? ValueToPython(*value) : nb::borrow(fallback);
              },
              Any("key"), Any("default") = nb::none())
          .Method(
              "replace",
              [](nb::handle self, const nb::kwargs& changes) {
                return self.type()(AsDict(self), **changes);
              },
              "A copy with these entries added or changed.")
          .Finish(module);
  Remember(std::move(cls));
}

}  // namespace

const Attrs* IfAttrs(nb::handle value) { return Box<Attrs>::If(value, attrs_class); }

nb::object ToPython(Attrs attrs) {
  if (!attrs) return nb::none();
  PyTypeObject* type = FindClass(attrs.type()).python;
  return Box<Attrs>::New(type, std::move(attrs));
}

nb::handle ClassOf(const AttrsType& type) {
  return reinterpret_cast<PyObject*>(FindClass(type).python);
}

const Parameters& ParametersOf(const AttrsType& type) { return FindClass(type).parameters; }

void BindAttrs(nb::module_& module) {
  static PyMethodDef methods[] = {
      {"replace", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(Slot<Replace>::Call)),
       METH_FASTCALL | METH_KEYWORDS,
       "replace($self, /, **changes)\n--\n\nA copy with these fields changed, checked anew."},
      {}};
  const nb::object fields =
      nb::cpp_function([](nb::handle type) { return DescribeFields(StructOfClass(type)); },
                       nb::name("fields"), nb::arg("cls"), "The fields, in the schema's order.");
  attrs_class = Class({.name = "opforge.Attrs",
                       .doc = "The options of a call: frozen, checked, hashable and picklable.",
                       .layout = Layout::Of<Attrs>(),
                       .slots = {SlotOf<Hash>(Py_tp_hash),
                                 SlotOf<Compare>(Py_tp_richcompare),
                                 SlotOf<Repr>(Py_tp_repr),
                                 {Py_tp_methods, methods}},
                       .flags = Py_TPFLAGS_BASETYPE})
                    .Set("fields", Own(PyClassMethod_New(fields.ptr())))
                    .Method("__reduce__", ReduceToJson)
                    .Method("__replace__",
                            [](nb::handle self, const nb::kwargs& changes) {
                              return self.attr("replace")(**changes);
                            })
                    .Finish(module);
  BindDictAttrs(module);

  module.def("field_values", FieldValues, Any("attrs"), nb::kw_only(), Any("defaults") = true,
             "The fields of `attrs` by name. Without `defaults`, only those that differ from "
             "theirs.");
  module.def(
      "get_attrs_type",
      [](nb::handle type_key) {
        return ClassOf(
            *ValueOrRaise(GetAttrsType(ToText(type_key, {"get_attrs_type", "type_key"}))));
      },
      Any("type_key"), "The class with this type key, such as 'relay.attrs.TakeAttrs'.");
  module.def(
      "list_attrs_types",
      [] {
        DefaultOpSet();  // Loads it.
        nb::list list;
        for (const AttrsType* type : ListAttrsTypes()) list.append(ClassOf(*type));
        return list;
      },
      "Every attrs class, in the order of their type keys.");
}

}  // namespace opforge::python
