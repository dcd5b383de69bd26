#include "opforge/interop/onnx_runtime.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "opforge/core/errors.h"
#include "opforge/eval/prepared_op.h"
#include "opforge/interop/onnx_conventions.h"
#include "opforge/ir/op_set.h"
#include "runtime/interop/ort.h"

namespace opforge {
namespace ort {
namespace {

// That of the header which this is built with.
constexpr uint32_t kApiVersion = 24;

struct CustomOp : OrtCustomOp {
  static const CustomOp& Of(const OrtCustomOp* base) { return *static_cast<const CustomOp*>(base); }
  std::span<const Input> inputs() const { return op->info().descriptor->inputs; }

  Api api;
  const Op* op;
  std::string name;
};

// One node of a model.
struct Node {
  const CustomOp* custom;
  PreparedOp prepared;
};

// Turns a failure or an exception into the status that the runtime expects.
template <typename Work>
OrtStatus* Guarded(const Api& api, Work work) {
  try {
    return api.Report(work());
  } catch (const std::exception& error) {
    return api.Report(absl::InternalError(error.what()));
  }
}

// The node's flat inputs as the op takes them. `pack` makes a tuple.
template <typename Item, typename Pack>
absl::Status GatherLast(const CustomOp& custom, std::vector<Item>& args, Pack pack) {
  if (custom.inputs().empty() || custom.inputs().back().form != InputForm::kTuple)
    return absl::OkStatus();
  const size_t fixed = std::min(custom.inputs().size() - 1, args.size());
  OPFORGE_ASSIGN_OR_RETURN(Item tuple, pack(std::vector<Item>(args.begin() + fixed, args.end())));
  args.resize(fixed);
  args.push_back(std::move(tuple));
  return absl::OkStatus();
}

// A result that is left out is null.
void Flatten(const TypeNode& type, std::vector<const TypeNode*>& leaves) {
  const auto* tuple = type.As<TupleType>();
  if (tuple == nullptr || tuple->fields().empty()) return leaves.push_back(tuple ? nullptr : &type);
  for (const Type& field : tuple->fields()) Flatten(*field, leaves);
}

void Flatten(const Datum& datum, std::vector<Tensor>& leaves) {
  if (!datum.is_tuple() || datum.is_omitted()) return leaves.push_back(datum.tensor());
  for (const Datum& field : datum.fields()) Flatten(field, leaves);
}

absl::Status InferShapes(const CustomOp& custom, OrtShapeInferContext* context) {
  const Api& api = custom.api;
  size_t count = 0;
  OPFORGE_RETURN_IF_ERROR(api.Check(api->ShapeInferContext_GetInputCount(context, &count)));
  std::vector<std::string> texts;
  std::vector<Expr> args;
  for (size_t i = 0; i < count; ++i) {
    OrtTensorTypeAndShapeInfo* info = nullptr;
    ONNXTensorElementDataType code{};
    OPFORGE_RETURN_IF_ERROR(api.Check(api->ShapeInferContext_GetInputTypeShape(context, i, &info)));
    OPFORGE_RETURN_IF_ERROR(api.Check(api->GetTensorElementType(info, &code)));
    if (code == ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED) {
      args.push_back(Omitted());
      continue;
    }
    OPFORGE_ASSIGN_OR_RETURN(Type type, api.Read(info, texts));
    // Here a tensor of unknown rank looks like a scalar.
    if (const auto* tensor = type->As<TensorType>(); tensor != nullptr && tensor->rank() == 0) {
      type = UnrankedType::Make(tensor->dtype());
    }
    args.push_back(Var::Make("", std::move(type)));
  }
  OPFORGE_RETURN_IF_ERROR(GatherLast(
      custom, args, [](const std::vector<Expr>& fields) { return Tuple::Make(fields); }));
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, api.AttrsOf(*custom.op, context));
  OPFORGE_ASSIGN_OR_RETURN(const Expr call, Call::Make(Expr(custom.op), args, std::move(attrs)));
  std::vector<const TypeNode*> results;
  if (call->checked_type()) Flatten(*call->checked_type(), results);
  for (size_t i = 0; i < results.size(); ++i) {
    // A dtype cannot be given without a shape, so for an unknown rank the file must declare it.
    const TensorType* type = results[i] != nullptr ? results[i]->As<TensorType>() : nullptr;
    if (type == nullptr) continue;
    OrtTensorTypeAndShapeInfo* info = nullptr;
    OPFORGE_RETURN_IF_ERROR(api.Check(api->CreateTensorTypeAndShapeInfo(&info)));
    // The node may have fewer outputs than the op, and there is no asking how many.
    if (api.Write(*type, texts, info).ok()) {
      api.Check(api->ShapeInferContext_SetOutputTypeShape(context, i, info)).IgnoreError();
    }
    api->ReleaseTensorTypeAndShapeInfo(info);
  }
  return absl::OkStatus();
}

// Null for an output that the node does not have.
absl::StatusOr<OrtValue*> Output(const Api& api, OrtKernelContext* context, size_t index,
                                 const TensorType& type) {
  size_t count = 0;
  OrtValue* value = nullptr;
  OPFORGE_RETURN_IF_ERROR(api.Check(api->KernelContext_GetOutputCount(context, &count)));
  if (index >= count) return value;
  OPFORGE_RETURN_IF_ERROR(api.Check(
      api->KernelContext_GetOutput(context, index, type.extents().data(), type.rank(), &value)));
  if (value == nullptr) return value;
  // The runtime allocates by the dtype that the file declares.
  OPFORGE_ASSIGN_OR_RETURN(const Type given, api.TypeOf(value));
  if (DTypeOfTensor(given.get()) == type.dtype()) return value;
  return ValueError("output ", index, " is ", ToString(&type), ", but the model declares ",
                    ToString(given));
}

absl::Status Compute(const Node& node, OrtKernelContext* context) {
  const Api& api = node.custom->api;
  size_t count = 0;
  OPFORGE_RETURN_IF_ERROR(api.Check(api->KernelContext_GetInputCount(context, &count)));
  std::vector<Datum> args(count, Datum::Omitted());
  for (size_t i = 0; i < count; ++i) {
    const OrtValue* value = nullptr;
    OPFORGE_RETURN_IF_ERROR(api.Check(api->KernelContext_GetInput(context, i, &value)));
    if (value == nullptr) continue;
    OPFORGE_ASSIGN_OR_RETURN(args[i], api.Read(value));
  }
  OPFORGE_RETURN_IF_ERROR(GatherLast(*node.custom, args, Datum::Tuple));
  OPFORGE_ASSIGN_OR_RETURN(const Type type, node.prepared.ResultType(args));
  std::vector<const TypeNode*> types;
  Flatten(*type, types);
  const auto can_share = [](const TypeNode* leaf) {
    return !leaf || Api::CanShare(*DTypeOfTensor(leaf));
  };
  std::vector<Tensor> results;
  if (type->is_static() && std::ranges::all_of(types, can_share)) {
    for (const TypeNode* leaf : types) {
      Tensor& result = results.emplace_back();
      if (leaf == nullptr) continue;
      const Ref<TensorType> wanted(leaf->As<TensorType>());
      OPFORGE_ASSIGN_OR_RETURN(OrtValue * value, Output(api, context, results.size() - 1, *wanted));
      OPFORGE_ASSIGN_OR_RETURN(result,
                               value != nullptr ? api.Read(value) : Tensor::Allocate(wanted));
    }
    return node.prepared.RunInto(args, results);
  }
  OPFORGE_ASSIGN_OR_RETURN(const Datum datum, node.prepared.Run(args));
  Flatten(datum, results);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i]) continue;
    OPFORGE_ASSIGN_OR_RETURN(OrtValue * value, Output(api, context, i, *results[i].type()));
    if (value != nullptr) OPFORGE_RETURN_IF_ERROR(api.Write(results[i], value));
  }
  return absl::OkStatus();
}

