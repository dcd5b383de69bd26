// The kernels of the products of matrices, and the rule of Einsum.

#include <span>
#include <utility>

#include "onnx/math/matrix.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/math/determinant.h"
#include "ops/kernels/math/einsum.h"
#include "ops/kernels/math/einsum_type.h"
#include "ops/kernels/math/elementwise.h"
#include "ops/kernels/nn/products.h"
#include "ops/kernels/nn/staging.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

// Integers are scaled in float64.
absl::StatusOr<Tensor> Scaled(const Tensor& tensor, double factor) {
  if (factor == 1) return tensor;
  const DType dtype = RealDType(tensor.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor scalar, ScalarOf(factor, dtype));
  OPFORGE_ASSIGN_OR_RETURN(Tensor scaled, Tensor::Allocate(tensor.shape(), dtype));
  OPFORGE_RETURN_IF_ERROR(MapBinary(BinaryOp::kMultiply, scalar, tensor, scaled));
  return scaled;
}

}  // namespace

absl::Status MatMul(const Tensor& a, const Tensor& b, Results& results) {
  return MultiplyMatrices(a, /*transpose_a=*/false, b, /*transpose_b=*/false, results[0]);
}

absl::Status Gemm(const Tensor& a, const Tensor& b, const Tensor* c, const GemmAttrs& attrs,
                  Results& results) {
  const Tensor& result = results[0];
  const bool transpose_a = attrs.transA && a.rank() > 1;
  const bool adds = c != nullptr && attrs.beta != 0;
  if (!adds && attrs.alpha == 1) return MultiplyMatrices(a, transpose_a, b, attrs.transB, result);

  OPFORGE_ASSIGN_OR_RETURN(Tensor product,
                           Tensor::Allocate(result.shape(), ComputeDType(a.dtype())));
  OPFORGE_RETURN_IF_ERROR(MultiplyMatrices(a, transpose_a, b, attrs.transB, product));
  OPFORGE_ASSIGN_OR_RETURN(product, Scaled(product, attrs.alpha));
  if (!adds) return MapCast(product, result);
  OPFORGE_ASSIGN_OR_RETURN(Tensor term, Scaled(*c, attrs.beta));
  // The sum is computed in the dtype of its left operand, which must be a scaled one if any is.
  if (attrs.beta != 1) std::swap(product, term);
  return MapBinary(BinaryOp::kAdd, product, term, result);
}

absl::Status Einsum(std::span<const Tensor> inputs, const EinsumAttrs& attrs, Results& results) {
  return Contract(attrs.equation, inputs, results[0]);
}

absl::Status Det(const Tensor& x, Results& results) { return Determinants(x, results[0]); }

}  // namespace opforge::onnx::kernels

namespace opforge::onnx::rules {

absl::StatusOr<Type> Einsum(std::span<const TensorType* const> inputs, const EinsumAttrs& attrs) {
  return ContractedType(attrs.equation, inputs);
}

}  // namespace opforge::onnx::rules
