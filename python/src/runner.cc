// What a framework needs to offer an op as its own: its signature, and a way to run it on that
// framework's arrays, through the table of functions that DLPack defines for the purpose.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "opforge/eval/dlpack.h"
#include "opforge/eval/kernel.h"
#include "opforge/eval/prepared_op.h"
#include "python/src/bindings.h"
#include "python/src/convert.h"
#include "python/src/fields.h"
#include "python/src/gil.h"

namespace opforge::python {
namespace {

constexpr size_t kMostPrepared = 32;

using Data = absl::InlinedVector<Datum, 6>;

bool Overlaps(const Tensor& tensor, const Datum& other) {
  if (!other.is_tensor()) {
    return std::ranges::any_of(other.items(),
                               [&](const Datum& item) { return Overlaps(tensor, item); });
  }
  const auto a = reinterpret_cast<uintptr_t>(tensor.data());
  const auto b = reinterpret_cast<uintptr_t>(other.tensor().data());
  return a < b + other.tensor().byte_size() && b < a + tensor.byte_size();
}

class Runner {
 public:
  Runner(nb::handle op, nb::handle exchange)
      : op_(ToNode<Op>(op, {"Runner", "op"})),
        schema_(op_->info().descriptor),
        exchange_(static_cast<const DLPackExchangeAPI*>(
            PyCapsule_GetPointer(exchange.ptr(), "dlpack_exchange_api"))) {
    if (exchange_ == nullptr) nb::raise_python_error();
    if (schema_ == nullptr) RefuseValue({"Runner", "op"}, "an op of a schema", op);
    if (exchange_->header.version.major != DLPACK_MAJOR_VERSION ||
        exchange_->dltensor_from_py_object_no_sync == nullptr) {
      Raise(absl::UnimplementedError("the framework cannot lend its arrays by this DLPack"));
    }
  }

  nb::object Run(const nb::tuple& arrays, const nb::dict& fields) {
    return RunPrepared(Prepare(arrays, fields), Borrow(arrays));
  }

  nb::object RunInPlace(const nb::tuple& arrays, const nb::dict& fields) {
    const PreparedOp prepared = Prepare(arrays, fields);
    const Data args = Borrow(arrays);
    const Type type = ValueOrRaise(prepared.ResultType(args));
    if (!type->is_static() || !MayWriteInPlace(arrays, args)) return RunPrepared(prepared, args);

    const auto* tuple = type->As<TupleType>();
    const std::span<const Type> types = tuple != nullptr ? tuple->fields() : std::span(&type, 1);
    const auto aliased = [&](size_t i) {
      return i < op_->outputs().size() ? op_->outputs()[i].aliases : -1;
    };
    std::vector<Tensor> results(types.size());
    for (size_t i = 0; i < types.size(); ++i) {
      const auto* tensor = types[i]->As<TensorType>();
      if (tensor == nullptr) continue;
      results[i] = aliased(i) >= 0 ? args[aliased(i)].tensor()
                                   : ValueOrRaise(Tensor::Allocate(Ref<TensorType>(tensor)));
    }
    RaiseIfError(
        Interruptibly([&] { return WithoutGil([&] { return prepared.RunInto(args, results); }); }));
    const auto give = [&](size_t i) {
      if (!results[i]) return nb::object(nb::none());
      return aliased(i) >= 0 ? nb::object(arrays[aliased(i)]) : Give(results[i]);
    };
    return tuple != nullptr ? TupleOf(results.size(), give) : give(0);
  }

  // For each input, its form and whether it is optional.
  nb::object Inputs() const {
    return TupleOf(schema_->inputs.size(), [&](size_t i) {
      const Input& input = schema_->inputs[i];
      const bool is_tensor = input.form != InputForm::kFunction && (input.kinds & kTensorKind) != 0;
      const char* form = input.form == InputForm::kTuple ? "tuple" : "tensor";
      return nb::make_tuple(input.name, is_tensor ? form : "other", bool{input.optional});
    });
  }

  nb::object Outputs() const {
    return TupleOf(op_->outputs().size(), [&](size_t i) {
      const Output& output = op_->outputs()[i];
      return nb::make_tuple(output.tuple, output.optional, output.aliases);
    });
  }

  nb::dict FromInt() const {
    nb::dict counts;
    if (schema_->attrs_type == nullptr) return counts;
    for (const Field& field : schema_->attrs_type->fields) {
      const ValueType& type =
          field.type->kind == ValueKind::kOptional ? *field.type->element : *field.type;
      if (type.from_int != 0) counts[field.name] = type.from_int;
    }
    return counts;
  }

  bool may_have_effects() const { return op_->info().may_have_effects; }

 private:
  Attrs ToAttrs(const nb::tuple& arrays, const nb::dict& fields) const {
    size_t next = schema_->inputs.size();
    if ((arrays.size() <= next && fields.empty()) || schema_->attrs_type == nullptr) return {};
    const AttrsType& type = *schema_->attrs_type;
    AttrsBuilder builder(type);
    const auto write = [&](size_t index, nb::handle value) {
      const Field& field = type.fields[index];
      WriteField(*field.type, value, builder.Mutable(index), {schema_->name, field.name});
    };
    for (size_t i = 0; i < type.fields.size() && next < arrays.size(); ++i) {
      if (std::ranges::count(op_->unused_fields(), i) == 0) write(i, arrays[next++]);
    }
    for (const auto [name, value] : fields) {
      write(ValueOrRaise(FieldIndex(type, ToText(name, {schema_->name, "a field"}))), value);
    }
    builder.Reset(op_->unused_fields());
    absl::StatusOr<Attrs> attrs = std::move(builder).Finish();
    if (!attrs.ok()) Raise(Annotate(attrs.status(), absl::StrCat(schema_->name, ": ")));
    return *std::move(attrs);
  }

