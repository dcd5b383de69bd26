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

const Label& LabelOf(const Ref<Span>& span) {
  static const Label* const none = new Label;
  return span->label != nullptr ? *span->label : *none;
}

nb::object ResultsOf(const Ref<Span>& span) {
  const std::vector<std::string>& names = LabelOf(span).results;
  return TupleOf(names.size(), [&](size_t i) { return ToStr(names[i]); });
}

// The arguments that make it again, less the text.
nb::tuple PartsOf(const Ref<Span>& span) {
  nb::tuple place = nb::make_tuple(ToStr(span->source->name), span->line, span->column,
                                   span->end_line, span->end_column);
  if (span->label == nullptr) return place;
  return nb::tuple(place + nb::make_tuple(ToStr(span->label->name), ResultsOf(span),
                                          DictAttrsToPython(span->label->metadata)));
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
                        "from.\n\nLines and columns count from 1, and 0 means not known. A node of "
                        "a model\nalso has its `name`, the names of its `results`, and `metadata`.")
      .def(
          "__init__",
          [](Ref<Span>* self, nb::handle source_name, nb::handle line, nb::handle column,
             nb::handle end_line, nb::handle end_column, nb::handle node_name, nb::handle results,
             nb::handle metadata) {
            const std::string name(ToText(source_name, {"Span", "source_name"}));
            Ref<Span> span = Span::Make(
                Source::Make(name), ToPosition(line, "line"), ToPosition(column, "column"),
                ToPosition(end_line, "end_line"), ToPosition(end_column, "end_column"));
            const auto to_name = [](nb::handle value, const Place& place) {
              return std::string(ToText(value, place));
            };
            Label label = {to_name(node_name, {"Span", "name"}),
                           ToVector(results, {"Span", "results"}, to_name),
                           ToDictAttrs(metadata, {"Span", "metadata"})};
            if (label != Label()) span = Span::WithLabel(span, std::move(label));
            new (self) Ref<Span>(std::move(span));
          },
          Any("source_name"), Any("line") = 0, Any("column") = 0, Any("end_line") = 0,
          Any("end_column") = 0, Any("name") = nb::str(""), Any("results") = nb::tuple(),
          Any("metadata") = nb::none())
      .def_prop_ro("name", [](Self self) { return ToStr(LabelOf(self).name); })
      .def_prop_ro("results", ResultsOf)
      .def_prop_ro("metadata", [](Self self) { return DictAttrsToPython(LabelOf(self).metadata); })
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