// A kernel cannot ask for a list of strings, so it would take a given one for absent.
bool IsReadable(const ValueType& type, bool in_list = false) {
  if (type.element != nullptr) {
    const bool is_list = type.kind == ValueKind::kList;
    return !(in_list && is_list) && IsReadable(*type.element, in_list || is_list);
  }
  return in_list ? type.kind <= ValueKind::kDType && type.kind != ValueKind::kEnum
                 : type.kind != ValueKind::kStruct;
}

bool IsExpressible(const Op& op) {
  const std::span<const Input> inputs = op.info().descriptor->inputs;
  const auto is_plain = [&](const Input& input) {
    return (input.kinds & kTensorKind) != 0 && input.form != InputForm::kFunction &&
           (input.form != InputForm::kTuple || &input == &inputs.back());
  };
  const auto has = [&](std::string_view attribute) {
    return Op::GetGenericAttr(attribute)[op] != nullptr;
  };
  const std::span<const Field> fields =
      op.attrs_type() ? op.attrs_type()->fields : std::span<const Field>();
  return (has(kKernelAttr) || has(kBodyAttr)) && std::ranges::all_of(inputs, is_plain) &&
         std::ranges::all_of(fields, [](const Field& field) { return IsReadable(*field.type); });
}

// The rule checks the dtypes, so the runtime is told to allow any. Its outputs are declared as one
// list, or it would give them the dtype of an input.
OrtCustomOp Callbacks() {
  OrtCustomOp c = {};
  c.version = kApiVersion;
  c.GetName = [](const OrtCustomOp* op) { return CustomOp::Of(op).name.c_str(); };
  c.GetExecutionProviderType = [](const OrtCustomOp*) -> const char* { return nullptr; };
  c.GetInputType = c.GetOutputType = [](const OrtCustomOp*, size_t) {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  };
  c.GetInputTypeCount = [](const OrtCustomOp* op) { return CustomOp::Of(op).inputs().size(); };
  c.GetOutputTypeCount = [](const OrtCustomOp*) -> size_t { return 1; };
  c.GetInputCharacteristic = [](const OrtCustomOp* op, size_t index) {
    const Input& input = CustomOp::Of(op).inputs()[index];
    if (input.form == InputForm::kTuple) return INPUT_OUTPUT_VARIADIC;
    return input.optional ? INPUT_OUTPUT_OPTIONAL : INPUT_OUTPUT_REQUIRED;
  };
  c.GetOutputCharacteristic = [](const OrtCustomOp*, size_t) { return INPUT_OUTPUT_VARIADIC; };
  c.GetInputMemoryType = [](const OrtCustomOp*, size_t) { return OrtMemTypeDefault; };
  c.GetVariadicInputMinArity = c.GetVariadicInputHomogeneity =
      c.GetVariadicOutputHomogeneity = [](const OrtCustomOp*) { return 0; };
  c.GetVariadicOutputMinArity = [](const OrtCustomOp*) { return 1; };
  c.GetStartVersion = [](const OrtCustomOp* op) -> int { return CustomOp::Of(op).op->since(); };
  c.GetEndVersion = [](const OrtCustomOp* op) -> int { return CustomOp::Of(op).op->until() - 1; };
  c.CreateKernelV2 = [](const OrtCustomOp* op, const OrtApi*, const OrtKernelInfo* info,
                        void** kernel) {
    const CustomOp& custom = CustomOp::Of(op);
    return Guarded(custom.api, [&]() -> absl::Status {
      OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, custom.api.AttrsOf(*custom.op, info));
      OPFORGE_ASSIGN_OR_RETURN(PreparedOp prepared, PreparedOp::Make(*custom.op, std::move(attrs)));
      *kernel = new Node{&custom, std::move(prepared)};
      return absl::OkStatus();
    });
  };
  c.KernelComputeV2 = [](void* kernel, OrtKernelContext* context) {
    const Node& node = *static_cast<Node*>(kernel);
    return Guarded(node.custom->api, [&] { return Compute(node, context); });
  };
  c.KernelDestroy = [](void* kernel) { delete static_cast<Node*>(kernel); };
  // The runtime drops the status of this one, but reports an exception as it does for its own ops.
  c.InferOutputShapeFn = [](const OrtCustomOp* op, OrtShapeInferContext* context) -> OrtStatus* {
    const absl::Status status = InferShapes(CustomOp::Of(op), context);
    if (!status.ok()) throw std::runtime_error(std::string(status.message()));
    return nullptr;
  };
  return c;
}