  // The GIL guards the list.
  PreparedOp Prepare(const nb::tuple& arrays, const nb::dict& fields) {
    Attrs attrs = ToAttrs(arrays, fields);
    for (const auto& [known, prepared] : prepared_) {
      if (known == attrs) return prepared;
    }
    PreparedOp prepared = ValueOrRaise(PreparedOp::Make(*op_, attrs));
    if (prepared_.size() == kMostPrepared) prepared_.pop_back();
    prepared_.emplace(prepared_.begin(), std::move(attrs), prepared);
    return prepared;
  }

  DLTensor View(nb::handle array) const {
    DLTensor view;
    if (exchange_->dltensor_from_py_object_no_sync(array.ptr(), &view) != 0) {
      nb::raise_python_error();
    }
    return view;
  }

  // The caller holds the arrays until the run ends, and no result shares their memory.
  Datum Borrow(nb::handle array, const Place& place) const {
    if (array.is_none()) return Datum::Omitted();
    if (!PyList_Check(array.ptr())) {
      return ValueOrRaiseAt(place, FromDLPack(View(array), nullptr, nullptr));
    }
    return ValueOrRaise(Datum::Tuple(ToVector(
        array, place, [&](nb::handle item, const Place& at) { return Borrow(item, at); })));
  }

  Data Borrow(const nb::tuple& arrays) const {
    Data args;
    for (size_t i = 0; i < std::min(arrays.size(), schema_->inputs.size()); ++i) {
      args.push_back(Borrow(arrays[i], {schema_->name, schema_->inputs[i].name}));
    }
    while (!args.empty() && args.back().is_omitted() && schema_->inputs[args.size() - 1].optional) {
      args.pop_back();
    }
    return args;
  }

  // Only a kernel gains by it. Its inputs must have been lent, not gathered, and must be apart.
  bool MayWriteInPlace(const nb::tuple& arrays, const Data& args) const {
    if (Op::GetGenericAttr(kKernelAttr)[*op_] == nullptr) return false;
    return std::ranges::all_of(op_->outputs(), [&](const Output& output) {
      if (output.aliases < 0) return true;
      const Datum& target = args[output.aliases];
      if (!target.is_tensor()) return false;
      const DLTensor view = View(arrays[output.aliases]);
      return target.tensor().data() == static_cast<const char*>(view.data) + view.byte_offset &&
             std::ranges::none_of(args, [&](const Datum& other) {
               return &other != &target && Overlaps(target.tensor(), other);
             });
    });
  }

  nb::object RunPrepared(const PreparedOp& prepared, const Data& args) const {
    const Datum result =
        ValueOrRaise(Interruptibly([&] { return WithoutGil([&] { return prepared.Run(args); }); }));
    if (!result.is_tuple()) return Give(result);
    return TupleOf(result.fields().size(), [&](size_t i) { return Give(result.fields()[i]); });
  }

  nb::object Give(const Datum& result) const {
    if (result.is_omitted()) return nb::none();
    if (!result.is_tensor() || result.tensor().dtype() == DType::kString) {
      Raise(absl::UnimplementedError(
          absl::StrCat(schema_->name, ": DLPack cannot hold ", ToString(result.type()))));
    }
    void* array = nullptr;
    if (exchange_->managed_tensor_to_py_object_no_sync(ToDLPack(result.tensor(), false), &array) !=
        0) {
      nb::raise_python_error();
    }
    return nb::steal(static_cast<PyObject*>(array));
  }

  Ref<Op> op_;
  const OpDescriptor* schema_;
  const DLPackExchangeAPI* exchange_;
  std::vector<std::pair<Attrs, PreparedOp>> prepared_;
};

}  // namespace

void BindRunner(nb::module_& module) {
  nb::class_<Runner>(module, "Runner", nb::is_final(),
                     "Runs an op on the arrays of the framework whose\n"
                     "`__dlpack_c_exchange_api__` it is given.")
      .def(nb::init<nb::handle, nb::handle>(), nb::arg("op"), nb::arg("exchange"))
      .def("run", &Runner::Run, nb::arg("arrays"), nb::arg("fields"),
           "The result, or a flat tuple. Each input is an array, a list of them or None. What\n"
           "follows the inputs in `arrays` is taken for the fields, in their order.")
      .def("run_in_place", &Runner::RunInPlace, nb::arg("arrays"), nb::arg("fields"),
           "The same, but a result that aliases an input is that very array where it can be.")
      .def_prop_ro("inputs", &Runner::Inputs, "Each name, form, and whether it is optional.")
      .def_prop_ro("outputs", &Runner::Outputs, "Each `tuple`, `optional` and aliased input.")
      .def_prop_ro("from_int", &Runner::FromInt, "The `from_int` of each field that has one.")
      .def_prop_ro("may_have_effects", &Runner::may_have_effects);
}

}  // namespace opforge::python
