#include <limits>

#include "absl/status/status.h"
#include "absl/strings/strip.h"
#include "onnx/quantize/linear.decl.h"
#include "onnx/quantize/packed.decl.h"
#include "onnx/quantize/products.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/products.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/qnn/gguf_blocks.h"
#include "ops/kernels/qnn/quantize.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {

absl::Status QuantizeLinear(const Tensor& x, const Tensor& y_scale, const Tensor* y_zero_point,
                            const QuantizeLinearAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor zero,
                           y_zero_point ? *y_zero_point : ScalarOf(0, DType::kInt8));
  DType precision = IsNarrowFloat(y_scale.dtype()) ? y_scale.dtype() : DType::kFloat32;
  if (x.dtype() == DType::kInt32) precision = DType::kFloat64;
  return QuantizeInto(x, {y_scale, zero, attrs.axis, attrs.block_size},
                      {.halves_to_even = true,
                       .precision = attrs.precision.value_or(precision),
                       .saturate = attrs.saturate},
                      results[0]);
}

absl::Status DequantizeLinear(const Tensor& x, const Tensor& x_scale, const Tensor* x_zero_point,
                              const DequantizeLinearAttrs& attrs, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor zero,
                           x_zero_point ? *x_zero_point : ScalarOf(0, DType::kInt8));
  return DequantizeInto(x, {x_scale, zero, attrs.axis, attrs.block_size},
                        std::numeric_limits<float>::infinity(), results[0]);
}

absl::Status DequantizePacked(const Tensor& x, const DequantizePackedAttrs& attrs,
                              Results& results) {
  const Field& field = DequantizePackedAttrs::kAttrsType.fields.front();
  const char* format = field.type->choices[static_cast<size_t>(attrs.format)].name;
  return DecodeGgufBlocks(x, absl::StripPrefix(format, "gguf:"), results[0]);
}

absl::Status MatMulInteger(const Tensor& a, const Tensor& b, const Tensor* a_zero_point,
                           const Tensor* b_zero_point, Results& results) {
  return MultiplyQuantized(a, a_zero_point, b, b_zero_point, results[0]);
}

}  // namespace opforge::onnx::kernels
