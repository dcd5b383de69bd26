#include "ops/onnx/files/foreign.h"

#include <utility>
#include <vector>

#include "opforge/eval/kernel.h"
#include "opforge/ir/op_registry.h"

namespace opforge::onnx {
namespace {

constexpr char kName[] = "foreign.onnx";

// Without declared types it gives none, and so neither do the calls that use it.
absl::Status DeclaredTypes(absl::Span<const Type>, const Attrs& attrs, TypeReporter& reporter) {
  const auto& outputs = attrs.As<ForeignAttrs>()->outputs;
  if (!outputs) return absl::OkStatus();
  std::vector<Type> types;
  for (const std::optional<TypeSpec>& output : *outputs) {
    OPFORGE_ASSIGN_OR_RETURN(types.emplace_back(),
                             output ? TypeOf(*output) : Omitted()->checked_type());
  }
  if (types.size() == 1) return reporter.Assign(reporter.num_inputs(), types[0]);
  OPFORGE_ASSIGN_OR_RETURN(Type tuple, TupleType::Make(std::move(types)));
  return reporter.Assign(reporter.num_inputs(), std::move(tuple));
}

absl::Status RefuseToRun(KernelCall& call) {
  return absl::UnimplementedError(
      absl::StrCat(call.fields<ForeignAttrs>().name,
                   " cannot run: import an op set that has it before you load the model"));
}

OPFORGE_REGISTER_OP(kName)
    .describe("A node of an ONNX model whose op no loaded set has.")
    .set_num_inputs(-1)
    .set_attrs_type_key("onnx.attrs.ForeignAttrs")
    .add_type_rel("DeclaredOnnxTypes", DeclaredTypes)
    .set_attr("TOpIsStateful", true)
    .set_attr(kKernelAttr, RefuseToRun);

}  // namespace

const Ref<Op>& ForeignOp() {
  static const auto* const op = new Ref<Op>(Op::Find(kName));
  return *op;
}

TypeSpec SpecOf(const TypeNode& type) {
  if (const CompoundType* holder = AsCompound(type)) {
    TypeSpec spec = SpecOf(*holder->parts()[0]);
    (type.kind() == TypeKind::kSequence ? spec.sequence : spec.optional) = true;
    return spec;
  }
  TypeSpec spec{.dtype = *DTypeOfTensor(&type)};
  if (const auto* tensor = type.As<TensorType>()) {
    spec.shape.emplace(tensor->shape().begin(), tensor->shape().end());
  }
  return spec;
}

absl::StatusOr<Type> TypeOf(const TypeSpec& spec) {
  Type type = UnrankedType::Make(spec.dtype);
  if (spec.shape) {
    OPFORGE_ASSIGN_OR_RETURN(type, TensorType::Make(*spec.shape, spec.dtype));
  }
  if (spec.sequence) {
    OPFORGE_ASSIGN_OR_RETURN(type, SequenceType::Make(type));
  }
  if (spec.optional) return OptionalType::Make(type);
  return type;
}

}  // namespace opforge::onnx
