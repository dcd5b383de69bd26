// Conditions on sizes, and known elements.

#include "opforge/ir/known.h"
#include "opforge/passes/constraints.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/programs.h"

namespace opforge::python {
namespace {

// Each condition is its text and its alternatives, from which opforge.Condition is made.
nb::list ListConditions(nb::handle program) {
  const auto find = [](const auto& given) { return ValueOrRaise(Constraints(given)); };
  nb::list conditions;
  for (const Condition& condition : VisitProgram(program, "constraints", find)) {
    nb::list alternatives;
    for (const Comparison& comparison : condition.alternatives) {
      const auto [left, op, right] = comparison.ToSides();
      alternatives.append(nb::make_tuple(ToPython(left), ToStr(op), ToPython(right)));
    }
    conditions.append(nb::make_tuple(ToStr(condition.ToString()), nb::tuple(alternatives)));
  }
  return conditions;
}

nb::object Elements(nb::handle expr) {
  const std::optional<std::vector<Dim>> known =
      KnownElements(*ToNode(expr, {"known_elements", "expr"}));
  if (!known) return nb::none();
  nb::list elements;
  for (const Dim& dim : *known) elements.append(ToPython(dim));
  return nb::tuple(elements);
}

bool AreEqualAfter(nb::handle expr, nb::handle a, nb::handle b) {
  constexpr Place kPlace = {"are_equal_after", "an argument"};
  const Expr node = ToNode(expr, kPlace);
  return FactsOf(*node).Equal(ToDim(a, kPlace), ToDim(b, kPlace)) == Truth::kTrue;
}

}  // namespace

void BindSymbolic(nb::module_& module) {
  module.def("list_conditions", ListConditions, Any("program"));
  module.def("known_elements", Elements, Any("expr"),
             "The elements of a small integer or bool tensor as dims, flat, or None.\n\n"
             "They are known where it is computed from shapes and constants. Some may be UNKNOWN.");
  module.def("are_equal_after", AreEqualAfter, Any("expr"), Any("a"), Any("b"),
             "Whether two dims are certainly equal at the sizes that `expr` accepts.");
}

}  // namespace opforge::python
