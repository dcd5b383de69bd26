#include "tests/runtime/support.h"

#include <algorithm>
#include <functional>

#include "opforge/core/dim_math.h"
#include "opforge/eval/kernel.h"
#include "opforge/ir/op_registry.h"

namespace opforge::testing {
namespace {

absl::Status AllAlike(absl::Span<const Type> types, const Attrs&, TypeReporter& reporter) {
  for (size_t i = 0; i < 2 * types.size(); ++i) {
    OPFORGE_RETURN_IF_ERROR(reporter.Assign((i + 1) % types.size(), types[i % types.size()]));
  }
  return absl::OkStatus();
}

absl::Status Halved(absl::Span<const Type> types, const Attrs&, TypeReporter& reporter) {
  if (!types[0]) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Dim half,
                           dims::FloorDiv(types[0]->As<TensorType>()->shape()[0], 2));
  return reporter.Assign(1, Ok(TensorType::Make({half}, DType::kFloat32)));
}

absl::Status ScalarToBool(absl::Span<const Type>, const Attrs&, TypeReporter& reporter) {
  OPFORGE_RETURN_IF_ERROR(reporter.Assign(0, TensorType::Scalar(DType::kFloat32)));
  return reporter.Assign(1, TensorType::Scalar(DType::kBool));
}

absl::Status AddKernel(KernelCall& call) {
  const auto* a = call.input(0).data<float>();
  std::transform(a, a + call.input(0).size(), call.input(1).data<float>(),
                 call.results()[0].mutable_data<float>(), std::plus());
  return absl::OkStatus();
}

absl::Status PositiveKernel(KernelCall& call) {
  *call.results()[0].mutable_data<bool>() = *call.input(0).data<float>() > 0;
  return absl::OkStatus();
}

OPFORGE_REGISTER_OP("test.add")
    .set_num_inputs(2)
    .add_type_rel("AllAlike", AllAlike)
    .set_attr(kKernelAttr, AddKernel);
OPFORGE_REGISTER_OP("test.half").set_num_inputs(1).add_type_rel("Halved", Halved);
OPFORGE_REGISTER_OP("test.positive")
    .set_num_inputs(1)
    .add_type_rel("ScalarToBool", ScalarToBool)
    .set_attr(kKernelAttr, PositiveKernel);

}  // namespace

Type Floats(std::initializer_list<std::string_view> shape) {
  std::vector<Dim> dims;
  for (const std::string_view dim : shape) dims.push_back(Ok(Dim::Parse(dim)));
  return Ok(TensorType::Make(dims, DType::kFloat32));
}

Tensor Vector(const std::vector<float>& elements) {
  Tensor tensor = Ok(Tensor::Allocate({std::ssize(elements)}, DType::kFloat32));
  std::ranges::copy(elements, tensor.mutable_data<float>());
  return tensor;
}

Expr Scalar(float value) {
  return Constant::Make(Ok(Vector({value}).View(TensorType::Scalar(DType::kFloat32))));
}

std::vector<float> ElementsOf(const Tensor& tensor) {
  return {tensor.data<float>(), tensor.data<float>() + tensor.size()};
}

absl::StatusOr<Ref<Call>> CallOp(std::string_view op, absl::Span<const Expr> args) {
  return Call::Make(Ok(Op::Get(op)), args);
}

}  // namespace opforge::testing
