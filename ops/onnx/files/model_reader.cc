#include "ops/onnx/files/model_reader.h"

#include <algorithm>

#include "opforge/core/cancel.h"
#include "opforge/core/literals.h"
#include "opforge/interop/onnx_conventions.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/structural.h"
#include "ops/onnx/files/graph_reader.h"

namespace opforge::onnx {
namespace {

constexpr size_t kMaxFunctionDepth = 64;
// A node takes ten bytes or more, so this lets each be read ten times, and a small file far more.
constexpr int64_t kSpareNodes = int64_t{1} << 20;

// ONNX Runtime runs these in the default domain, although ONNX does not have them, or not yet.
constexpr std::string_view kRuntimeOps[] = {"Affine",
                                            "Crop",
                                            "DynamicSlice",
                                            "GRUUnit",
                                            "GivenTensorFill",
                                            "ImageScaler",
                                            "LayerNormalization",
                                            "MeanVarianceNormalization",
                                            "MemcpyFromHost",
                                            "MemcpyToHost",
                                            "ParametricSoftplus",
                                            "Scale",
                                            "ScaledTanh",
                                            "SimplifiedLayerNormalization",
                                            "ThresholdedRelu"};

Namespace NamespaceOf(std::span<const onnx_OperatorSetIdProto* const> imports) {
  Namespace names;
  for (const auto* import : imports) {
    names.opsets[DomainOf(onnx_OperatorSetIdProto_domain(import))] =
        onnx_OperatorSetIdProto_version(import);
  }
  return names;
}

// The newest form of the op, from whichever loaded set has the domain.
const Op* FindInDomain(std::string_view domain, std::string_view type) {
  if (domain.empty()) {
    if (const Op* op = Op::Find(absl::StrCat(kSetName, ".", type))) return op;
  }
  GetOpSet(domain).IgnoreError();  // A built-in set is loaded on first use.
  for (const Op* op : Op::List()) {
    if (op->op_set() != nullptr && DomainOf(*op->op_set()) == domain && OpTypeOf(*op) == type) {
      return op;
    }
  }
  return nullptr;
}

absl::Status NoSuchOp(std::string_view type) {
  std::vector<std::string_view> types;
  for (const Op* op : Op::List()) {
    if (op->op_set() != nullptr && op->op_set()->name == kSetName) types.push_back(OpTypeOf(*op));
  }
  return ValueError("ONNX has no op ", StringLiteral(type), DidYouMean(type, types));
}

// Gives each distinct symbolic dim a name of its own, which a call can bind whatever it stood for.
absl::StatusOr<Type> Generalize(const Type& type, std::vector<Dim>& seen) {
  const TensorType* tensor = type ? type->As<TensorType>() : nullptr;
  if (tensor == nullptr) return type;
  std::vector<Dim> shape(tensor->shape().begin(), tensor->shape().end());
  for (Dim& dim : shape) {
    if (!dim.is_symbolic()) continue;
    const size_t index = std::ranges::find(seen, dim) - seen.begin();
    if (index == seen.size()) seen.push_back(dim);
    dim = *Dim::Named(absl::StrCat("n", index));
  }
  return TensorType::Make(shape, tensor->dtype());
}

std::string InstanceKey(std::string_view call, std::span<const Type> types) {
  return absl::StrCat(ListToString(types), "\n", call);
}

std::vector<Type> ParamTypes(const Function& function) {
  std::vector<Type> types;
  for (const Expr& param : function.params()) types.push_back(param->checked_type());
  return types;
}

std::string Id(upb_StringView domain, upb_StringView name, upb_StringView overload) {
  return absl::StrCat(DomainOf(domain), "::", View(name), ":", View(overload));
}

}  // namespace

std::string FunctionId(const onnx_FunctionProto* function) {
  return Id(onnx_FunctionProto_domain(function), onnx_FunctionProto_name(function),
            onnx_FunctionProto_overload(function));
}

std::string FunctionId(const onnx_NodeProto* node) {
  return Id(onnx_NodeProto_domain(node), onnx_NodeProto_op_type(node),
            onnx_NodeProto_overload(node));
}

ModelReader::ModelReader(const onnx_ModelProto* model, size_t size, TensorReader tensors,
                         Arena& arena)
    : model_(model),
      nodes_left_(kSpareNodes + static_cast<int64_t>(size)),
      tensors_(std::move(tensors)),
      arena_(arena) {
  for (const auto* function : All(model, onnx_ModelProto_functions)) {
    local_functions_.emplace(FunctionId(function), function);
  }
}

absl::Status ModelReader::Spend() {
  if (--nodes_left_ >= 0) return CheckCancelled();
  return ValueError("its loops and functions expand to more than ", kSpareNodes,
                    " nodes beyond one for each byte of the file");
}

absl::StatusOr<const Op*> ModelReader::FindOp(const onnx_NodeProto* node, Namespace& names) {
  const std::string_view domain = DomainOf(onnx_NodeProto_domain(node));
  const std::string_view type = View(onnx_NodeProto_op_type(node));
  if (const auto found = names.ops.find({domain, type}); found != names.ops.end()) {
    if (found->second != nullptr && !domain.empty()) used_.insert(FunctionId(node));
    return found->second;
  }
  const Op* op = FindInDomain(domain, type);
  const bool may_be_missing = !domain.empty() || FindFunction(node) != nullptr ||
                              std::ranges::count(kRuntimeOps, type) != 0;
  if (op == nullptr) {
    if (!may_be_missing) return NoSuchOp(type);
    return names.ops[{domain, type}] = nullptr;
  }
  const auto opset = names.opsets.find(domain);
  if (opset == names.opsets.end()) {
    return ValueError("the model imports no version of the domain ", StringLiteral(domain));
  }
  const OpSetDescriptor& op_set = *op->op_set();
  const int64_t first = op_set.name == kSetName ? kFirstOpset : 1;
  if (opset->second < first || opset->second > op_set.version) {
    return ValueError("the model uses version ", opset->second, " of ", op_set.name, ", but only ",
                      first, " to ", op_set.version, " are known");
  }
  const absl::StatusOr<Ref<Op>> form = Op::Get(op->name(), opset->second);
  if (!form.ok() && (!domain.empty() || !may_be_missing))
    return ValueError(form.status().message());
  versions_.try_emplace(op_set.name, opset->second);
  used_.insert(FunctionId(node));
  return names.ops[{domain, type}] = form.ok() ? form->get() : nullptr;
}

const onnx_FunctionProto* ModelReader::FindFunction(const onnx_NodeProto* node) const {
  const auto found = local_functions_.find(FunctionId(node));
  return found != local_functions_.end() ? found->second : nullptr;
}

absl::StatusOr<Ref<Function>> ModelReader::Instantiate(const onnx_NodeProto* call,
                                                       std::span<const Type> types) {
  const std::string id = FunctionId(call);
  const onnx_FunctionProto* proto = FindFunction(call);
  if (proto == nullptr) return ValueError("the model has no function ", id);
  if (being_read_.size() == kMaxFunctionDepth || !being_read_.insert(id).second) {
    return ValueError("the function ", id, " calls itself, or functions nest more than ",
                      kMaxFunctionDepth, " deep");
  }
  Namespace names = NamespaceOf(All(proto, onnx_FunctionProto_opset_import));
  for (const auto attributes :
       {All(proto, onnx_FunctionProto_attribute_proto), All(call, onnx_NodeProto_attribute)}) {
    for (const auto* attribute : attributes) {
      names.attributes[View(onnx_AttributeProto_name(attribute))] = attribute;
    }
  }
  Value::Map entries;
  OPFORGE_RETURN_IF_ERROR(arena_.Store(call, kCallKey, entries));
  absl::StatusOr<Ref<Function>> function =
      GraphReader(*this, names, nullptr).ReadFunction(proto, types, std::move(entries));
  being_read_.erase(id);
  used_.insert(id);
  if (function.ok()) return function;
  return Annotate(function.status(),
                  absl::StrCat("in the function ", View(onnx_FunctionProto_name(proto)), ": "));
}

absl::StatusOr<Expr> ModelReader::Instance(const onnx_NodeProto* call,
                                           absl::Span<const Expr> args) {
  std::vector<Type> types;
  std::vector<Dim> seen;
  for (const Expr& arg : args) {
    OPFORGE_ASSIGN_OR_RETURN(types.emplace_back(), Generalize(arg->checked_type(), seen));
  }
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view bytes, arena_.Encode(call));
  const std::string key = InstanceKey(bytes, types);
  if (const auto found = instances_.find(key); found != instances_.end()) return found->second;
  OPFORGE_ASSIGN_OR_RETURN(Ref<Function> function, Instantiate(call, types));
  std::string name(View(onnx_NodeProto_op_type(call)));
  while (name == "main" || functions_.contains(name))
    absl::StrAppend(&name, "_", functions_.size());
  functions_.emplace(name, function);
  return instances_[key] = GlobalVar::Make(name, function->checked_type());
}

