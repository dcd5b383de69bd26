// Conversion between real numbers and quantized ones, where real = (quantized - zero_point) *
// scale.

#ifndef OPFORGE_OPS_KERNELS_QNN_QUANTIZE_H_
#define OPFORGE_OPS_KERNELS_QNN_QUANTIZE_H_

#include <cstdint>

#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/fixed_point.h"

namespace opforge::kernels {

// Each tensor holds one element, or one per index along `axis`.
struct Quantization {
  const Tensor& scale;
  const Tensor& zero_point;
  int64_t axis = 0;
};

// Each does what the qnn op of its name documents, and takes its dtype from `result`.

absl::Status QuantizeInto(const Tensor& data, const Quantization& to, const Tensor& result);

void DequantizeInto(const Tensor& data, const Quantization& from, const Tensor& result);

// `to` has one scale and one zero point. `arithmetic` is int64, float32 or float64.
absl::Status RequantizeInto(const Tensor& data, const Quantization& from, const Quantization& to,
                            Halves halves, DType arithmetic, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_QNN_QUANTIZE_H_
