#include "python/src/callbacks.h"

#include <memory>

#include "absl/cleanup/cleanup.h"
#include "opforge/eval/kernel.h"
#include "python/src/arrays.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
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

nb::object InputOf(const KernelCall& call, size_t index) {
  if (!call.is_tuple(index)) return ToPython(call.input(index), Access::kReadOnly);
  const std::span<const Tensor> fields = call.tuple_input(index);
  return TupleOf(fields.size(), [&](size_t i) { return ToPython(fields[i], Access::kReadOnly); });
}

struct PythonKernel {
  absl::Status operator()(KernelCall& call) const {
    return Guarded([&] {
      const nb::object inputs =
          TupleOf(call.num_inputs(), [&](size_t i) { return InputOf(call, i); });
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
        Tensor tensor = ToTensor(arrays[i], &results.type(i), is_many ? place.Element(i) : place);
        // The kernel may write to the same array on its next call.
        if (!tensor.is_exclusive()) tensor = ValueOrRaise(tensor.Copy());
        OPFORGE_RETURN_IF_ERROR(results.Set(i, std::move(tensor)));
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

void CollectTensors(const ExprNode& node, const Place& place, std::vector<Tensor>& tensors) {
  if (node.kind() == ExprKind::kTuple) {
    for (const Expr& field : node.children()) CollectTensors(*field, place, tensors);
  } else if (const auto* constant = node.As<Constant>()) {
    tensors.push_back(constant->data());
  } else {
    RefuseKind(place, "arrays", ToPython(Expr(&node)));
  }
}

void CollectTypes(const TypeNode& type, std::vector<const TensorType*>& types) {
  if (const auto* tensor = type.As<TensorType>()) return types.push_back(tensor);
  const auto* tuple = type.As<TupleType>();
  if (tuple == nullptr) Raise(ValueError("a kernel cannot return a ", ToString(&type)));
  for (const Type& field : tuple->fields()) CollectTypes(*field, types);
}

nb::object RunKernel(const Op& op, const Kernel& kernel, nb::handle args, nb::handle attrs) {
  const Ref<Call> call = CheckedCall(op, args, attrs);
  const size_t count = call->args().size();
  std::vector<Tensor> inputs;
  std::vector<uint32_t> starts = {0};
  const auto is_tuple = std::make_unique<bool[]>(count);
  for (size_t i = 0; i < count; ++i) {
    CollectTensors(*call->args()[i], {op.name().c_str(), "args"}, inputs);
    starts.push_back(static_cast<uint32_t>(inputs.size()));
    is_tuple[i] = call->args()[i]->kind() == ExprKind::kTuple;
  }

  std::vector<const TensorType*> types;
  CollectTypes(*call->checked_type(), types);
  std::vector<Tensor> results;
  results.reserve(types.size());
  for (const TensorType* type : types) {
    results.push_back(type->is_static() ? ValueOrRaise(Tensor::Allocate(Ref<TensorType>(type)))
                                        : Tensor());
  }
  KernelCall kernel_call(op, call->attrs(), call->attrs() ? call->attrs().data() : nullptr, inputs,
                         starts, {is_tuple.get(), count}, Results(types, results));
  const absl::Status status = WithoutGil([&] { return kernel(kernel_call); });
  if (!status.ok()) Raise(Annotate(status, absl::StrCat(op.name(), ": ")));

  const nb::object arrays = TupleOf(results.size(), [&](size_t i) {
    if (!results[i]) Raise(ValueError(op.name(), ": the kernel left result ", i, " unset"));
    return ToPython(results[i].is_exclusive() ? results[i] : ValueOrRaise(results[i].Copy()),
                    Access::kWritable);
  });
  return call->checked_type()->kind() == TypeKind::kTensor ? nb::object(arrays[0]) : arrays;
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
