#include "ops/onnx/files/model_writer.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "opforge/eval/evaluate.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/substitute.h"
#include "opforge/passes/topology.h"
#include "opforge/passes/traversal.h"
#include "opforge/passes/upgrade.h"
#include "ops/onnx/files/graph_writer.h"

namespace opforge::onnx {
namespace {

// For a program that came from no ONNX file. Runtimes of several years ago already have it.
constexpr int64_t kDefaultOpset = 18;
// Before this one, a Constant node holds only floats.
constexpr int32_t kAnyConstantOpset = 9;

constexpr std::string_view kRelay = "relay";

// The versions of the format that brought defaults for inputs, local functions and overloads.
constexpr int64_t kDefaultsIr = 4, kFunctionsIr = 8, kOverloadsIr = 10;

// The version of the format that came with an opset.
int64_t IrVersionFor(int64_t opset) {
  constexpr int64_t kFirstOpsets[] = {9,  10, 11, 12, 15, 19,
                                      21, 23, 24, 25, 28};  // Of 4, 5 and on.
  return 3 + (std::ranges::upper_bound(kFirstOpsets, opset) - kFirstOpsets);
}

absl::StatusOr<Module> AsModule(const Object& program) {
  if (const auto* module = std::get_if<Module>(&program)) {
    OPFORGE_RETURN_IF_ERROR(module->Get("main").status());
    return *module;
  }
  const auto* expr = std::get_if<Expr>(&program);
  if (expr == nullptr || !*expr)
    return WrongKindError("an ONNX file holds a module or an expression");
  Ref<Function> main((*expr)->As<Function>());
  if (!main) {
    OPFORGE_ASSIGN_OR_RETURN(const std::vector<Ref<Var>> inputs, FreeVars(*expr));
    OPFORGE_ASSIGN_OR_RETURN(
        main, Function::Make(std::vector<Expr>(inputs.begin(), inputs.end()), *expr));
  }
  return Module::Make({{"main", main}});
}

// Python's operators call Relay's ops on bare variables, which say nothing of the set that is
// meant. No runtime has those ops, so ONNX's take their place where they give the same type.
Expr WithOnnxOperator(const Expr& node) {
  const auto* call = node->As<Call>();
  const OpSetDescriptor* set = call != nullptr && call->op() ? call->op()->op_set() : nullptr;
  if (set == nullptr || set->name != kRelay || !call->checked_type()) return node;
  for (const auto key : {&Operators::add, &Operators::subtract, &Operators::multiply,
                         &Operators::divide, &Operators::matmul, &Operators::negate}) {
    if (call->op()->name() != set->operators.*key) continue;
    const absl::StatusOr<Attrs> defaults = call->op()->PrepareCall(call->args().size(), {});
    if (!defaults.ok() || *defaults != call->attrs()) continue;
    const Expr op(Op::Find(FindOpSet(kSetName)->operators.*key));
    const absl::StatusOr<Ref<Call>> made = Call::Make(op, call->args(), {}, call->span());
    if (made.ok() && TypesEqual((*made)->checked_type(), call->checked_type())) return *made;
  }
  return node;
}

bool HasOnlyFloatConstants(const Function& function) {
  const Topology graph(function);
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const Constant* constant = graph.node(id).As<Constant>();
    if (constant != nullptr && KindOf(constant->data().dtype()) != DTypeKind::kFloat) return false;
  }
  return true;
}

// The module with its types, in one version of each set, which is also one that the bodies of its
// other sets' ops can be written in.
absl::StatusOr<Module> Settle(Module module, std::optional<int64_t> opset) {
  const auto is_typed = [](const auto& entry) { return entry.second->is_typed(); };
  if (!std::ranges::all_of(module.functions(), is_typed)) {
    // A model with a node that nothing is known about has no more types to find.
    absl::StatusOr<Module> typed = InferType(module);
    if (!typed.ok() && Entry<Bytes>(module.attrs(), kModelKey) == nullptr) return typed.status();
    if (typed.ok()) module = *std::move(typed);
  }
  if (FindOpSet(kRelay) != nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(module, Rewrite(module, WithOnnxOperator));
  }
  std::vector<Expr> roots;
  for (const auto& [name, function] : module.functions()) roots.push_back(function);
  Module::SetVersions versions = module.versions();
  int32_t& version =
      versions.try_emplace(std::string(kSetName), opset.value_or(kDefaultOpset)).first->second;
  if (opset && (*opset < kFirstOpset || *opset > FindOpSet(kSetName)->version)) {
    return ValueError("the opset must be from ", kFirstOpset, " to ", FindOpSet(kSetName)->version,
                      ", not ", *opset);
  }
  version = std::max<int32_t>(version, opset.value_or(0));
  const Topology graph(roots);
  Module::Functions bodies;
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const Call* call = graph.node(id).As<Call>();
    if (Ref<Function> body = call != nullptr ? OnnxBodyOf(*call) : nullptr) {
      bodies.emplace(absl::StrCat("body", id), std::move(body));
    }
  }
  // A local function has no initializers, so it needs a Constant node for each.
  for (const Module::Functions* functions : {&module.functions(), &std::as_const(bodies)}) {
    for (const auto& [name, function] : *functions) {
      if (version < kAnyConstantOpset && name != "main" && !HasOnlyFloatConstants(*function)) {
        version = kAnyConstantOpset;
      }
    }
  }
  if (!bodies.empty()) {
    OPFORGE_ASSIGN_OR_RETURN(const Module helpers, Module::Make(std::move(bodies)));
    OPFORGE_ASSIGN_OR_RETURN(const Settled<Module> needed,
                             SettleVersions(helpers, Prefer::kOldest, versions));
    version = needed.versions.find(kSetName)->second;
  }
  OPFORGE_ASSIGN_OR_RETURN(Settled<Module> settled,
                           SettleVersions(module, Prefer::kNewest, versions));
  return Module::Make(settled.program.functions(), module.attrs(), std::move(settled.versions));
}

}  // namespace

