#include "ops/onnx/files/graph_reader.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "opforge/core/literals.h"
#include "opforge/eval/evaluate.h"
#include "opforge/ir/known.h"
#include "opforge/ir/unify.h"

namespace opforge::onnx {
namespace {

// From this version on, an initializer that is also an input is that input's default.
constexpr int64_t kDefaultsIrVersion = 4;

std::string_view NameOf(const onnx_ValueInfoProto* info) {
  return View(onnx_ValueInfoProto_name(info));
}

bool SaysMoreThanAType(const onnx_ValueInfoProto* info) {
  return onnx_ValueInfoProto_has_doc_string(info) || HasUnknownFields(info) ||
         !All(info, onnx_ValueInfoProto_metadata_props).empty();
}

// Whether a declared type could tell more.
bool IsOpen(const Type& type) {
  if (!type || type->kind() == TypeKind::kUnranked) return true;
  const auto* tensor = type->As<TensorType>();
  return tensor != nullptr && !type->is_static() &&
         std::ranges::any_of(tensor->shape(), [](const Dim& dim) {
           return dim.is_unknown() || IsGeneratedName(dim.name());
         });
}

// Whether the call itself may have effects, whatever its arguments have.
bool IsEffect(const Expr& expr) {
  const Call* call = expr->has_effects() ? expr->As<Call>() : nullptr;
  return call != nullptr && (call->callee()->has_effects() ||
                             (call->op() != nullptr && call->op()->info().may_have_effects));
}

}  // namespace

absl::Status KeepTensorRemainder(const onnx_TensorProto* tensor, Arena& arena, Value::Map& notes) {
  const auto props = All(tensor, onnx_TensorProto_metadata_props);
  if (props.empty() && !onnx_TensorProto_has_doc_string(tensor)) return absl::OkStatus();
  auto* rest = arena.New<onnx_TensorProto>();
  onnx_TensorProto_set_doc_string(rest, onnx_TensorProto_doc_string(tensor));
  for (const auto* entry : props) {
    Append(rest, onnx_TensorProto_metadata_props, onnx_TensorProto_resize_metadata_props, entry,
           arena);
  }
  return arena.Store(rest, kTensorKey, notes);
}

absl::Status GraphReader::Define(std::string_view name, Expr expr, uint32_t node) {
  if (values_.try_emplace(name, Named{std::move(expr), node}).second) return absl::OkStatus();
  return ValueError("the value ", StringLiteral(name), " is defined twice");
}

absl::Status GraphReader::AddParam(std::string_view name, Type type) {
  const bool is_omitted = IsOmitted(type.get());
  params_.push_back(Var::Make(std::string(name), std::move(type)));
  return Define(name, is_omitted ? Omitted() : params_.back(), kNoNode);
}

Ref<Var> GraphReader::Bind(std::string_view name, Type type, Expr value) {
  return lets_.emplace_back(Var::Make(std::string(name), std::move(type)), std::move(value)).first;
}

bool GraphReader::IsDefined(std::string_view name) const {
  return name.empty() || values_.contains(name) || (outer_ != nullptr && outer_->IsDefined(name));
}

absl::StatusOr<Expr> GraphReader::Use(std::string_view name, bool from_subgraph) {
  if (name.empty()) return Omitted();
  const auto found = values_.find(name);
  if (found == values_.end()) {
    if (outer_ != nullptr) return outer_->Use(name, true);
    return ValueError("nothing gives the value ", StringLiteral(name));
  }
  Named& value = found->second;
  if (value.node != kNoNode) unused_[value.node] = nullptr;
  if (!from_subgraph || value.expr->kind() == ExprKind::kVar || IsOmitted(value.expr)) {
    return value.expr;
  }
  // An expression that only a subgraph used would belong to it, and be computed in each round. A
  // variable prevents that, but would hide known elements, so those values are listed instead.
  if (!value.captured) {
    const bool is_known = value.expr->kind() == ExprKind::kConstant ||
                          KnownTensor(*value.expr) != nullptr || KnownElements(*value.expr);
    value.captured = is_known ? pinned_.emplace_back(value.expr)
                              : Expr(Bind(name, value.expr->checked_type(), value.expr));
  }
  return value.captured;
}

absl::StatusOr<Type> GraphReader::DeclaredType(std::string_view name) const {
  const auto found = declared_.find(name);
  return found != declared_.end() ? names_.sizes.OfValue(found->second.info) : Type();
}

absl::Status GraphReader::DefineResults(const Expr& made, std::span<const upb_StringView> names) {
  const auto node = static_cast<uint32_t>(unused_.size());
  unused_.push_back(made);
  if (IsEffect(made)) Bind("effect", made->checked_type(), std::exchange(unused_.back(), nullptr));
  bool is_tuple = names.size() > 1;
  if (const Type& type = made->checked_type()) {
    is_tuple = type->kind() == TypeKind::kTuple;
  } else if (const Op* op = made->As<Call>()->op(); op != nullptr && !op->outputs().empty()) {
    is_tuple = op->outputs().back().tuple ||
               std::ranges::any_of(names.subspan(names.empty() ? 0 : 1), &upb_StringView::size);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = View(names[i]);
    if (name.empty()) continue;
    Expr result = made;
    if (is_tuple || i > 0) {
      absl::StatusOr<Ref<TupleGetItem>> item = TupleGetItem::Make(made, static_cast<int64_t>(i));
      if (!item.ok()) {
        return AtSpan(ValueError("its op gives ", ToString(made->checked_type()),
                                 ", which has no output ", i),
                      made->span());
      }
      result = *std::move(item);
    }
    if (const Type& inferred = result->checked_type();
        IsOpen(inferred) && declared_.contains(name)) {
      // Sizes that depend on the data are often declared as they were when the model was traced.
      // On an output or in a loop, runtimes let that pass, so there it must not become a check.
      const bool sizes = outer_ == nullptr && !declared_.at(name).is_output;
      OPFORGE_ASSIGN_OR_RETURN(const Type declared, DeclaredType(name));
      OPFORGE_ASSIGN_OR_RETURN(const Type filled, FillIn(inferred, declared, sizes));
      if (filled != inferred && (!inferred || outer_ == nullptr)) {
        result = Bind(name, filled, result);
        unused_[node] = nullptr;
      }
    }
    OPFORGE_RETURN_IF_ERROR(AtSpan(Define(name, std::move(result), node), made->span()));
  }
  return absl::OkStatus();
}

absl::Status GraphReader::ReadNodes(Nodes nodes) {
  values_.reserve(values_.size() + nodes.size());
  const auto is_ready = [&](const onnx_NodeProto* node) {
    const auto is_defined = [&](std::string_view name) { return IsDefined(name); };
    return std::ranges::all_of(All(node, onnx_NodeProto_input), is_defined, View) &&
           std::ranges::all_of(CapturedNames(SubgraphsOf(node)), is_defined);
  };
  std::vector<const onnx_NodeProto*> sorted;
  for (; !nodes.empty(); nodes = nodes.subspan(1)) {
    if (sorted.empty() && !is_ready(nodes[0])) {
      OPFORGE_ASSIGN_OR_RETURN(sorted, SortNodes(nodes));
      nodes = sorted;
    }
    OPFORGE_RETURN_IF_ERROR(model_.Spend());
    OPFORGE_ASSIGN_OR_RETURN(const Expr made, ReadNode(nodes[0]));
    OPFORGE_RETURN_IF_ERROR(DefineResults(made, All(nodes[0], onnx_NodeProto_output)));
  }
  return absl::OkStatus();
}

absl::Status GraphReader::ReadInitializers(const onnx_GraphProto* graph, Value::Map* defaults) {
  absl::flat_hash_set<std::string_view> inputs;
  for (const auto* input : All(graph, onnx_GraphProto_input)) inputs.insert(NameOf(input));
  const auto add = [&](const onnx_TensorProto* named, Tensor data,
                       Value::Map notes) -> absl::Status {
    const std::string_view name = View(onnx_TensorProto_name(named));
    if (defaults != nullptr && inputs.contains(name)) {
      (*defaults)[std::string(name)] = std::move(data);
      return absl::OkStatus();
    }
    OPFORGE_RETURN_IF_ERROR(KeepTensorRemainder(named, model_.arena(), notes));
    Label label = {.results = {std::string(name)}};
    OPFORGE_ASSIGN_OR_RETURN(label.metadata, FreezeEntries(std::move(notes)));
    unused_.push_back(
        Constant::Make(std::move(data), Span::WithLabel(model_.span(), std::move(label))));
    return Define(name, unused_.back(), static_cast<uint32_t>(unused_.size() - 1));
  };
  for (const auto* tensor : All(graph, onnx_GraphProto_initializer)) {
    OPFORGE_ASSIGN_OR_RETURN(Tensor data, model_.tensors().Read(tensor));
    OPFORGE_RETURN_IF_ERROR(add(tensor, std::move(data), {}));
  }
  for (const auto* sparse : All(graph, onnx_GraphProto_sparse_initializer)) {
    OPFORGE_ASSIGN_OR_RETURN(Tensor data, model_.tensors().Read(sparse));
    OPFORGE_RETURN_IF_ERROR(
        add(onnx_SparseTensorProto_values(sparse), std::move(data), {{kSparseKey, true}}));
  }
  return absl::OkStatus();
}

absl::StatusOr<Ref<Function>> GraphReader::Finish(std::span<const std::string_view> outputs,
                                                  Value::Map entries) {
  std::vector<Expr> results;
  for (const std::string_view name : outputs) {
    OPFORGE_ASSIGN_OR_RETURN(results.emplace_back(), Use(name));
  }
  Expr body = results.size() == 1 && outer_ == nullptr ? results[0] : nullptr;
  if (!body) {
    OPFORGE_ASSIGN_OR_RETURN(body, Tuple::Make(results));
  }
  std::erase(unused_, nullptr);
  unused_.insert(unused_.end(), pinned_.begin(), pinned_.end());
  if (!unused_.empty()) {
    OPFORGE_ASSIGN_OR_RETURN(const Expr kept, Tuple::Make(unused_));
    Bind("kept", kept->checked_type(), kept);
  }
  for (; !lets_.empty(); lets_.pop_back()) {
    OPFORGE_ASSIGN_OR_RETURN(body, Let::Make(lets_.back().first, lets_.back().second, body));
  }
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, FreezeEntries(std::move(entries)));
  return Function::Make(params_, body, {.attrs = std::move(attrs)});
}

