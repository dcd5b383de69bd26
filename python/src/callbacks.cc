#include "python/src/callbacks.h"

#include <memory>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "opforge/eval/constants.h"
#include "opforge/eval/kernel.h"
#include "opforge/eval/prepared_op.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/data.h"
#include "python/src/gil.h"

namespace opforge::python {
namespace {

SharedObject ToCallable(nb::handle function, const Place& place) {
  if (PyCallable_Check(function.ptr()) == 0) RefuseKind(place, "a function", function);
  return SharedObject(function);
}

// Runs `work`, which returns a Status or a StatusOr, under the GIL and lets no exception out.
template <typename Work>
auto Guarded(const Work& work) {
  return WithGil([&]() -> decltype(work()) {
    try {
      return work();
    } catch (const std::exception&) {
      return CaptureException();
    }
  });
}

// What opforge.TypeReporter wraps. The pointer is null once the relation has returned.
struct ReporterHandle {
  TypeReporter& get() const {
    if (reporter == nullptr) Raise(ValueError("a reporter works only while its relation runs"));
    return *reporter;
  }

  size_t Index(nb::handle index, size_t count, const char* method) const {
    const int64_t position = ToInt(index, {method, "index"});
    const auto size = static_cast<int64_t>(count);
    if (position < -size || position >= size) {
      Raise(absl::OutOfRangeError(absl::StrCat(
          method, ": index ", position, " is out of range; there are ", size, " to choose from")));
    }
    return position < 0 ? position + size : position;
  }

  TypeReporter* reporter;
};

struct PythonRelation {
  absl::Status operator()(absl::Span<const Type> types, const Attrs& attrs,
                          TypeReporter& reporter) const {
    return Guarded([&] {
      const nb::object handle = nb::cast(ReporterHandle{&reporter});
      const absl::Cleanup expire = [&] {
        nb::inst_ptr<ReporterHandle>(handle)->reporter = nullptr;
      };
      const nb::object result =
          CallBack(function.get(), ToPythonTuple(types), ToPython(attrs), handle);
      if (result.is_none()) return absl::OkStatus();
      return reporter.Assign(reporter.num_inputs(),
                             ToType(result, {"a type relation", "its result"}));
    });
  }

  SharedObject function;
};

struct PythonBody {
  absl::StatusOr<Expr> operator()(absl::Span<const Expr> args, const Attrs& attrs) const {
    return Guarded([&]() -> absl::StatusOr<Expr> {
      return ToExpr(CallBack(function.get(), ToPythonTuple(args), ToPython(attrs)),
                    {"a body", "its result"});
    });
  }

  SharedObject function;
};

// `is_valid` turns false when the kernel returns.
nb::object FunctionToPython(const Callable& function, const std::shared_ptr<bool>& is_valid) {
  const auto thread = std::this_thread::get_id();
  return nb::cpp_function([&function, is_valid, thread](const nb::args& args) {
    if (!*is_valid || std::this_thread::get_id() != thread) {
      Raise(ValueError("a function input works only while its kernel runs, and on its thread"));
    }
    const std::span<const Type> types = function.signature().arg_types();
    const auto data =
        ToVector(args, {"a function input", "args"}, [&](nb::handle arg, const Place& at) {
          return ToDatum(arg, at.index < types.size() ? types[at.index].get() : nullptr, at);
        });
    return DatumToPython(ValueOrRaise(WithoutGil([&] { return function(data); })),
                         Access::kReadOnly);
  });
}

nb::object InputOf(const KernelCall& call, size_t index, const std::shared_ptr<bool>& is_valid) {
  const Datum& input = call.datum_input(index);
  const std::vector<Argument>& declared = call.op().arguments();
  if (input.is_omitted() && index < declared.size() && declared[index].optional) return nb::none();
  if (input.is_function()) return FunctionToPython(input.function(), is_valid);
  if (!input.is_tuple() || !IsConstant(input)) return DatumToPython(input, Access::kReadOnly);
  const std::span<const Tensor> fields = call.tuple_input(index);
  return TupleOf(fields.size(), [&](size_t i) { return ToPython(fields[i], Access::kReadOnly); });
}

struct PythonKernel {
  absl::Status operator()(KernelCall& call) const {
    return Guarded([&] {
      const auto is_valid = std::make_shared<bool>(true);
      const absl::Cleanup expire = [&] { *is_valid = false; };
      const nb::object inputs =
          TupleOf(call.num_inputs(), [&](size_t i) { return InputOf(call, i, is_valid); });
      const nb::object returned = CallBack(function.get(), inputs, ToPython(call.attrs()));

      Results& results = call.results();
      const Place place = {call.op().name().c_str(), "the kernel's result"};
      const bool is_many =
          PyTuple_Check(returned.ptr()) || (PyList_Check(returned.ptr()) && results.size() != 1);
      const nb::tuple arrays = is_many ? ToItems(returned, place) : nb::make_tuple(returned);
      if (arrays.size() != results.size()) {
        return ValueError("the kernel must return ", results.size(), " arrays, not ",
                          arrays.size());
      }
      for (size_t i = 0; i < results.size(); ++i) {
        if (!results.has(i)) continue;
        Datum datum = ToDatum(arrays[i], &results.any_type(i), is_many ? place.Element(i) : place);
        // The kernel may write to the same array on its next call.
        OPFORGE_RETURN_IF_ERROR(results.Set(i, ValueOrRaise(std::move(datum).IntoExclusive())));
      }
      return absl::OkStatus();
    });
  }