ModelWriter::ModelWriter(Module module)
    : module_(std::move(module)),
      tensors_(arena_),
      types_(arena_, Entry<Value::Map>(module_.functions().at("main")->attrs(), kSizesKey)) {}

absl::Status ModelWriter::Write(const Object& program, const OnnxSaveOptions& options,
                                OutputFile& file) {
  OPFORGE_ASSIGN_OR_RETURN(Module module, AsModule(program));
  OPFORGE_ASSIGN_OR_RETURN(module, Settle(std::move(module), options.opset));
  return ModelWriter(std::move(module)).WriteModel(options, file);
}

bool ModelWriter::subgraphs_have_initializers() const { return ir_version_ >= kDefaultsIr; }

void ModelWriter::Import(std::string_view domain, int64_t version) {
  imports_.try_emplace(domain, version != 0 ? version : opset());
}

// Each local function imports what the model does.
void ModelWriter::WriteImports() {
  if (All(model_, onnx_ModelProto_opset_import).empty()) Import("", 0);
  std::map<std::string_view, int64_t> missing = imports_;
  for (const auto* import : All(model_, onnx_ModelProto_opset_import)) {
    const std::string_view domain = DomainOf(onnx_OperatorSetIdProto_domain(import));
    if (!imports_.contains(domain)) continue;
    onnx_OperatorSetIdProto_set_version(const_cast<onnx_OperatorSetIdProto*>(import),
                                        imports_[domain]);
    missing.erase(domain);
  }
  for (const auto& [domain, version] : missing) {
    onnx_OperatorSetIdProto* import = onnx_ModelProto_add_opset_import(model_, arena_);
    onnx_OperatorSetIdProto_set_domain(import, Upb(domain));
    onnx_OperatorSetIdProto_set_version(import, version);
  }
  onnx_ModelProto_clear_functions(model_);
  for (onnx_FunctionProto* function : functions_) {
    if (All(function, onnx_FunctionProto_opset_import).empty()) {
      for (const auto* import : All(model_, onnx_ModelProto_opset_import)) {
        Append(function, onnx_FunctionProto_opset_import, onnx_FunctionProto_resize_opset_import,
               import, arena_);
      }
    }
    Append(model_, onnx_ModelProto_functions, onnx_ModelProto_resize_functions, function, arena_);
  }
}

