// opforge.IndexMap.

#include "python/src/bindings.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

// Calls the function with a named Dim for each of its parameters.
IndexMap Trace(nb::handle function, const Place& place) {
  std::vector<std::string> indices;
  nb::list args;
  const nb::object signature = nb::module_::import_("inspect").attr("signature")(function);
  for (const nb::handle name : signature.attr("parameters")) {
    indices.emplace_back(ToText(name, place));
    args.append(ToPython(ValueOrRaiseAt(place, Dim::Named(indices.back()))));
  }
  const nb::object result = function(*args);
  std::vector<Dim> outputs =
      IsList(result) ? ToVector(result, place, ToDim) : std::vector{ToDim(result, place)};
  return ValueOrRaiseAt(place, IndexMap::Make(std::move(indices), std::move(outputs)));
}

}  // namespace

const IndexMap* IfIndexMap(nb::handle value) {
  return nb::isinstance<IndexMap>(value) ? &nb::cast<const IndexMap&>(value) : nullptr;
}

IndexMap ToIndexMap(nb::handle value, const Place& place) {
  if (const IndexMap* map = IfIndexMap(value)) return *map;
  if (PyFunction_Check(value.ptr())) return Trace(value, place);
  if (!PyUnicode_Check(value.ptr())) {
    RefuseKind(place, "an index map, such as lambda i, j: (j, i), or its text", value);
  }
  return ValueOrRaiseAt(place, IndexMap::Parse(ToText(value, place)));
}

nb::object ToPython(const IndexMap& map) { return nb::cast(map, nb::rv_policy::copy); }

void BindIndexMap(nb::module_& module) {
  nb::class_<IndexMap>(module, "IndexMap", nb::is_final(),
                       "Where each element of a tensor goes, as expressions over its indices.")
      .def(
          "__init__",
          [](IndexMap* self, nb::handle mapping) {
            new (self) IndexMap(ToIndexMap(mapping, {"IndexMap", "mapping"}));
          },
          Any("mapping"), "From a function such as `lambda i: (i // 4, i % 4)`, or from its text.")
      .def_prop_ro(
          "indices",
          [](const IndexMap& self) {
            return TupleOf(self.indices().size(),
                           [&](size_t i) { return ToStr(self.indices()[i]); });
          },
          "The names of the indices.")
      .def_prop_ro(
          "outputs", [](const IndexMap& self) { return ToPythonTuple(self.outputs()); },
          "The new indices.")
      .def(
          "map_shape",
          [](const IndexMap& self, nb::handle shape) {
            return ToPythonTuple(
                ValueOrRaise(self.MapShape(ToVector(shape, {"map_shape", "shape"}, ToDim))));
          },
          Any("shape"), "A shape that holds the image of every index of `shape`.")
      .def(
          "__eq__", [](const IndexMap& a, const IndexMap& b) { return a == b; }, nb::is_operator())
      .def("__hash__", [](const IndexMap& self) { return nb::hash(ToStr(self.ToString())); })
      .def("__repr__", [](const IndexMap& self) { return ToStr(self.ToString()); })
      .def("__reduce__", [](const IndexMap& self) {
        return nb::make_tuple(nb::type<IndexMap>(), nb::make_tuple(ToStr(self.ToString())));
      });
}

}  // namespace opforge::python
