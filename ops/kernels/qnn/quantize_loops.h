// The vector loops of quantize.cc. Their inputs are the data, the scales and the zero points.

#ifndef OPFORGE_OPS_KERNELS_QNN_QUANTIZE_LOOPS_H_
#define OPFORGE_OPS_KERNELS_QNN_QUANTIZE_LOOPS_H_

#include "opforge/core/dtype.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"

namespace opforge::kernels {

// How a quotient is rounded before the zero point is added.
enum class Steps : uint8_t { kHalvesAway, kHalvesToEven, kUnrounded };

struct QuantizeContext {
  FiniteRange range;
  // A narrow float that the operands and their quotient are rounded to, or the loop's own dtype.
  DType precision;
};

// All of its tensors have the dtype `dtype`, which is float32 or float64.
MapFunction QuantizeLoop(Steps steps, DType dtype);

// The data and the zero points have the dtype `dtype`. The scales, the output and the limit that
// the context points to are float32.
MapFunction DequantizeLoop(DType dtype);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_QNN_QUANTIZE_LOOPS_H_
