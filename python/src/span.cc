// opforge.Span.

#include "python/src/bindings.h"
#include "python/src/convert.h"

namespace opforge::python {
namespace {

int32_t ToPosition(nb::handle value, const char* name) {
  const Place place = {"Span", name};
  const int32_t position = ToInt32(value, place);
  if (position < 0) RefuseValue(place, "at least 0", value);
  return position;
}

// The arguments that make it again, less the text.
nb::tuple PartsOf(const Ref<Span>& span) {
  return nb::make_tuple(ToStr(span->source->name), span->line, span->column, span->end_line,
                        span->end_column);
}

}  // namespace

Ref<Span> ToSpanOrNull(nb::handle value, const Place& place) {
  if (value.is_none()) return nullptr;
  if (!nb::isinstance<Ref<Span>>(value)) RefuseKind(place, "a Span or None", value);
  return nb::cast<const Ref<Span>&>(value);
}

nb::object ToPython(const Ref<Span>& span) {
  return span ? nb::cast(span, nb::rv_policy::copy) : nb::none();
}

void BindSpan(nb::module_& module) {
  using Self = const Ref<Span>&;
  nb::class_<Ref<Span>>(module, "Span", nb::is_final(),
                        "The place in a file, or the layer of a model, that an expression came "
                        "from.\n\nLines and columns count from 1, and 0 means not known.")
      .def(
          "__init__",
          [](Ref<Span>* self, nb::handle source_name, nb::handle line, nb::handle column,
             nb::handle end_line, nb::handle end_column) {
            const std::string name(ToText(source_name, {"Span", "source_name"}));
            new (self) Ref<Span>(Span::Make(
                Source::Make(name), ToPosition(line, "line"), ToPosition(column, "column"),
                ToPosition(end_line, "end_line"), ToPosition(end_column, "end_column")));
          },
          Any("source_name"), Any("line") = 0, Any("column") = 0, Any("end_line") = 0,
          Any("end_column") = 0)
      .def_prop_ro("source_name", [](Self self) { return ToStr(self->source->name); })
      .def_prop_ro("line", [](Self self) { return self->line; })
      .def_prop_ro("column", [](Self self) { return self->column; })
      .def_prop_ro("end_line", [](Self self) { return self->end_line; })
      .def_prop_ro("end_column", [](Self self) { return self->end_column; })
      .def(
          "__eq__", [](Self a, Self b) { return PartsOf(a).equal(PartsOf(b)); }, nb::is_operator())
      .def("__hash__", [](Self self) { return nb::hash(PartsOf(self)); })
      .def("__str__", [](Self self) { return ToStr(self->ToString()); })
      .def("__repr__", [](Self self) { return nb::str("Span{}").format(PartsOf(self)); })
      .def("__reduce__",
           [](Self self) { return nb::make_tuple(nb::type<Ref<Span>>(), PartsOf(self)); });
}

}  // namespace opforge::python
