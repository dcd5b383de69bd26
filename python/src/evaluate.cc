// opforge.Executable, and the number of threads.

#include "opforge/eval/evaluate.h"

#include "absl/container/inlined_vector.h"
#include "opforge/core/limits.h"
#include "opforge/eval/parallel.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"
#include "python/src/gil.h"
#include "python/src/staging.h"

namespace opforge::python {
namespace {

struct Prepared {
  vectorcallfunc call;
  Executable executable;
  const Function* function;
  bool is_brief;
  Staging staging;
};

PyTypeObject* executable_class;

// A type variable stands for a tuple only if it is given a Python tuple.
Datum ToDatum(nb::handle value, const TypeNode* expected, const Place& place, int depth = 0) {
  const TensorType* tensor = expected != nullptr ? expected->As<TensorType>() : nullptr;
  const TupleType* tuple = expected != nullptr ? expected->As<TupleType>() : nullptr;
  if (tensor != nullptr || (tuple == nullptr && !PyTuple_Check(value.ptr()))) {
    return ToTensor(value, tensor, place);
  }
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) {
    RefuseKind(place, absl::StrCat("a tuple for ", ToString(expected)), value);
  }
  if (depth > kMaxTypeDepth) {
    Raise(ValueError("tuples may nest at most ", kMaxTypeDepth, " levels deep"));
  }
  return ValueOrRaise(Datum::Tuple(ToVector(value, place, [&](nb::handle item, const Place& at) {
    const bool is_declared = tuple != nullptr && at.index < tuple->fields().size();
    return ToDatum(item, is_declared ? tuple->fields()[at.index].get() : nullptr, at, depth + 1);
  })));
}

nb::object DatumToPython(const Datum& datum) {
  if (datum.is_tensor()) return ToPython(datum.tensor(), Access::kWritable);
  return TupleOf(datum.fields().size(), [&](size_t i) { return DatumToPython(datum.fields()[i]); });
}

// The position of the parameter that `keyword` names. Names need not be distinct.
size_t FindParam(const Function& function, nb::handle keyword) {
  const std::string_view name = ToText(keyword, {"evaluate", "a keyword"});
  std::vector<std::string_view> names;
  for (size_t i = 0; i < function.params().size(); ++i) names.push_back(function.param(i).name());
  const auto count = std::ranges::count(names, name);
  if (count == 0) {
    Raise(WrongKindError("evaluate: there is no parameter '", name, "'", DidYouMean(name, names)));
  }
  if (count > 1) Raise(WrongKindError("evaluate: several parameters are named '", name, "'"));
  return std::ranges::find(names, name) - names.begin();
}

absl::StatusOr<Datum> RunOn(const Prepared& prepared, absl::Span<const Datum> data) {
  if (prepared.is_brief) return prepared.executable.Run(data);
  return WithoutGil([&] { return prepared.executable.Run(data); });
}

nb::object ConvertAndRun(const Prepared& prepared, PyObject* const* args, size_t positional,
                         PyObject* kwnames) {
  const Function& function = *prepared.function;
  const size_t count = function.params().size();
  if (positional > count) {
    Raise(WrongKindError("evaluate: the function takes ", count, " arguments, not ", positional));
  }

  absl::InlinedVector<Datum, 4> data(count);
  const auto is_given = [&](size_t i) { return data[i].is_tensor() || data[i].is_tuple(); };
  const auto place = [&](size_t i) { return Place{"evaluate", function.param(i).name().c_str()}; };
  const auto take = [&](size_t i, PyObject* value) {
    if (is_given(i)) Raise(WrongKindError(place(i).ToString(), " is given twice"));
    data[i] = ToDatum(value, function.param(i).checked_type().get(), place(i));
  };
  for (size_t i = 0; i < positional; ++i) take(i, args[i]);
  for (Py_ssize_t i = 0; kwnames != nullptr && i < PyTuple_GET_SIZE(kwnames); ++i) {
    take(FindParam(function, PyTuple_GET_ITEM(kwnames, i)), args[positional + i]);
  }
  for (size_t i = positional; i < count; ++i) {
    if (!is_given(i)) Raise(WrongKindError(place(i).ToString(), " is required"));
  }
  return DatumToPython(ValueOrRaise(RunOn(prepared, data)));
}

nb::object Run(PyObject* self, PyObject* const* args, size_t nargsf, PyObject* kwnames) {
  Prepared& prepared = Box<Prepared>::Of(self);
  const size_t positional = PyVectorcall_NARGS(nargsf);
  if (kwnames != nullptr || !prepared.staging.Acquire(args, positional)) {
    return ConvertAndRun(prepared, args, positional, kwnames);
  }
  const absl::StatusOr<Datum> result = RunOn(prepared, prepared.staging.data());
  prepared.staging.Release();
  if (!result.ok()) Raise(result.status());
  return DatumToPython(*result);
}

nb::object Prepare(nb::handle program, nb::handle entry) {
  const std::string_view name = ToText(entry, {"prepare", "entry"});
  const Module* module = IfModule(program);
  if (module == nullptr && IfExpr(program) == nullptr) {
    RefuseKind({"evaluate", "program"}, "an expression or a Module", program);
  }
  Executable executable = ValueOrRaise(module != nullptr ? Executable::Prepare(*module, name)
                                                         : Executable::Prepare(*IfExpr(program)));
  const Function* function = &executable.function();
  const bool is_brief = executable.is_brief();
  return Box<Prepared>::New(executable_class, {Slot<Run>::Call, std::move(executable), function,
                                               is_brief, Staging(*function)});
}

nb::object EntryFunction(PyObject* self) {
  return ToPython(Expr(Box<Prepared>::Of(self).function));
}

}  // namespace

void BindEvaluate(nb::module_& module) {
  executable_class =
      Class({.name = "opforge.Executable",
             .doc = "A program that is ready to run, as `prepare` returns it.\n\n"
                    "Call it with an array for each parameter, by position or by name. Many "
                    "threads may\ndo so at once.",
             .layout = Layout::Of<Prepared>(),
             .slots = CallableSlots(),
             .flags = Py_TPFLAGS_HAVE_VECTORCALL})
          .Property<EntryFunction>("function", "The function that it runs, with its types.")
          .Finish(module);
  module.def("prepare", Prepare, Any("program"), Any("entry") = "main",
             "Infers types and picks kernels once, for a function or module that will run often.");
  module.def("get_num_threads", NumThreads, "The threads that one kernel may use.");
  module.def(
      "set_num_threads",
      [](nb::handle count) {
        const int64_t threads = ToInt(count, {"set_num_threads", "count"});
        RaiseIfError(WithoutGil([&] { return SetNumThreads(threads); }));
      },
      Any("count"), "Sets the threads that one kernel may use. At first there is one per CPU.");
}

}  // namespace opforge::python
