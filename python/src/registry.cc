// opforge.OpRegistry: defining ops by hand.
//
// The GIL is held throughout. That cannot deadlock with the registry's own lock, because arguments
// are converted first, and no Python code runs while that lock is held.

#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_registry.h"
#include "opforge/ir/op_set.h"
#include "python/src/bindings.h"
#include "python/src/callbacks.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

// Each step starts a chain of its own, so that an error is raised at once and spoils no later one.
struct Entry {
  OpRegistry Open() const { return OpRegistry(op->name()); }
  Place At(const char* parameter) const { return {op->name().c_str(), parameter}; }
  std::string Text(nb::handle value, const char* parameter) const {
    return std::string(ToText(value, At(parameter)));
  }

  Ref<Op> op;
};

Entry Done(const OpRegistry& chain) { return {ValueOrRaise(chain.op())}; }

Entry Describe(const Entry& self, nb::handle description) {
  return Done(self.Open().describe(self.Text(description, "description")));
}

Entry AddArgument(const Entry& self, nb::handle name, nb::handle type_info,
                  nb::handle description) {
  return Done(self.Open().add_argument(self.Text(name, "name"), self.Text(type_info, "type_info"),
                                       self.Text(description, "description")));
}

Entry SetNumInputs(const Entry& self, nb::handle count) {
  return Done(self.Open().set_num_inputs(ToInt32(count, self.At("count"))));
}

Entry SetSupportLevel(const Entry& self, nb::handle level) {
  return Done(self.Open().set_support_level(ToInt32(level, self.At("level"))));
}

Entry SetAttrsType(const Entry& self, nb::handle attrs_type) {
  const nb::object key = nb::getattr(attrs_type, "type_key", nb::none());
  const AttrsType* type = key.is_none() ? nullptr : FindAttrsType(self.Text(key, "type_key"));
  if (type == nullptr || !ClassOf(*type).is(attrs_type)) {
    RefuseKind(self.At("attrs_type"), "an attrs class", attrs_type);
  }
  return Done(self.Open().set_attrs_type(*type));
}

Entry SetAttrsTypeKey(const Entry& self, nb::handle key) {
  return Done(self.Open().set_attrs_type_key(self.Text(key, "key")));
}

Entry AddTypeRel(const Entry& self, nb::handle name, nb::handle function) {
  return Done(self.Open().add_type_rel(
      self.Text(name, "name"),
      function.is_none() ? nullptr : ToTypeRelation(function, self.At("function"))));
}

Entry SetAttr(const Entry& self, nb::handle name, nb::handle value, nb::handle plevel) {
  ToPython(self.op).attr("set_attr")(name, value, plevel);
  return self;
}

}  // namespace

void BindRegistry(nb::module_& module) {
  nb::class_<Entry>(module, "OpRegistry", nb::is_final(),
                    "Creates an op, or reopens one. Each step takes effect at once, and returns "
                    "the entry.")
      .def(
          "__init__",
          [](Entry* self, nb::handle name) {
            const std::string_view text = ToText(name, {"OpRegistry", "name"});
            // A built-in op is reopened, not made anew. If its set cannot load, the name is free.
            LoadLikelyOpSet(text).IgnoreError();
            new (self) Entry(Done(OpRegistry(text)));
          },
          Any("name"))
      .def("describe", Describe, Any("description"))
      .def("add_argument", AddArgument, Any("name"), Any("type_info") = "Tensor",
           Any("description") = "")
      .def("set_num_inputs", SetNumInputs, Any("count"), "-1 for any number.")
      .def("set_support_level", SetSupportLevel, Any("level"))
      .def("set_attrs_type", SetAttrsType, Any("attrs_type"))
      .def("set_attrs_type_key", SetAttrsTypeKey, Any("key"), "The struct may be registered later.")
      .def("add_type_rel", AddTypeRel, Any("name"), Any("function") = nb::none(),
           "Sets the relation to `function(types, attrs, reporter)`, which returns the result's "
           "type,\nor None to wait. Without a function, it takes the one already given that name.")
      .def("set_attr", SetAttr, Any("name"), Any("value"), Any("plevel") = 10, "As Op.set_attr.")
      .def("op", [](const Entry& self) { return ToPython(self.op); }, "The op.");
}

}  // namespace opforge::python
