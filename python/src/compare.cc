// opforge.compare.

#include "opforge/eval/compare.h"

#include "opforge/passes/infer_type.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/data.h"
#include "python/src/gil.h"
#include "python/src/programs.h"

namespace opforge::python {
namespace {

Module ToModule(nb::handle program) {
  if (const Module* module = IfModule(program)) return *module;
  const Expr* expr = IfExpr(program);
  if (expr == nullptr) RefuseKind({"compare", "a program"}, "an expression or a Module", program);
  return ValueOrRaise(AsModule(*expr));
}

std::vector<Datum> ToInputs(nb::handle inputs, const Function& function) {
  const Place place = {"compare", "inputs"};
  std::vector<Datum> data(function.params().size());
  const auto take = [&](size_t i, nb::handle value) {
    const Var& param = function.param(i);
    data[i] = ToDatum(value, param.checked_type().get(), place.Member(param.name().c_str()));
  };
  if (PyList_Check(inputs.ptr()) || PyTuple_Check(inputs.ptr())) {
    const nb::tuple items = ToItems(inputs, place);
    if (items.size() > data.size()) {
      Raise(WrongKindError("compare: the first program takes ", data.size(), " inputs, not ",
                           items.size()));
    }
    for (size_t i = 0; i < items.size(); ++i) take(i, items[i]);
    return data;
  }
  ParameterNames names(function);
  for (const nb::handle entry : ToEntries(inputs, place)) {
    take(names.Find(entry[0], "compare"), entry[1]);
  }
  return data;
}

void ComparePrograms(nb::handle first, nb::handle second, nb::handle inputs, nb::handle sizes,
                     nb::handle seed, nb::handle rtol, nb::handle atol) {
  const Module a = ValueOrRaise(InferType(ToModule(first)));
  const Module b = ToModule(second);
  CompareOptions options = {.seed = static_cast<uint64_t>(ToInt(seed, {"compare", "seed"}))};
  if (!inputs.is_none()) options.inputs = ToInputs(inputs, *ValueOrRaise(a.Get("main")));
  if (!sizes.is_none()) options.sizes = ToDimBindings(sizes, "compare");
  if (!rtol.is_none()) options.tolerance.rtol = ToFloat(rtol, {"compare", "rtol"});
  if (!atol.is_none()) options.tolerance.atol = ToFloat(atol, {"compare", "atol"});
  const CompareReport report = ValueOrRaise(
      Interruptibly([&] { return WithoutGil([&] { return Compare(a, b, options); }); }));
  if (report.difference) RaiseAs(kDifferenceError, *report.difference);
}

}  // namespace

void BindCompare(nb::module_& module) {
  module.def(
      "compare", ComparePrograms, Any("first"), Any("second"), Any("inputs") = nb::none(),
      nb::kw_only(), Any("sizes") = nb::none(), Any("seed") = 0, Any("rtol") = nb::none(),
      Any("atol") = nb::none(),
      "Runs two programs, and raises a DifferenceError for the first value that differs.\n\n"
      "`inputs` is a list, or a dict by name. What it leaves out is generated, at two sizes\n"
      "that meet the first program's conditions, and `sizes` fixes some named dims. Any other\n"
      "error means that the programs could not be run.");
}

}  // namespace opforge::python
