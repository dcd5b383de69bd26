// The distinct values of a vector.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_DISTINCT_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_DISTINCT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Where to write the fields that `unique` describes. All but `count` are as long as the vector.
struct DistinctValues {
  void* values;
  int32_t* first;
  int32_t* inverse;
  int32_t* count;
  int32_t* counts;  // May be null.
};

absl::Status FindDistinct(const Tensor& data, bool sorted, const DistinctValues& out);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_DISTINCT_H_
