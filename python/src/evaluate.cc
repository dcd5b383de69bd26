// opforge.Executable, and the number of threads.

#include "opforge/eval/evaluate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"
#include "opforge/eval/parallel.h"
#include "opforge/eval/seeds.h"
#include "opforge/ir/op_registry.h"
#include "python/src/bindings.h"
#include "python/src/class.h"
#include "python/src/convert.h"
#include "python/src/data.h"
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
  std::optional<uint64_t> seed;
  ParameterNames names;
};

PyTypeObject* executable_class;

template <typename Work>
absl::StatusOr<Datum> RunAs(const Prepared& prepared, const Work& work) {
  std::optional<SeedScope> seeded;
  if (prepared.seed) seeded.emplace(*prepared.seed);
  return prepared.is_brief ? work() : Interruptibly([&] { return WithoutGil(work); });
}

void CollectTensors(const Datum& datum, std::vector<const Tensor*>& tensors) {
  if (datum.is_tensor()) return tensors.push_back(&datum.tensor());
  if (!datum.has_value()) return;
  for (const Datum& item : datum.items()) CollectTensors(item, tensors);
}

// A second handle to each tensor whose memory is also another argument's keeps it from being
// overwritten.
std::vector<Tensor> HoldOverlapping(absl::Span<const Datum> data) {
  std::vector<const Tensor*> tensors;
  for (const Datum& datum : data) CollectTensors(datum, tensors);
  const auto begin = [](const Tensor* tensor) { return std::bit_cast<uintptr_t>(tensor->data()); };
  std::ranges::sort(tensors, {}, begin);
  std::vector<Tensor> held;
  uintptr_t reach = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const uintptr_t end = begin(tensors[i]) + tensors[i]->byte_size();
    if (begin(tensors[i]) < reach || (i + 1 < tensors.size() && begin(tensors[i + 1]) < end)) {
      held.push_back(*tensors[i]);
    }
    reach = std::max(reach, end);
  }
  return held;
}

nb::object ConvertAndRun(Prepared& prepared, PyObject* const* args, size_t positional,
                         PyObject* kwnames) {
  const Executable& executable = prepared.executable;
  const Function& function = *prepared.function;
  const size_t count = function.params().size();
  if (positional > count) {
    Raise(WrongKindError("evaluate: the function takes ", count, " arguments, not ", positional));
  }

  absl::InlinedVector<Datum, 4> data(count);
  bool donated = false;
  const auto place = [&](size_t i) { return Place{"evaluate", function.param(i).name().c_str()}; };
  const auto take = [&](size_t i, PyObject* value) {
    if (data[i].has_value()) Raise(WrongKindError(place(i).ToString(), " is given twice"));
    data[i] = ToDatum(value, function.param(i).checked_type().get(), place(i), &donated);
  };
  for (size_t i = 0; i < positional; ++i) take(i, args[i]);
  for (Py_ssize_t i = 0; kwnames != nullptr && i < PyTuple_GET_SIZE(kwnames); ++i) {
    take(prepared.names.Find(PyTuple_GET_ITEM(kwnames, i), "evaluate"), args[positional + i]);
  }
  for (size_t i = positional; i < count; ++i) {
    if (!data[i].has_value() && executable.default_of(i) == nullptr) {
      Raise(WrongKindError(place(i).ToString(), " is required"));
    }
  }
  const std::vector<Tensor> held = donated ? HoldOverlapping(data) : std::vector<Tensor>();
  return DatumToPython(ValueOrRaise(RunAs(prepared, [&] {
    return donated ? executable.Consume(absl::MakeSpan(data)) : executable.Run(data);
  })));
}

nb::object Run(PyObject* self, PyObject* const* args, size_t nargsf, PyObject* kwnames) {
  Prepared& prepared = Box<Prepared>::Of(self);
  const size_t positional = PyVectorcall_NARGS(nargsf);
  if (kwnames != nullptr || !prepared.staging.Acquire(args, positional)) {
    return ConvertAndRun(prepared, args, positional, kwnames);
  }
  const absl::StatusOr<Datum> result =
      RunAs(prepared, [&] { return prepared.executable.Run(prepared.staging.data()); });
  prepared.staging.Release();
  if (!result.ok()) Raise(result.status());
  return DatumToPython(*result);
}

