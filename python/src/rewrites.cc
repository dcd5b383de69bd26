// opforge.Rewrite, and the functions that apply and explain rewrites.

#include "python/src/rewrites.h"

#include <string_view>
#include <vector>

#include "opforge/rewrite/apply_rewrites.h"
#include "opforge/rewrite/simplify.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/gil.h"
#include "python/src/programs.h"

namespace opforge::python {
namespace {

struct RewriteHandle {
  const RewriteDescriptor* descriptor;
};

nb::object Wrap(const RewriteDescriptor* rewrite) { return nb::cast(RewriteHandle{rewrite}); }

const RewriteDescriptor* ToRewrite(nb::handle value, const Place& place) {
  if (!nb::isinstance<RewriteHandle>(value)) RefuseKind(place, "a Rewrite", value);
  return nb::cast<RewriteHandle>(value).descriptor;
}

// A rewrite, or a set's module of them.
void AddRewrites(nb::handle value, const Place& place, std::vector<const RewriteDescriptor*>& all) {
  if (!PyModule_Check(value.ptr()) || !nb::hasattr(value, "__all__")) {
    return all.push_back(ToRewrite(value, place));
  }
  for (const nb::handle name : value.attr("__all__")) {
    const nb::object member = nb::getattr(value, name);
    if (!nb::isinstance<RewriteHandle>(member)) RefuseKind(place, "a set's `rewrites`", value);
    all.push_back(ToRewrite(member, place));
  }
}

// Runs `pass`, which takes a program and where to record firings, and appends those to `report`.
template <typename Pass>
nb::object TransformAndReport(nb::handle program, nb::handle report, const char* owner,
                              const Pass& pass) {
  if (!report.is_none() && !PyList_Check(report.ptr())) {
    RefuseKind({owner, "report"}, "a list or None", report);
  }
  std::vector<Firing> fired;
  std::vector<Firing>* const wanted = report.is_none() ? nullptr : &fired;
  nb::object result =
      Transform(program, owner, [&](const auto& given) { return pass(given, wanted); });
  for (const auto& [rewrite, replaced] : fired) {
    nb::borrow<nb::list>(report).append(nb::make_tuple(Wrap(rewrite), ToPython(replaced)));
  }
  return result;
}

nb::object Apply(nb::handle program, nb::handle rewrites, bool keep_versions, nb::handle report) {
  const std::vector<const RewriteDescriptor*> all =
      ToRewrites(rewrites, {"apply_rewrites", "rewrites"});
  return TransformAndReport(program, report, "apply_rewrites", [&](const auto& given, auto* fired) {
    return ApplyRewrites(given, all, {.keep_versions = keep_versions, .report = fired});
  });
}

nb::object SimplifyProgram(nb::handle program, nb::handle report) {
  return TransformAndReport(program, report, "simplify", [](const auto& given, auto* fired) {
    return Simplify(given, {.report = fired});
  });
}

nb::dict Explain(nb::handle program, nb::handle rewrite, nb::handle node) {
  const RewriteDescriptor& chosen = *ToRewrite(rewrite, {"explain_rewrite", "rewrite"});
  const Expr only = node.is_none() ? Expr() : ToNode(node, {"explain_rewrite", "node"});
  const std::vector<Mismatch> mismatches =
      VisitProgram(program, "explain_rewrite", [&](const auto& given) {
        return ValueOrRaise(Interruptibly([&] { return ExplainRewrite(given, chosen, only); }));
      });
  nb::dict reasons;
  for (const Mismatch& mismatch : mismatches) {
    reasons[ToPython(mismatch.node)] = ToStr(mismatch.reason);
  }
  return reasons;
}

}  // namespace

std::vector<const RewriteDescriptor*> ToRewrites(nb::handle value, const Place& place) {
  std::vector<const RewriteDescriptor*> all;
  if (nb::isinstance<nb::str>(value) || !nb::isinstance<nb::iterable>(value)) {
    AddRewrites(value, place, all);
    return all;
  }
  size_t index = 0;
  for (const nb::handle item : value) AddRewrites(item, place.Element(index++), all);
  return all;
}

void BindRewrites(nb::module_& module) {
  using Self = RewriteHandle;
  nb::class_<Self>(module, "Rewrite", nb::is_final(),
                   "A compiled rewrite of a schema. A set's `rewrites` module holds its own.")
      .def_static(
          "get",
          [](nb::handle name) {
            return Wrap(ValueOrRaise(GetRewrite(ToText(name, {"Rewrite.get", "name"}))));
          },
          Any("name"), "The rewrite named `<op set>.<name>`.")
      .def_prop_ro("name", [](Self self) { return self.descriptor->name; })
      .def_prop_ro("doc", [](Self self) { return self.descriptor->doc; })
      .def_prop_ro("simplifies", [](Self self) { return self.descriptor->simplifies; })
      .def(
          "__eq__", [](Self self, Self other) { return self.descriptor == other.descriptor; },
          nb::is_operator())
      .def("__hash__", [](Self self) { return reinterpret_cast<intptr_t>(self.descriptor); })
      .def("__repr__",
           [](Self self) { return ToStr(absl::StrCat("<Rewrite ", self.descriptor->name, ">")); })
      .attr("__module__") = "opforge";
  module.def("apply_rewrites", Apply, Any("program"), Any("rewrites"), nb::kw_only(),
             nb::arg("keep_versions") = false, Any("report") = nb::none(),
             "Applies a rewrite, a set's `rewrites` or a list of either, until none applies.\n\n"
             "With `keep_versions`, a replacement that the module's versions cannot express is\n"
             "passed over. Each application appends (rewrite, what it replaced) to `report`.");
  module.def(
      "simplify", SimplifyProgram, Any("program"), nb::kw_only(), Any("report") = nb::none(),
      "A smaller program with the same results, at every size that this one accepts.\n\n"
      "It inlines, folds and merges, and applies the simplifying rewrites of the op sets that\n"
      "the program calls. `report` is as for `apply_rewrites`.");
  module.def("explain_rewrite", Explain, Any("program"), Any("rewrite"), Any("node") = nb::none(),
             "Why the rewrite does not apply: a reason for each call of the op that its pattern\n"
             "returns, or only for `node`. Where it does apply there is no entry.");
}

}  // namespace opforge::python