absl::StatusOr<Ref<Function>> GraphReader::ReadBody(const onnx_GraphProto* graph,
                                                    Value::Map entries) {
  Arena& arena = model_.arena();
  onnx_GraphProto* rest = arena.ShallowCopy(graph);
  onnx_GraphProto_clear_node(rest);
  onnx_GraphProto_clear_initializer(rest);
  onnx_GraphProto_clear_sparse_initializer(rest);
  onnx_GraphProto_clear_value_info(rest);
  for (const auto* info : All(graph, onnx_GraphProto_value_info)) {
    declared_[NameOf(info)] = {info, false};
    if (!SaysMoreThanAType(info)) continue;
    Append(rest, onnx_GraphProto_value_info, onnx_GraphProto_resize_value_info, info, arena);
  }
  std::vector<std::string_view> outputs;
  for (const auto* info : All(graph, onnx_GraphProto_output)) {
    if (NameOf(info).empty()) return ValueError("an output of a graph has no name");
    outputs.push_back(NameOf(info));
    Declared& declared = declared_.try_emplace(NameOf(info), Declared{info, true}).first->second;
    declared = {onnx_ValueInfoProto_has_type(info) ? info : declared.info, true};
  }
  OPFORGE_RETURN_IF_ERROR(arena.Store(rest, kGraphKey, entries));
  OPFORGE_RETURN_IF_ERROR(ReadNodes(All(graph, onnx_GraphProto_node)));
  return Finish(outputs, std::move(entries));
}