// Sessions point to a domain and its ops, so they are made once and last as long as the process.
absl::StatusOr<OrtCustomOpDomain*> DomainFor(const OpSetDescriptor& op_set, const Api& api) {
  struct Domains {
    std::mutex mutex;
    std::map<std::pair<const void*, const void*>, OrtCustomOpDomain*> made;
    std::deque<CustomOp> ops;
  };
  static auto* const domains = new Domains;
  const std::scoped_lock lock(domains->mutex);
  OrtCustomOpDomain*& complete = domains->made[{&op_set, api.operator->()}];
  if (complete != nullptr) return complete;
  OPFORGE_RETURN_IF_ERROR(RegisterOpSet(op_set));
  const std::string name(onnx::DomainOf(op_set));
  if (name.empty()) return ValueError("ONNX Runtime has the ops of the default domain itself");
  OrtCustomOpDomain* domain = nullptr;
  OPFORGE_RETURN_IF_ERROR(api.Check(api->CreateCustomOpDomain(name.c_str(), &domain)));
  for (const Op* op : Op::List()) {
    if (op->op_set() != &op_set || !IsExpressible(*op)) continue;
    CustomOp& custom =
        domains->ops.emplace_back(CustomOp{Callbacks(), api, op, std::string(onnx::OpTypeOf(*op))});
    // While it infers shapes, the runtime does not tell how many outputs a node has.
    if (op->attrs_type() && FindField(*op->attrs_type(), onnx::kNumResultsField) >= 0) {
      custom.InferOutputShapeFn = nullptr;
    }
    OPFORGE_RETURN_IF_ERROR(api.Check(api->CustomOpDomain_Add(domain, &custom)));
  }
  complete = domain;
  return complete;
}

}  // namespace
}  // namespace ort

void* RegisterWithOnnxRuntime(const OpSetDescriptor& op_set, void* options, const void* api_base) {
  const auto& base = *static_cast<const OrtApiBase*>(api_base);
  const OrtApi* functions = base.GetApi(ort::kApiVersion);
  if (functions == nullptr) {
    return base.GetApi(1)->CreateStatus(ORT_FAIL, "opforge's ops need ONNX Runtime 1.24 or later");
  }
  const ort::Api api(functions);
  return ort::Guarded(api, [&]() -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(OrtCustomOpDomain * domain, ort::DomainFor(op_set, api));
    return api.Check(api->AddCustomOpDomain(static_cast<OrtSessionOptions*>(options), domain));
  });
}

}  // namespace opforge
