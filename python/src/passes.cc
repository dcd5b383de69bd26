// Inference, equality, traversal and the other passes.

#include "opforge/ir/unify.h"
#include "opforge/passes/dot.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/structural.h"
#include "opforge/passes/substitute.h"
#include "opforge/passes/traversal.h"
#include "opforge/passes/upgrade.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/gil.h"
#include "python/src/programs.h"

namespace opforge::python {
namespace {

template <typename Range>
nb::list ToPythonList(const Range& range) {
  nb::list list;
  for (const auto& node : range) list.append(ToPython(node));
  return list;
}

nb::object Infer(nb::handle program) {
  return Transform(program, "infer_type", [](const auto& given) { return InferType(given); });
}

nb::object UpgradeTo(nb::handle program, nb::handle versions) {
  const Module::SetVersions targets = ToSetVersions(versions, {"upgrade", "versions"});
  return Transform(program, "upgrade", [&](const auto& given) { return Upgrade(given, targets); });
}

nb::object RewriteWith(nb::handle program, nb::handle function) {
  if (PyCallable_Check(function.ptr()) == 0) {
    RefuseKind({"rewrite", "function"}, "a function", function);
  }
  const auto step = [&](const Expr& node) -> absl::StatusOr<Expr> {
    try {
      const nb::object result = CallBack(function, ToPython(node));
      if (result.is_none()) return node;
      Expr replacement = ToNode(result, {"rewrite", "what the function returns"});
      if (UnifyTypes(node->checked_type(), replacement->checked_type()).ok()) return replacement;
      return AtSpan(
          TypeCheckError("rewrite: the replacement is ", ToString(replacement->checked_type()),
                         ", but what it replaces is ", ToString(node->checked_type())),
          node->span());
    } catch (const std::exception&) {
      return CaptureException();
    }
  };
  return Transform(program, "rewrite", [&](const auto& given) { return Rewrite(given, step); });
}

nb::list Traverse(nb::handle program) {
  const Module* module = IfModule(program);
  if (module == nullptr) return ToPythonList(PostOrder(ToNode(program, {"post_order", "program"})));
  // As one graph, so that a node that two functions share comes once.
  std::vector<Expr> functions;
  for (const auto& [name, function] : module->functions()) functions.emplace_back(function);
  std::vector<Expr> nodes = PostOrder(ValueOrRaise(Tuple::Make(functions)));
  nodes.pop_back();
  return ToPythonList(nodes);
}

nb::object SubstituteVars(nb::handle expr, nb::handle replacements) {
  std::vector<std::pair<Ref<Var>, Expr>> pairs;
  for (const nb::handle entry : ToEntries(replacements, {"substitute", "replacements"})) {
    Ref<Var> var = ToNode<Var>(entry[0], {"substitute", "a key"});
    Expr value = ToExpr(entry[1], {"substitute", var->name().c_str()});
    pairs.emplace_back(std::move(var), std::move(value));
  }
  return ToPython(ValueOrRaise(Substitute(ToNode(expr, {"substitute", "expr"}), pairs)));
}

nb::object Bind(nb::handle program, nb::handle sizes) {
  const DimBindings bindings = ToDimBindings(sizes, "bind_dims");
  return Transform(program, "bind_dims",
                   [&](const auto& given) { return BindDims(given, bindings); });
}

// Types and attrs have no bound variables, and compare by structure already.
bool IsPlainValue(nb::handle value, const char* owner) {
  if (IfType(value) != nullptr || IfAttrs(value) != nullptr) return true;
  if (IfExpr(value) != nullptr || IfModule(value) != nullptr) return false;
  RefuseKind({owner, "an argument"}, "an expression, a Module, a type or attrs", value);
}

// Calls `compare` if both are expressions or both are modules. Otherwise it returns nullopt.
template <typename Compare>
auto ComparePrograms(nb::handle a, nb::handle b, const char* owner, const Compare& compare)
    -> std::optional<decltype(compare(Expr(), Expr()))> {
  const bool a_is_plain = IsPlainValue(a, owner);
  if (IsPlainValue(b, owner) || a_is_plain) return std::nullopt;
  if (IfExpr(a) != nullptr && IfExpr(b) != nullptr) return compare(*IfExpr(a), *IfExpr(b));
  if (IfModule(a) != nullptr && IfModule(b) != nullptr) return compare(*IfModule(a), *IfModule(b));
  return std::nullopt;
}

bool Equal(nb::handle a, nb::handle b) {
  const std::optional<bool> equal = ComparePrograms(
      a, b, "structural_equal", [](const auto& x, const auto& y) { return StructuralEqual(x, y); });
  return equal ? *equal : a.equal(b);
}

void AssertEqual(nb::handle a, nb::handle b) {
  const std::optional<absl::Status> status =
      ComparePrograms(a, b, "assert_structural_equal",
                      [](const auto& x, const auto& y) { return AssertStructuralEqual(x, y); });
  if (status) return RaiseIfError(*status);
  if (!a.equal(b)) Raise(ValueError(nb::repr(a).c_str(), " differs from ", nb::repr(b).c_str()));
}

uint64_t Hash(nb::handle value) {
  if (IsPlainValue(value, "structural_hash")) return nb::hash(value);
  return VisitProgram(value, "structural_hash",
                      [](const auto& given) { return StructuralHash(given); });
}

}  // namespace

void BindPasses(nb::module_& module) {
  module.def("infer_type", Infer, Any("program"),
             "The expression or module with a type on every node.\n\n"
             "A variable that had no type is replaced by one that has. What stays unsolved is an "
             "error.");
  module.def("upgrade", UpgradeTo, Any("program"), Any("versions") = nb::none(),
             "The same program in the newest version of each op set.\n\n"
             "`versions` maps the names of sets to other versions to arrive at, older ones too.");
  module.def("rewrite", RewriteWith, Any("program"), Any("function"),
             "Rewrites from the leaves up, and keeps shared nodes shared.\n\n"
             "`function` gets each distinct node, with its children rewritten, and returns its\n"
             "replacement, or None to keep it. A replacement of a contradicting type is an error.");
  module.def("post_order", Traverse, Any("program"),
             "Each distinct node, after its children. Ops and bound variables are included.");
  module.def(
      "free_vars",
      [](nb::handle expr) {
        return ToPythonList(ValueOrRaise(FreeVars(ToNode(expr, {"free_vars", "expr"}))));
      },
      Any("expr"), "The variables that it uses without binding them, in the order of first use.");
  module.def("substitute", SubstituteVars, Any("expr"), Any("replacements"),
             "Replaces free variables, or the parameters of a function, all at once.");
  module.def("bind_dims", Bind, Any("program"), Any("sizes"),
             "Replaces named dims, in types and attrs. In a module the names are those of main.");
  module.def("structural_equal", Equal, Any("a"), Any("b"),
             "Whether they are equal up to the names of bound variables.");
  module.def("assert_structural_equal", AssertEqual, Any("a"), Any("b"),
             "Raises an error that gives the path to the first difference, if there is one.");
  module.def("structural_hash", Hash, Any("value"),
             "A hash that is equal for structurally equal values, in every run of one build.");
  module.def(
      "dot_source",
      [](nb::handle program) {
        return ToStr(
            VisitProgram(program, "to_dot", [](const auto& given) { return ToDot(given); }));
      },
      Any("program"));
}

}  // namespace opforge::python
