// The passes that fold, expand, remove and regroup calls, and `users`.

#include "opforge/eval/fold_constants.h"
#include "opforge/passes/eliminate.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/inline_functions.h"
#include "opforge/passes/partition.h"
#include "opforge/passes/users.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/gil.h"
#include "python/src/programs.h"

namespace opforge::python {
namespace {

// It borrows `function`, and may be called with or without the GIL.
CallFilter ToFilter(nb::handle function, const Place& place) {
  if (PyCallable_Check(function.ptr()) == 0) RefuseKind(place, "a function", function);
  return [function](const Call& call) {
    return WithGil([&]() -> absl::StatusOr<bool> {
      try {
        const int answer = PyObject_IsTrue(CallBack(function, ToPython(Expr(&call))).ptr());
        if (answer < 0) nb::raise_python_error();
        return answer != 0;
      } catch (const std::exception&) {
        return CaptureException();
      }
    });
  };
}

CallFilter ToKeep(nb::handle keep, const char* owner) {
  return keep.is_none() ? CallFilter() : ToFilter(keep, {owner, "keep"});
}

nb::object Expand(nb::handle program, nb::handle keep) {
  const ExpandOptions options = {.keep = ToKeep(keep, "expand_bodies")};
  return Transform(program, "expand_bodies",
                   [&](const auto& given) { return ExpandBodies(given, options); });
}

nb::object Fold(nb::handle program, nb::handle keep, nb::handle max_growth) {
  const FoldOptions options = {.keep = ToKeep(keep, "fold_constants"),
                               .max_growth = ToInt(max_growth, {"fold_constants", "max_growth"})};
  return Transform(program, "fold_constants", [&](const auto& given) {
    return WithoutGil([&] { return FoldConstants(given, options); });
  });
}

nb::object Merge(nb::handle program) {
  return Transform(program, "eliminate_common_subexpressions",
                   [](const auto& given) { return EliminateCommonSubexpressions(given); });
}

nb::object Prune(nb::handle program) {
  return Transform(program, "eliminate_dead_code",
                   [](const auto& given) { return EliminateDeadCode(given); });
}

nb::object Inline(nb::handle program, nb::handle keep) {
  const CallFilter filter = ToKeep(keep, "inline_functions");
  return Transform(program, "inline_functions",
                   [&](const auto& given) { return InlineFunctions(given, filter); });
}

nb::object Split(nb::handle program, nb::handle is_supported, nb::handle name) {
  const CallFilter filter = ToFilter(is_supported, {"partition", "is_supported"});
  const std::string_view prefix = ToText(name, {"partition", "name"});
  return Transform(program, "partition",
                   [&](const auto& given) { return Partition(given, filter, prefix); });
}

std::vector<Expr> RootsOf(const Expr& expr) { return {expr}; }
std::vector<Expr> RootsOf(const Module& module) {
  std::vector<Expr> roots;
  for (const auto& [name, function] : module.functions()) roots.emplace_back(function);
  return roots;
}

nb::dict UsersOf(nb::handle program) {
  const std::vector<Expr> roots =
      VisitProgram(program, "users", [](const auto& given) { return RootsOf(given); });
  const Topology graph(roots);
  const Users users(graph);
  std::vector<nb::object> nodes;
  nodes.reserve(graph.size());
  for (Topology::Id id = 0; id < graph.size(); ++id)
    nodes.push_back(ToPython(Expr(&graph.node(id))));
  nb::dict result;
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    if (PyErr_CheckSignals() != 0) nb::raise_python_error();
    result[nodes[id]] =
        TupleOf(users.of(id).size(), [&](size_t i) { return nodes[users.of(id)[i]]; });
  }
  return result;
}

}  // namespace

void BindTransforms(nb::module_& module) {
  module.def("expand_bodies", Expand, Any("program"), Any("keep") = nb::none(),
             "Replaces each call of an op that has a body by that body, until none is left.\n\n"
             "A call stays if `keep(call)` is true, or if it has effects and its body has none.");
  module.def(
      "fold_constants", Fold, Any("program"), Any("keep") = nb::none(), nb::kw_only(),
      Any("max_growth") = FoldOptions().max_growth,
      "Replaces each call whose value follows from constants and static types by that value.\n\n"
      "A call stays if `keep(call)` is true, if it has effects, or if its value is more than\n"
      "`max_growth` bytes larger than the constants that it would replace.");
  module.def("eliminate_common_subexpressions", Merge, Any("program"),
             "Merges the nodes that compute the same from the same, and equal small constants.");
  module.def("eliminate_dead_code", Prune, Any("program"),
             "Removes unused lets without effects, and the functions that `main` cannot reach.");
  module.def("inline_functions", Inline, Any("program"), Any("keep") = nb::none(),
             "Replaces each call of a function that is not recursive by the function's body.\n\n"
             "A call stays if `keep(call)` is true.");
  module.def("partition", Split, Any("program"), Any("is_supported"), Any("name") = "region",
             "Moves each maximal acyclic region of supported calls into a function of its own.\n\n"
             "In a module the functions are called `name_0`, `name_1` and so on. Each has the\n"
             "attribute 'Region', whose value is `name`.");
  module.def("users", UsersOf, Any("program"),
             "A dict from each node, in post-order, to a tuple of the nodes that use it.");
}

}  // namespace opforge::python
