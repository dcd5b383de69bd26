#include "python/src/class.h"

#include <structmember.h>

namespace opforge::python {
namespace {

int RefuseAssignment(PyObject* self, PyObject* name, PyObject* /*value*/) {
  const bool has_replace = nb::hasattr(self, "replace") && !PyUnicode_Check(self);
  RaiseAs(kBadAttributeError,
          absl::StrCat("cannot change ", nb::repr(name).c_str(), ": ",
                       nb::str(nb::handle(self).type().attr("__name__")).c_str(), " is frozen",
                       has_replace ? "; use replace()" : ""));
}

PyObject* NewByVectorcall(PyTypeObject* type, PyObject* args, PyObject* kwargs) {
  return PyVectorcall_Call(reinterpret_cast<PyObject*>(type), args, kwargs);
}

}  // namespace

Class::Class(Spec spec) {
  const std::string doc = spec.constructor.signature + spec.doc;
  std::vector<PyType_Slot>& slots = spec.slots;
  slots.push_back({Py_tp_doc, const_cast<char*>(doc.c_str())});
  // Left out, it would be CPython's much slower one for classes written in Python.
  const bool inherits_box = spec.base != nullptr && spec.base != &PyUnicode_Type;
  if (const destructor destroy = inherits_box ? spec.base->tp_dealloc : spec.layout.destroy) {
    slots.push_back({Py_tp_dealloc, reinterpret_cast<void*>(destroy)});
  }
  if (!inherits_box) slots.push_back(SlotOf<RefuseAssignment>(Py_tp_setattro));
  if (spec.constructor.call != nullptr) {
    slots.push_back({Py_tp_new, reinterpret_cast<void*>(NewByVectorcall)});
  } else {
    spec.flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
  }
  slots.push_back({0, nullptr});

  PyType_Spec type_spec = {.name = spec.name.c_str(),
                           .basicsize = static_cast<int>(spec.layout.size),
                           .itemsize = 0,
                           .flags = static_cast<unsigned int>(Py_TPFLAGS_DEFAULT) | spec.flags,
                           .slots = slots.data()};
  type_ = reinterpret_cast<PyTypeObject*>(
      Own(PyType_FromSpecWithBases(&type_spec, reinterpret_cast<PyObject*>(spec.base)))
          .release()
          .ptr());
  type_->tp_vectorcall = spec.constructor.call;
  if (!inherits_box) {
    Method("__copy__", [](nb::handle self) { return self; });
    Method("__deepcopy__", [](nb::handle self, nb::handle /*memo*/) { return self; });
  }
}

Class& Class::Set(const char* name, nb::handle value) {
  nb::setattr(handle(), name, value);
  return *this;
}

Class& Class::MatchArgs(std::initializer_list<const char*> names) {
  nb::list list;
  for (const char* name : names) list.append(name);
  return Set("__match_args__", nb::tuple(list));
}

Class& Class::Property(const char* name, const char* doc, getter get, void* closure) {
  auto* definition = new PyGetSetDef{name, get, nullptr, doc, closure};
  // Not through setattr, where `__doc__` and `__name__` would mean those of the class itself.
  const nb::object descriptor = Own(PyDescr_NewGetSet(type_, definition));
  nb::borrow<nb::dict>(type_->tp_dict)[name] = descriptor;
  PyType_Modified(type_);
  return *this;
}

PyTypeObject* Class::Finish(nb::handle module) {
  // The interpreter only specialises calls of immutable classes.
  type_->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
  if (module.is_valid()) nb::setattr(module, Own(PyType_GetName(type_)), handle());
  return type_;
}

nb::object ReduceToJson(nb::handle self) {
  const nb::module_ package = nb::module_::import_("opforge");
  return nb::make_tuple(package.attr("_unpickle"),
                        package.attr("_native").attr("to_json_parts")(self));
}

nb::object TextOf(PyObject* self) {
  return nb::module_::import_("opforge").attr("to_text")(nb::handle(self));
}

std::vector<PyType_Slot> CallableSlots(std::vector<PyType_Slot> others) {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, sizeof(PyObject), READONLY, nullptr}, {}};
  others.push_back({Py_tp_members, members});
  others.push_back({Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)});
  return others;
}

}  // namespace opforge::python
