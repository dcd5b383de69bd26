// A scatter that combines each update with the element that is already there.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_COMBINE_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_COMBINE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/indexed.h"

namespace opforge::kernels {

// Integers wrap, and their mean rounds towards zero. A NaN wins in kMin and kMax. For bool, kAdd
// and kMax are `or`, and the others are `and`.
enum class Combiner : uint8_t { kAdd, kMultiply, kMean, kMin, kMax };

// Like ScatterRuns. Updates to one address are applied in row-major order.
absl::Status CombineRuns(const Addressing& addressing, Combiner combiner, const Tensor& updates,
                         const Tensor& dst);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_COMBINE_H_
