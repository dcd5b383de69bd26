// Moves a tensor from one layout to another.
//
//   Relayout(image, "NHWC", blocked, "NCHW16c");
//
// A layout is seen as mixed-radix numbers: each axis of a tensor is one digit of the index along
// some logical axis. In NCHW16c, `C` and `16c` are the two digits of the channel.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_RELAYOUT_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_RELAYOUT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Both layouts are valid, have the same capital letters and fit their tensors. `dst` is allocated.
// Where a logical axis is longer in `dst` the rest is zero, and where it is shorter the rest is
// lost.
absl::Status Relayout(const Tensor& src, std::string_view src_layout, const Tensor& dst,
                      std::string_view dst_layout);

struct Digit {
  std::string name;  // Of the logical axis.
  int64_t size;
  int64_t place = 1;  // What one step of this digit adds to the logical index.
};

// One digit for each axis of a tensor.
using Digits = absl::InlinedVector<Digit, 8>;

// Reads a layout that gives every size, such as 8j64i4j.
absl::StatusOr<Digits> ParseSizedDigits(std::string_view layout);

// The size of a logical axis: 1 if there is none of that name.
int64_t LogicalSize(const Digits& digits, std::string_view name);

// Relayout for any digits. Neither tensor is empty.
absl::Status Rearrange(const Tensor& src, const Digits& from, const Tensor& dst, const Digits& to);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_RELAYOUT_H_