// Before version 4 of the format, each initializer had to be an input too.
absl::Status ModelWriter::ListInitializersAsInputs(onnx_GraphProto* graph) {
  std::vector<std::string_view> order;
  absl::flat_hash_map<std::string_view, const onnx_ValueInfoProto*> inputs;
  for (const auto* input : All(graph, onnx_GraphProto_input)) {
    inputs[order.emplace_back(View(onnx_ValueInfoProto_name(input)))] = input;
  }
  const std::vector<std::string_view> params = order;
  for (const auto* tensor : All(graph, onnx_GraphProto_initializer)) {
    auto* input = arena_.New<onnx_ValueInfoProto>();
    onnx_ValueInfoProto_set_name(input, onnx_TensorProto_name(tensor));
    OPFORGE_ASSIGN_OR_RETURN(const Type type, TypeOf(tensor));
    onnx_ValueInfoProto_set_type(input, types_.Shared(type));
    inputs[order.emplace_back(View(onnx_TensorProto_name(tensor)))] = input;
  }
  // The file's own order comes back if it has the parameters in theirs.
  OPFORGE_ASSIGN_OR_RETURN(
      const onnx_GraphProto* saved,
      arena_.Restore<onnx_GraphProto>(module_.functions().at("main")->attrs(), kGraphKey));
  std::vector<std::string_view> names;
  size_t matched = 0;
  for (const auto* input : All(saved, onnx_GraphProto_input)) {
    names.push_back(View(onnx_ValueInfoProto_name(input)));
    if (matched < params.size() && names.back() == params[matched]) ++matched;
  }
  if (matched == params.size()) order.insert(order.begin(), names.begin(), names.end());
  onnx_GraphProto_clear_input(graph);
  for (const std::string_view name : order) {
    if (const auto entry = inputs.extract(name)) {
      Append(graph, onnx_GraphProto_input, onnx_GraphProto_resize_input, entry.mapped(), arena_);
    }
  }
  return absl::OkStatus();
}

absl::Status ModelWriter::WriteModel(const OnnxSaveOptions& options, OutputFile& file) {
  OPFORGE_ASSIGN_OR_RETURN(model_, arena_.Restore<onnx_ModelProto>(module_.attrs(), kModelKey));
  if (!onnx_ModelProto_has_ir_version(model_))
    onnx_ModelProto_set_producer_name(model_, Upb("opforge"));
  const Ref<Function>& main = module_.functions().at("main");
  ir_version_ = onnx_ModelProto_ir_version(model_);
  for (const auto* import : All(model_, onnx_ModelProto_opset_import)) {
    const int64_t before = onnx_OperatorSetIdProto_version(import);
    if (DomainOf(onnx_OperatorSetIdProto_domain(import)).empty() && before >= kFirstOpset &&
        before < opset()) {
      is_upgraded_ = true;
      Import("", 0);
    }
  }
  const bool is_new_opset = is_upgraded_ || ir_version_ == 0;
  if (is_new_opset) ir_version_ = std::max(ir_version_, IrVersionFor(opset()));
  if (main->GetAttribute(kDefaultsAttr) != nullptr)
    ir_version_ = std::max(ir_version_, kDefaultsIr);
  for (const auto* function : All(model_, onnx_ModelProto_functions)) {
    originals_.emplace(FunctionId(function), function);
  }

  OPFORGE_ASSIGN_OR_RETURN(onnx_GraphProto * graph,
                           GraphWriter::Write(main, GraphWriter::Role::kMain, *this));
  onnx_ModelProto_set_graph(model_, graph);
  if (const auto* unused = Entry<Value::List>(module_.attrs(), kUnusedKey);
      unused && !is_upgraded_) {
    for (const Value& id : *unused) KeepOriginal(id.As<std::string>() ? *id.As<std::string>() : "");
  }
  for (onnx_FunctionProto* function : functions_) {
    if (is_new_opset) onnx_FunctionProto_clear_opset_import(function);
    const bool has_overload = onnx_FunctionProto_overload(function).size != 0;
    ir_version_ = std::max(ir_version_, has_overload ? kOverloadsIr : kFunctionsIr);
  }
  WriteImports();
  if (ir_version_ < kDefaultsIr) OPFORGE_RETURN_IF_ERROR(ListInitializersAsInputs(graph));
  onnx_ModelProto_set_ir_version(model_, ir_version_);

  std::optional<bool> external = options.external_data;
  if (!external && Entry<bool>(module_.attrs(), kExternalKey) && !file.is_stream()) external = true;
  return tensors_.Finish(model_, external, file);
}

}  // namespace opforge::onnx