  SharedObject function;
};

// A checked call, so that a C++ kernel or body is given only what the op's rule accepts.
Ref<Call> CheckedCall(const Op& op, nb::handle args, nb::handle attrs) {
  const nb::object made =
      nb::module_::import_("opforge").attr("Call")(ToPython(Expr(&op)), args, attrs);
  Ref<Call> call = ToNode<Call>(made, {op.name().c_str(), "the call"});
  if (!call->is_typed()) RefuseValue({op.name().c_str(), "args"}, "of known types", args);
  return call;
}

nb::object RunKernel(const Op& op, const Kernel& kernel, nb::handle args, nb::handle attrs) {
  const Ref<Call> call = CheckedCall(op, args, attrs);
  std::vector<Datum> inputs;
  for (const Expr& arg : call->args()) {
    if (!IsConstant(arg)) RefuseKind({op.name().c_str(), "args"}, "arrays", ToPython(arg));
    inputs.push_back(ValueOrRaise(AsDatum(arg)));
  }
  const PreparedOp prepared = ValueOrRaise(PreparedOp::Make(op, call->attrs(), kernel));
  return DatumToPython(ValueOrRaise(
      Interruptibly([&] { return WithoutGil([&] { return prepared.Run(inputs); }); })));
}

}  // namespace

TypeRelationFn ToTypeRelation(nb::handle function, const Place& place) {
  return PythonRelation{ToCallable(function, place)};
}

Value ToOpAttr(std::string_view name, nb::handle value, const Place& place) {
  if (name == kKernelAttr) return Value::Of(Kernel(PythonKernel{ToCallable(value, place)}));
  if (name == kBodyAttr) return Value::Of(Body(PythonBody{ToCallable(value, place)}));
  return ToValue(value, place, Opaque::kKeep);
}

// The registry never frees an op or a value, so the functions made here may point to them.
nb::object OpAttrToPython(const Op& op, const Value& value) {
  if (const auto* kernel = value.As<Kernel>()) {
    if (const auto* own = kernel->target<PythonKernel>()) return nb::borrow(own->function.get());
    return nb::cpp_function(
        [&op, kernel](nb::handle args, nb::handle attrs) {
          return RunKernel(op, *kernel, args, attrs);
        },
        nb::name("kernel"), Any("args"), Any("attrs") = nb::none());
  }
  if (const auto* body = value.As<Body>()) {
    if (const auto* own = body->target<PythonBody>()) return nb::borrow(own->function.get());
    return nb::cpp_function(
        [&op, body](nb::handle args, nb::handle attrs) {
          const Ref<Call> call = CheckedCall(op, args, attrs);
          return ToPython(ValueOrRaise((*body)(call->args(), call->attrs())));
        },
        nb::name("body"), Any("args"), Any("attrs") = nb::none());
  }
  return ValueToPython(value);
}

void BindCallbacks(nb::module_& module) {
  using Self = const ReporterHandle&;
  nb::class_<ReporterHandle>(module, "TypeReporter", nb::is_final(),
                             "What a type relation tells its findings to, while it runs.")
      .def_prop_ro(
          "types", [](Self self) { return ToPythonTuple(self.get().types()); },
          "The type of each argument and then of the result, as known so far.")
      .def_prop_ro("num_inputs", [](Self self) { return self.get().num_inputs(); })
      .def(
          "assign",
          [](Self self, nb::handle index, nb::handle type) {
            const size_t position = self.Index(index, self.get().types().size(), "assign");
            Type given = ToType(type, {"assign", "type"});
            RaiseIfError(self.get().Assign(position, std::move(given)));
          },
          Any("index"), Any("type"),
          "Gives types[index] this type if it has none, and otherwise unifies the two.")
      .def(
          "value",
          [](Self self, nb::handle index) {
            const size_t position = self.Index(index, self.get().num_inputs(), "value");
            const Tensor* value = self.get().value(position);
            return value != nullptr ? ToPython(*value, Access::kReadOnly) : nb::none();
          },
          Any("index"), "The elements of an argument if it is constant or being evaluated.");
}

}  // namespace opforge::python