absl::StatusOr<Ref<Function>> GraphReader::ReadMain(const onnx_GraphProto* graph,
                                                    std::span<const std::string> opaque) {
  Value::Map defaults;
  OPFORGE_RETURN_IF_ERROR(
      ReadInitializers(graph, model_.ir_version() >= kDefaultsIrVersion ? &defaults : nullptr));
  std::vector<const onnx_ValueInfoProto*> inputs;
  for (const auto* input : All(graph, onnx_GraphProto_input)) {
    if (!values_.contains(NameOf(input))) inputs.push_back(input);
  }
  names_.sizes = InputSizes(inputs, opaque);
  for (const auto* input : inputs) {
    absl::StatusOr<Type> type = names_.sizes.OfInput(input);
    if (!type.ok()) {
      return Annotate(type.status(),
                      absl::StrCat("the input ", StringLiteral(NameOf(input)), ": "));
    }
    if (const auto found = defaults.find(NameOf(input)); found != defaults.end()) {
      const Type given = found->second.As<Tensor>()->type();
      if (!*type || !UnifyTypes(*type, given).ok()) type = given;
    }
    OPFORGE_RETURN_IF_ERROR(AddParam(NameOf(input), *std::move(type)));
  }
  Value::Map entries;
  if (!defaults.empty()) entries[std::string(kDefaultsAttr)] = std::move(defaults);
  if (!names_.sizes.spellings().empty()) entries[kSizesKey] = names_.sizes.spellings();
  return ReadBody(graph, std::move(entries));
}

