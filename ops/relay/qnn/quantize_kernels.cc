// The kernels of qnn.quantize, qnn.dequantize and qnn.requantize. The other qnn ops are bodies
// over these.

#include <limits>

#include "ops/kernels/qnn/quantize.h"
#include "ops/relay/adapter.h"
#include "relay/qnn/quantize.decl.h"

namespace opforge::relay::kernels {

absl::Status Quantize(const Tensor& data, const Tensor& output_scale,
                      const Tensor& output_zero_point, const QuantizeAttrs& attrs,
                      Results& results) {
  OPFORGE_RETURN_IF_ERROR(CheckScales("output_scale", output_scale, /*divides=*/true));
  return QuantizeInto(data, {output_scale, output_zero_point, attrs.axis}, {}, results[0]);
}

absl::Status Dequantize(const Tensor& data, const Tensor& input_scale,
                        const Tensor& input_zero_point, const DequantizeAttrs& attrs,
                        Results& results) {
  constexpr float kLargestFloat16 = 65504;
  const float limit = results[0].dtype() == DType::kFloat16
                          ? kLargestFloat16
                          : std::numeric_limits<float>::infinity();
  return DequantizeInto(data, {input_scale, input_zero_point, attrs.axis}, limit, results[0]);
}

absl::Status Requantize(const Tensor& data, const Tensor& input_scale,
                        const Tensor& input_zero_point, const Tensor& output_scale,
                        const Tensor& output_zero_point, const RequantizeAttrs& attrs,
                        Results& results) {
  const Halves halves = attrs.rounding == RequantizeAttrs::Rounding::kTONEAREST
                            ? Halves::kAwayFromZero
                            : Halves::kUpward;
  DType arithmetic = DType::kInt64;
  if (attrs.compute_dtype == RequantizeAttrs::ComputeDtype::kFloat32) arithmetic = DType::kFloat32;
  if (attrs.compute_dtype == RequantizeAttrs::ComputeDtype::kFloat64) arithmetic = DType::kFloat64;
  return RequantizeInto(data, {input_scale, input_zero_point, attrs.axis},
                        {output_scale, output_zero_point}, halves, arithmetic, results[0]);
}

}  // namespace opforge::relay::kernels
