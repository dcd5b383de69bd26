// The distinct values of a vector, and the distinct slices of a tensor.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_DISTINCT_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_DISTINCT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/support/extents.h"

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

// Gives each slice along the middle axis of `parts` an int64, so that those are equal and ordered
// as the slices are.
absl::StatusOr<Tensor> NumberSlices(const Tensor& data, const AxisSplit& parts);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_DISTINCT_H_