absl::StatusOr<Ref<Function>> GraphReader::ReadSubgraph(const onnx_GraphProto* graph,
                                                        std::span<const Type> types) {
  OPFORGE_RETURN_IF_ERROR(ReadInitializers(graph, nullptr));
  for (const auto* input : All(graph, onnx_GraphProto_input)) {
    if (const auto found = values_.find(NameOf(input));
        found != values_.end() && found->second.node != kNoNode) {
      continue;
    }
    Type type = params_.size() < types.size() ? types[params_.size()] : nullptr;
    if (!type) {
      OPFORGE_ASSIGN_OR_RETURN(type, names_.sizes.OfValue(input));
    }
    OPFORGE_RETURN_IF_ERROR(AddParam(NameOf(input), std::move(type)));
  }
  if (params_.size() != types.size()) {
    return ValueError("its subgraph has ", params_.size(), " inputs, not ", types.size());
  }
  return ReadBody(graph, {});
}

absl::StatusOr<Ref<Function>> GraphReader::ReadFunction(const onnx_FunctionProto* function,
                                                        std::span<const Type> types,
                                                        Value::Map entries) {
  const auto inputs = All(function, onnx_FunctionProto_input);
  if (types.size() > inputs.size()) {
    return ValueError("it takes ", inputs.size(), " inputs, not ", types.size());
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    OPFORGE_RETURN_IF_ERROR(i < types.size() ? AddParam(View(inputs[i]), types[i])
                                             : Define(View(inputs[i]), Omitted(), kNoNode));
  }
  for (const auto* info : All(function, onnx_FunctionProto_value_info)) {
    declared_[NameOf(info)] = {info, true};
  }
  OPFORGE_RETURN_IF_ERROR(ReadNodes(All(function, onnx_FunctionProto_node)));
  std::vector<std::string_view> outputs;
  for (const upb_StringView name : All(function, onnx_FunctionProto_output)) {
    outputs.push_back(View(name));
  }
  return Finish(outputs, std::move(entries));
}

}  // namespace opforge::onnx
