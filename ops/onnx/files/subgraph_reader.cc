// The parts of GraphReader that find the types of a subgraph's inputs, which a file need not
// declare and often declares wrongly.

#include <algorithm>

#include "opforge/ir/known.h"
#include "opforge/ir/unify.h"
#include "ops/onnx/files/attributes.h"
#include "ops/onnx/files/graph_reader.h"

namespace opforge::onnx {
namespace {

std::vector<Type> TypesOf(absl::Span<const Expr> exprs) {
  std::vector<Type> types;
  for (const Expr& expr : exprs) types.push_back(expr->checked_type());
  return types;
}

// The types of what a subgraph gives. Empty if they are not known.
std::span<const Type> ResultsOf(const Function& subgraph) {
  const Type& type = subgraph.body()->checked_type();
  return type ? type->As<TupleType>()->fields() : std::span<const Type>();
}

// A wrong axis leaves the type as it is, for the op's rule to refuse.
absl::StatusOr<Type> WithoutAxis(const Type& type, int64_t axis) {
  const TensorType* tensor = type ? type->As<TensorType>() : nullptr;
  if (tensor == nullptr || axis < -tensor->rank() || axis >= tensor->rank()) return type;
  std::vector<Dim> shape(tensor->shape().begin(), tensor->shape().end());
  shape.erase(shape.begin() + (axis < 0 ? axis + tensor->rank() : axis));
  return TensorType::Make(shape, tensor->dtype());
}

// A loop's counter and condition are scalars, or vectors of one element if the body says so.
absl::StatusOr<Type> SingleOf(const onnx_GraphProto* body, size_t index, DType dtype) {
  const auto inputs = All(body, onnx_GraphProto_input);
  Type scalar = TensorType::Scalar(dtype);
  if (index >= inputs.size()) return scalar;
  OPFORGE_ASSIGN_OR_RETURN(const Type declared, InputSizes().OfValue(inputs[index]));
  OPFORGE_ASSIGN_OR_RETURN(const Type vector, TensorType::Make({1}, dtype));
  return TypesEqual(declared, vector) ? vector : scalar;
}

}  // namespace

absl::StatusOr<Ref<Function>> GraphReader::ReadLoopBody(const onnx_GraphProto* graph,
                                                        std::vector<Type> types, size_t first_param,
                                                        size_t first_result, size_t count) {
  // Each further reading has made a dim or a rank unknown, so this ends.
  while (true) {
    OPFORGE_ASSIGN_OR_RETURN(Ref<Function> body,
                             GraphReader(model_, names_, this).ReadSubgraph(graph, types));
    const std::span<const Type> results = ResultsOf(*body);
    bool has_widened = false;
    for (size_t i = 0; i < count && first_result + i < results.size(); ++i) {
      Type& type = types[first_param + i];
      if (!type) continue;
      // A body may give a plain value for an optional one.
      Type next = results[first_result + i];
      if (type->kind() == TypeKind::kOptional && next->kind() != TypeKind::kOptional) {
        OPFORGE_ASSIGN_OR_RETURN(next, OptionalType::Make(next));
      }
      Type wider = WidenTypes(type, next).value_or(type);
      has_widened = has_widened || !TypesEqual(wider, type);
      type = std::move(wider);
    }
    if (!has_widened) return body;
  }
}

absl::Status GraphReader::ReadBranches(std::span<const onnx_GraphProto* const> graphs, Args& args) {
  const Tensor* known = KnownTensor(*args[0]);
  const bool is_decided = known != nullptr && known->dtype() == DType::kBool && known->size() == 1;
  const size_t first = is_decided && !*known->data<bool>() ? 2 : 1;
  const size_t second = 3 - first;
  OPFORGE_ASSIGN_OR_RETURN(const Ref<Function> live,
                           GraphReader(model_, names_, this).ReadSubgraph(graphs[first], {}));
  args[first] = live;
  absl::StatusOr<Ref<Function>> other =
      GraphReader(model_, names_, this).ReadSubgraph(graphs[second], {});
  if (is_decided && IsTypeCheckError(other.status()) && !ResultsOf(*live).empty()) {
    // Exporters guard a Squeeze with a test of the size, so the branch that is never taken may well
    // be wrong. It is carried as a node that has no op, and only that subgraph.
    Arena& arena = model_.arena();
    auto* carrier = arena.New<onnx_NodeProto>();
    onnx_AttributeProto_set_g(AddAttribute(carrier, "branch", onnx_AttributeProto_GRAPH, arena),
                              const_cast<onnx_GraphProto*>(graphs[second]));
    const std::span<const Type> types = ResultsOf(*live);
    GraphReader inner(model_, names_, this);
    OPFORGE_ASSIGN_OR_RETURN(
        const Expr carried,
        inner.ReadForeign(carrier, {}, std::vector<Type>(types.begin(), types.end()), nullptr));
    other = Function::Make({}, carried);
  }
  OPFORGE_ASSIGN_OR_RETURN(args[second], std::move(other));
  return absl::OkStatus();
}

absl::Status GraphReader::ReadSubgraphs(const Op& op, const Attrs& attrs,
                                        std::span<const onnx_GraphProto* const> graphs,
                                        Args& args) {
  if (op.name() == "onnx.If") return ReadBranches(graphs, args);
  const onnx_GraphProto* body = graphs.back();
  if (op.name() == "onnx.Loop") {
    std::vector<Type> types = TypesOf(args[2]->children());
    const size_t count = types.size();
    OPFORGE_ASSIGN_OR_RETURN(const Type counter, SingleOf(body, 0, DType::kInt64));
    OPFORGE_ASSIGN_OR_RETURN(const Type condition, SingleOf(body, 1, DType::kBool));
    types.insert(types.begin(), {counter, condition});
    OPFORGE_ASSIGN_OR_RETURN(args.back(), ReadLoopBody(body, std::move(types), 2, 1, count));
  } else if (op.name() == "onnx.Scan") {
    std::vector<Type> types = TypesOf(args[args.size() - 2]->children());
    const auto scanned = static_cast<size_t>(*attrs.Get("num_scan_inputs")->As<int64_t>());
    const size_t states = types.size() - std::min(scanned, types.size());
    // The first form has no such field, and puts a batch axis in front of everything.
    const absl::StatusOr<Value> field = attrs.Get("scan_input_axes");
    const Value::List* axes = field.ok() ? field->As<Value::List>() : nullptr;
    for (size_t i = 0; i < types.size(); ++i) {
      if (!field.ok()) {
        OPFORGE_ASSIGN_OR_RETURN(types[i], WithoutAxis(types[i], 0));
      }
      if (i < states) continue;
      const bool has_axis = axes != nullptr && i - states < axes->size();
      OPFORGE_ASSIGN_OR_RETURN(
          types[i], WithoutAxis(types[i], has_axis ? *(*axes)[i - states].As<int64_t>() : 0));
    }
    OPFORGE_ASSIGN_OR_RETURN(args.back(), ReadLoopBody(body, std::move(types), 0, 0, states));
  } else if (op.name() == "onnx.SequenceMap") {
    std::vector<Type> types = TypesOf(args[1]->children());
    types.insert(types.begin(), args[0]->checked_type());
    for (Type& type : types) {
      if (type && type->As<SequenceType>()) type = Type(type->As<SequenceType>()->element());
    }
    OPFORGE_ASSIGN_OR_RETURN(args.back(), ReadLoopBody(body, std::move(types), 0, 0, 0));
  } else {
    // What another set's op passes to its functions is not known here, so the file must declare it.
    for (size_t i = 0; i < graphs.size(); ++i) {
      if (graphs[i] == nullptr) continue;
      const std::vector<Type> declared(All(graphs[i], onnx_GraphProto_input).size());
      OPFORGE_ASSIGN_OR_RETURN(args[i],
                               GraphReader(model_, names_, this).ReadSubgraph(graphs[i], declared));
    }
  }
  return absl::OkStatus();
}

}  // namespace opforge::onnx
