// Conversion between real numbers and quantized ones:
//
//   real = (quantized - zero_point) * scale

#ifndef OPFORGE_OPS_KERNELS_QNN_QUANTIZE_H_
#define OPFORGE_OPS_KERNELS_QNN_QUANTIZE_H_

#include <cstdint>
#include <string_view>

#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/fixed_point.h"

namespace opforge::kernels {

// Each tensor holds one element, or one per index along `axis`. With a `block_size` it has the
// shape of the data instead, but only one element for each block of that many along `axis`.
struct Quantization {
  const Tensor& scale;
  const Tensor& zero_point;
  int64_t axis = 0;
  int64_t block_size = 0;
};

struct QuantizeOptions {
  // Whether a half is rounded to the even integer, or else away from zero.
  bool halves_to_even = false;
  // The float dtype that the division is done in.
  DType precision = DType::kFloat32;
  // Whether a float that is out of range is clamped. An integer always is, and a NaN counts as 0.
  bool saturate = true;
};

// Refuses scales that are not finite, or that are zero if it `divides`. They are float32.
absl::Status CheckScales(std::string_view name, const Tensor& scales, bool divides);

// Quantizes to the dtype of `result`.
absl::Status QuantizeInto(const Tensor& data, const Quantization& to,
                          const QuantizeOptions& options, const Tensor& result);
// Computes in float32, and clamps to `limit` on either side.
absl::Status DequantizeInto(const Tensor& data, const Quantization& from, float limit,
                            const Tensor& result);

// `to` has one scale and one zero point. `arithmetic` is int64, float32 or float64.
absl::Status RequantizeInto(const Tensor& data, const Quantization& from, const Quantization& to,
                            Halves halves, DType arithmetic, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_QNN_QUANTIZE_H_