nb::object PrepareWith(nb::handle program, std::string_view name, const PrepareOptions& options,
                       std::optional<uint64_t> first_seed) {
  const Module* module = IfModule(program);
  if (module == nullptr && IfExpr(program) == nullptr) {
    RefuseKind({"evaluate", "program"}, "an expression or a Module", program);
  }
  Executable executable = ValueOrRaise(Interruptibly([&] {
    return module != nullptr ? Executable::Prepare(*module, name, options)
                             : Executable::Prepare(*IfExpr(program), options);
  }));
  const Function* function = &executable.function();
  const bool is_brief = executable.is_brief();
  return Box<Prepared>::New(executable_class,
                            {Slot<Run>::Call, std::move(executable), function, is_brief,
                             Staging(*function), first_seed, ParameterNames(*function)});
}

nb::object Prepare(nb::handle program, nb::handle entry, nb::handle seed,
                   nb::handle prefer_bodies) {
  const std::string_view name = ToText(entry, {"prepare", "entry"});
  const PrepareOptions options = {.prefer_bodies =
                                      ToBool(prefer_bodies, {"prepare", "prefer_bodies"})};
  std::optional<uint64_t> first_seed;
  if (!seed.is_none()) first_seed = ToInt(seed, {"prepare", "seed"});
  return PrepareWith(program, name, options, first_seed);
}

// Preparing a tiny program takes several times as long as running it, so the latest are kept. They
// hold no more than a few kilobytes of tensors each.
nb::object PrepareOrRecall(nb::handle program) {
  struct Recent {
    nb::object program;
    nb::object executable;
    uint64_t attrs_version = 0;
  };
  static auto* const recent = new std::array<Recent, 16>;
  Recent& entry = (*recent)[absl::HashOf(program.ptr()) % recent->size()];
  const uint64_t version = OpAttrsVersion();
  if (entry.program.is(program) && entry.attrs_version == version) return entry.executable;
  nb::object executable = PrepareWith(program, "main", {}, std::nullopt);
  const Module* module = IfModule(program);
  if (Box<Prepared>::Of(executable).is_brief && (module == nullptr || module->size() == 1)) {
    const Recent dropped = std::exchange(entry, {nb::borrow(program), executable, version});
  }
  return executable;
}

nb::object EvaluateOnce(PyObject* /*module*/, PyObject* const* args, Py_ssize_t count,
                        PyObject* kwnames) {
  if (count == 0) Raise(WrongKindError("evaluate: the program is required, by position"));
  return Run(PrepareOrRecall(args[0]).ptr(), args + 1, count - 1, kwnames);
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
  module.def(
      "prepare", Prepare, Any("program"), Any("entry") = "main", nb::kw_only(),
      Any("seed") = nb::none(), Any("prefer_bodies") = false,
      "Infers types and picks kernels once, for a function or module that will run often.\n\n"
      "With a `seed`, random ops draw the same numbers in every run. With `prefer_bodies`, an\n"
      "op that has both a kernel and a body runs its body.");
  static PyMethodDef functions[] = {
      {"evaluate",
       reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(Slot<EvaluateOnce>::Call)),
       METH_FASTCALL | METH_KEYWORDS,
       "evaluate(program, /, *args, **kwargs)\n--\n\n"
       "Runs a function, or a module's `main`, on an array for each parameter.\n\n"
       "A tuple is a tuple, a sequence is a list, and an empty optional is None, in the arguments\n"
       "and in the result. To run a program often, `prepare` it once."},
      {}};
  if (PyModule_AddFunctions(module.ptr(), functions) != 0) nb::raise_python_error();
  module.def("get_num_threads", NumThreads, "The threads that one kernel may use.");
  module.def(
      "set_num_threads",
      [](nb::handle count) {
        const int64_t threads = ToInt(count, {"set_num_threads", "count"});
        RaiseIfError(WithoutGil([&] { return SetNumThreads(threads); }));
      },
      Any("count"),
      "Sets the threads that one kernel may use. At first there is one per usable CPU.");
}

}  // namespace opforge::python