bool ModelReader::ReadsAs(const Module& module, const std::string& name) {
  if (instances_.empty()) {
    for (const auto& [other, function] : module.functions()) {
      if (const auto* call = Entry<Bytes>(function->attrs(), kCallKey)) {
        instances_.emplace(InstanceKey(call->data, ParamTypes(*function)),
                           GlobalVar::Make(other, function->checked_type()));
      }
    }
  }
  const Ref<Function>& function = module.functions().at(name);
  if (Entry<Bytes>(function->attrs(), kCallKey) == nullptr) return false;
  const auto call = arena_.Restore<onnx_NodeProto>(function->attrs(), kCallKey);
  if (!call.ok()) return false;
  const absl::StatusOr<Ref<Function>> read = Instantiate(*call, ParamTypes(*function));
  return read.ok() && StructuralEqual(Expr(*read), Expr(function));
}

absl::StatusOr<Attrs> ModelReader::Remainder() {
  Value::List unused;
  for (const auto& [id, function] : local_functions_) {
    if (!used_.contains(id)) unused.emplace_back(id);
    for (const auto* node : All(function, onnx_FunctionProto_node)) {
      OPFORGE_RETURN_IF_ERROR(tensors_.Embed(node, arena_));
    }
  }
  Value::Map entries;
  if (!unused.empty()) entries[kUnusedKey] = std::move(unused);
  if (tensors_.has_external_data()) entries[kExternalKey] = true;
  onnx_ModelProto* rest = arena_.ShallowCopy(model_);
  onnx_ModelProto_clear_graph(rest);
  OPFORGE_RETURN_IF_ERROR(arena_.Store(rest, kModelKey, entries));
  return FreezeEntries(std::move(entries));
}

absl::StatusOr<Module> ModelReader::Read(std::span<const std::string> opaque) {
  // Fields are written in the order of their numbers, so a file that was cut between two of them
  // lacks its imports at least.
  const auto imports = All(model_, onnx_ModelProto_opset_import);
  if (!onnx_ModelProto_has_graph(model_) || imports.empty()) {
    return ValueError("it is not a whole ONNX model: it has no ",
                      onnx_ModelProto_has_graph(model_) ? "opset_import" : "graph");
  }
  Namespace names = NamespaceOf(imports);
  if (const auto opset = names.opsets.find(""); opset != names.opsets.end()) {
    const int64_t newest = FindOpSet(kSetName)->version;
    versions_.emplace(kSetName, std::clamp(opset->second, kFirstOpset, newest));
  }
  OPFORGE_ASSIGN_OR_RETURN(
      functions_["main"],
      GraphReader(*this, names, nullptr).ReadMain(onnx_ModelProto_graph(model_), opaque));
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, Remainder());
  return Module::Make(std::move(functions_), std::move(attrs), std::move(versions_));
}

}  // namespace opforge::onnx
