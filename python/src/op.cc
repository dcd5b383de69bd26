// opforge.Op: reading the registry.

#include "opforge/ir/op.h"

#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_registry.h"
#include "python/src/bindings.h"
#include "python/src/builder.h"
#include "python/src/callbacks.h"
#include "python/src/convert.h"
#include "python/src/expr.h"

namespace opforge::python {
namespace {

// What opforge.OpMap wraps. It goes by name, so that it shows attributes that are set later.
struct NamedOpMap {
  // Null if `key` is some other expression, or an op without the attribute.
  nb::object Find(nb::handle key) const {
    const Expr& node = ToNode(key, {"OpMap", "key"});
    const Value* value = Op::GetGenericAttr(name)[node];
    return value != nullptr ? OpAttrToPython(*node->As<Op>(), *value) : nb::object();
  }
  nb::object Get(nb::handle key, nb::handle fallback) const {
    const nb::object value = Find(key);
    return value.is_valid() ? value : nb::borrow(fallback);
  }

  std::string name;
};

NamedOpMap MapOf(nb::handle name) { return {std::string(ToText(name, {"get_attr", "name"}))}; }

// What opforge.Argument wraps.
struct ArgumentInfo {
  const Argument* argument;
};

const Op& Self(PyObject* self) { return NodeOf<Op>(self); }

nb::object Get(nb::handle name, nb::handle version) {
  const std::string_view text = ToText(name, {"Op.get", "name"});
  if (version.is_none()) return ToPython(ValueOrRaise(Op::Get(text)));
  return ToPython(ValueOrRaise(Op::Get(text, ToInt(version, {"Op.get", "version"}))));
}

nb::object List() {
  DefaultOpSet();  // Loads it.
  nb::list ops;
  for (const Op* op : Op::List()) ops.append(ToPython(Expr(op)));
  return ops;
}

nb::object Name(PyObject* self) { return ToStr(Self(self).name()); }
nb::object Description(PyObject* self) { return ToStr(Self(self).description()); }
nb::object NumInputs(PyObject* self) { return nb::int_(Self(self).num_inputs()); }
nb::object SupportLevel(PyObject* self) { return nb::int_(Self(self).support_level()); }
nb::object AttrsTypeKey(PyObject* self) { return ToStr(Self(self).attrs_type_key()); }
nb::object AttrsTypeIndex(PyObject* self) { return nb::int_(Self(self).attrs_type_index()); }
nb::object OpType(PyObject* self) { return ToPython(Self(self).op_type()); }
nb::object Builder(PyObject* self) { return BuilderOf(Self(self)); }

nb::object Since(PyObject* self) { return nb::int_(Self(self).since()); }

nb::object Until(PyObject* self) {
  const int32_t until = Self(self).until();
  return until == Versions::kNoEnd ? nb::none() : nb::object(nb::int_(until));
}

nb::object OpSet(PyObject* self) {
  const OpSetDescriptor* op_set = Self(self).op_set();
  return op_set != nullptr ? nb::object(ToStr(op_set->name)) : nb::none();
}

nb::object Outputs(PyObject* self) {
  const std::span<const Output> outputs = Self(self).outputs();
  return TupleOf(outputs.size(), [&](size_t i) { return ToStr(outputs[i].name); });
}

nb::object AttrsClass(PyObject* self) {
  const AttrsType* type = Self(self).attrs_type();
  return type != nullptr ? nb::borrow(ClassOf(*type)) : nb::none();
}

nb::object Arguments(PyObject* self) {
  const OpInfo& info = Self(self).info();
  return TupleOf(info.arguments.size(),
                 [&](size_t i) { return nb::cast(ArgumentInfo{&info.arguments[i]}); });
}

nb::object UnusedFields(PyObject* self) {
  const Op& op = Self(self);
  const std::span<const uint32_t> unused = op.unused_fields();
  return TupleOf(unused.size(),
                 [&](size_t i) { return ToStr(op.attrs_type()->fields[unused[i]].name); });
}

nb::object AttrNames(PyObject* self) {
  const std::vector<std::string_view> names = Self(self).ListAttrs();
  return TupleOf(names.size(), [&](size_t i) { return ToStr(names[i]); });
}

void SetAttr(nb::handle self, nb::handle name, nb::handle value, nb::handle plevel) {
  const Ref<Op> op = ToNode<Op>(self, {"set_attr", "self"});
  if (op.get() != &op->newest()) {
    Raise(ValueError(op->name(), ": only the newest form of an op can be given attributes"));
  }
  const std::string key(ToText(name, {"set_attr", "name"}));
  Value converted = ToOpAttr(key, value, {op->name().c_str(), key.c_str()});
  const int32_t level = ToInt32(plevel, {"set_attr", "plevel"});
  ValueOrRaise(OpRegistry(op->name()).set_attr(key, std::move(converted), level).op());
}

// An op that was registered by hand takes its inputs by position and its fields by keyword.
nb::object BuildCall(PyObject* self, PyObject* args, PyObject* kwargs) {
  const Op& op = Self(self);
  if (const nb::object builder = BuilderOf(op); !builder.is_none()) {
    return Own(PyObject_Call(builder.ptr(), args, kwargs));
  }
  Attrs attrs;
  if (kwargs != nullptr && PyDict_GET_SIZE(kwargs) > 0) {
    if (op.attrs_type() == nullptr) Raise(WrongKindError(op.name(), " takes no keywords"));
    attrs =
        *IfAttrs(Own(PyObject_Call(ClassOf(*op.attrs_type()).ptr(), nb::tuple().ptr(), kwargs)));
  }
  return ToPython(ValueOrRaise(
      Call::Make(Expr(&op), ToExprs(args, {op.name().c_str(), "args"}), std::move(attrs))));
}

void BindOpMap(nb::module_& module) {
  using Self = const NamedOpMap&;
  nb::class_<NamedOpMap>(module, "OpMap", nb::is_final(),
                         "One attribute of all ops. A key is an op, or any other expression, "
                         "which has no value.")
      .def("get", &NamedOpMap::Get, Any("op"), Any("default") = nb::none())
      .def(
          "count", [](Self self, nb::handle op) { return self.Find(op).is_valid() ? 1 : 0; },
          Any("op"))
      .def(
          "__contains__", [](Self self, nb::handle op) { return self.Find(op).is_valid(); },
          Any("op"))
      .def(
          "__getitem__",
          [](Self self, nb::handle op) {
            nb::object value = self.Find(op);
            if (value.is_valid()) return value;
            Raise(absl::NotFoundError(
                absl::StrCat(nb::repr(op).c_str(), " has no attribute '", self.name, "'")));
          },
          Any("op"));
}

void BindArgument(nb::module_& module) {
  using Self = const ArgumentInfo&;
  nb::class_<ArgumentInfo>(module, "Argument", nb::is_final(), "An input of an op.")
      .def_prop_ro("name", [](Self self) { return ToStr(self.argument->name); })
      .def_prop_ro(
          "type_info", [](Self self) { return ToStr(self.argument->type_info); },
          "'Tensor', 'Tuple', 'Any' or 'Function' for an op from a schema.")
      .def_prop_ro("description", [](Self self) { return ToStr(self.argument->description); })
      .def_prop_ro("optional", [](Self self) { return self.argument->optional; })
      .def("__repr__", [](Self self) {
        return ToStr(
            absl::StrCat("<Argument ", self.argument->name, ": ", self.argument->type_info, ">"));
      });
}

}  // namespace

void BindOp(nb::module_& module) {
  BindOpMap(module);
  BindArgument(module);
  NodeClass(ExprKind::kOp,
            "An entry of the registry, by name or former name. Calling it builds a Call.",
            ConstructorOf<Get>("Op", {"name", "version"}, 1),
            {SlotOf<BuildCall>(Py_tp_call), SlotOf<Name>(Py_tp_str)})
      .StaticMethod("get", Get, Any("name"), Any("version") = nb::none(),
                    "The op with this name or former name, as it is at that version of its set.")
      .StaticMethod("list", List, "Every op, in the order of their names.")
      .StaticMethod("get_attr_map", MapOf, Any("name"), "The attribute `name` of all ops.")
      .Property<Name>("name", "The full name, such as 'nn.conv2d'.")
      .Property<Description>("description", "What it does.")
      .Property<Arguments>("arguments", "The inputs.")
      .Property<NumInputs>("num_inputs", "Optional ones are counted. -1 for any number.")
      .Property<SupportLevel>("support_level", "The lower, the more basic.")
      .Property<AttrsClass>("attrs_type", "The class of its attrs, or None.")
      .Property<AttrsTypeKey>("attrs_type_key", "The type key of its attrs, or ''.")
      .Property<AttrsTypeIndex>("attrs_type_index", "A number for its attrs type, or -1.")
      .Property<UnusedFields>("unused_fields", "The fields of its attrs that it ignores.")
      .Property<OpType>("op_type", "A FuncType with its relation as the constraint, or None.")
      .Property<AttrNames>("attr_names", "The names of the attributes that it has.")
      .Property<Outputs>("outputs", "The names of its results. Empty if the schema names none.")
      .Property<OpSet>("op_set", "The name of its set. None if it comes from no schema.")
      .Property<Since>("since", "The first version of its set in which this form is in force.")
      .Property<Until>("until", "The first version in which it no longer is, or None.")
      .Property<Builder>("builder", "Its function in `ops`. None if it comes from no schema.")
      .Method(
          "is_primitive_op", [](nb::handle self) { return !self.attr("op_type").is_none(); },
          "Whether it has a type relation.")
      .Method(
          "get_attr",
          [](nb::handle self, nb::handle name, nb::handle fallback) {
            return MapOf(name).Get(self, fallback);
          },
          Any("name"), Any("default") = nb::none(),
          "The attribute with the highest plevel, or `default` if the op lacks it.")
      .Method("set_attr", SetAttr, Any("name"), Any("value"), Any("plevel") = 10,
              "Sets an attribute. The highest plevel wins, and the same one twice is an error.")
      .Method("__reduce__",
              [](nb::handle self) {
                return nb::make_tuple(self.type(),
                                      nb::make_tuple(self.attr("name"), self.attr("since")));
              })
      .MatchArgs({"name"})
      .Finish(module);
}

}  // namespace opforge::python
