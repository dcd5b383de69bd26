// opforge.Module.

#include "opforge/ir/offered_sets.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

std::string NameOfKey(nb::handle key) {
  const Expr* expr = IfExpr(key);
  if (const GlobalVar* global = expr != nullptr ? (*expr)->As<GlobalVar>() : nullptr) {
    return global->name();
  }
  if (!PyUnicode_Check(key.ptr())) RefuseKind({"Module", "a key"}, "a name or a GlobalVar", key);
  return std::string(ToText(key, {"Module", "a key"}));
}

void Init(Module* self, nb::handle functions, nb::handle attrs, nb::handle versions) {
  Module::Functions named;
  if (IfExpr(functions) != nullptr) {
    named.emplace("main", ToNode<Function>(functions, {"Module", "main"}));
  } else if (!functions.is_none()) {
    for (const nb::handle entry : ToEntries(functions, {"Module", "functions"})) {
      const std::string name = NameOfKey(entry[0]);
      if (!named.emplace(name, ToNode<Function>(entry[1], {"Module", name.c_str()})).second) {
        Raise(ValueError("Module: '", name, "' is given twice"));
      }
    }
  }
  Attrs dict = ToDictAttrs(attrs, {"Module", "attrs"});
  new (self) Module(ValueOrRaise(Module::Make(std::move(named), std::move(dict),
                                              ToSetVersions(versions, {"Module", "versions"}))));
}

nb::dict AsDict(const Module& self) {
  nb::dict functions;
  for (const auto& [name, function] : self.functions()) functions[ToStr(name)] = ToPython(function);
  return functions;
}

nb::dict VersionsAsDict(const Module& self) {
  nb::dict versions;
  for (const auto& [name, version] : self.versions()) versions[ToStr(name)] = version;
  return versions;
}

nb::object GetAttribute(const Module& self, nb::handle key, nb::handle fallback) {
  const Value::Map& entries = DictOf(self.attrs());
  const auto found = entries.find(ToText(key, {"get_attribute", "key"}));
  return found != entries.end() ? ValueToPython(found->second) : nb::borrow(fallback);
}

Module SetAttribute(const Module& self, nb::handle key, nb::handle value) {
  const std::string name(ToText(key, {"set_attribute", "key"}));
  DictAttrs attrs;
  attrs.dict = DictOf(self.attrs());
  attrs.dict[name] = ToValue(value, {"set_attribute", name.c_str()});
  return ValueOrRaise(Module::Make(self.functions(), ValueOrRaise(Attrs::Freeze(std::move(attrs))),
                                   self.versions()));
}

}  // namespace

const Module* IfModule(nb::handle value) {
  return nb::isinstance<Module>(value) ? &nb::cast<const Module&>(value) : nullptr;
}

nb::object ToPython(Module module) { return nb::cast(std::move(module)); }

Module::SetVersions ToSetVersions(nb::handle value, const Place& place) {
  Module::SetVersions versions;
  if (value.is_none()) return versions;
  for (const nb::handle entry : ToEntries(value, place)) {
    const std::string name(ToText(entry[0], place));
    const int32_t newest = ValueOrRaise(GetOpSet(name))->version;
    const int32_t version = versions[name] = ToInt32(entry[1], place.Member(name.c_str()));
    if (version < 1 || version > newest) {
      RefuseValue(place.Member(name.c_str()), absl::StrCat("from 1 to ", newest), entry[1]);
    }
  }
  return versions;
}

void BindModule(nb::module_& module) {
  using Self = const Module&;
  nb::class_<Module> cls(module, "Module", nb::is_final(),
                         "Named functions, which call each other through GlobalVars.\n\n"
                         "It reads as a dict in the order of the names, and is immutable.");
  for (const char* view : {"keys", "values", "items", "__iter__"}) {
    cls.def(view, [view](Self self) { return AsDict(self).attr(view)(); });
  }
  cls.def("__init__", Init, Any("functions") = nb::none(), Any("attrs") = nb::none(),
          Any("versions") = nb::none(),
          "From a dict of functions by name, or from one function, which becomes 'main'.")
      .def_prop_ro(
          "attrs", [](Self self) { return DictAttrsToPython(self.attrs()); },
          "The attributes, as a DictAttrs.")
      .def_prop_ro(
          "versions", VersionsAsDict,
          "The version of each op set that it was loaded at, which saving keeps if it can.")
      .def("get_attribute", GetAttribute, Any("key"), Any("default") = nb::none(),
           "The attribute, or `default` if the module lacks it.")
      .def("set_attribute", SetAttribute, Any("key"), Any("value"),
           "A new module with the attribute set.")
      .def(
          "with_function",
          [](Self self, nb::handle name, nb::handle function) {
            return ValueOrRaise(self.With(
                NameOfKey(name), ToNode<Function>(function, {"with_function", "function"})));
          },
          Any("name"), Any("function"), "A new module in which `name` is added or replaced.")
      .def(
          "__getitem__",
          [](Self self, nb::handle name) {
            return ToPython(ValueOrRaise(self.Get(NameOfKey(name))));
          },
          Any("name"))
      .def(
          "__contains__",
          [](Self self, nb::handle name) { return self.Find(NameOfKey(name)) != nullptr; },
          Any("name"))
      .def("__len__", [](Self self) { return self.size(); })
      .def("__repr__", [](Self self) { return nb::str("<Module {}>").format(AsDict(self)); })
      .def("__str__", [](nb::handle self) { return TextOf(self.ptr()); })
      .def("__copy__", [](nb::handle self) { return self; })
      .def("__deepcopy__", [](nb::handle self, nb::handle /*memo*/) { return self; })
      .def("__reduce__", ReduceToJson);
}

}  // namespace opforge::python
