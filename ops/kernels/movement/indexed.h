// Gathers and scatters. They know the size of an element and not its type.
//
// An Addressing says, for each point of an index space, where a run of elements starts in some
// tensor: at a regular stride on each axis, plus whatever index tensors add.
//
//   // result[i, j] = data[i, indices[i, j]], for data of shape [2, 5] and indices of [2, 3].
//   Addressing addressing{.sizes = {2, 3}, .strides = {5, 0}};
//   addressing.indices.push_back({.data = indices, .dtype = DType::kInt32, .strides = {3, 1},
//                                 .extent = 5, .stride = 1});
//   GatherRuns(addressing, data, result, sizeof(float));
//
// Every index is checked before it is used.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_INDEXED_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_INDEXED_H_

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "ops/kernels/support/extents.h"  // IWYU pragma: export

namespace opforge::kernels {

// What becomes of an index outside its axis.
enum class OutOfRange : uint8_t {
  kFromEnd,  // From -extent to -1 it counts from the end. Any other is an error.
  kClip,
  kWrap,
};

// A tensor of integers that addresses one axis.
struct IndexOperand {
  const void* data;
  DType dtype;
  // Its own strides, for each axis of the index space.
  Extents strides;
  // The size and the stride of the axis that it addresses.
  int64_t extent;
  int64_t stride;
};

// All strides count elements.
struct Addressing {
  Extents sizes;
  Extents strides;
  // How many consecutive elements each point stands for.
  int64_t run = 1;
  OutOfRange out_of_range = OutOfRange::kFromEnd;
  absl::InlinedVector<IndexOperand, 3> indices = {};
};

// Reads the addressed runs of `src`, and writes them to `dst` one after another.
absl::Status GatherRuns(const Addressing& addressing, const void* src, void* dst, int element_size);

// Does the same gather on each of `rows` rows of `src`, which are `pitch` elements apart. The
// addresses are worked out only once.
absl::Status GatherFromRows(const Addressing& addressing, int64_t rows, int64_t pitch,
                            const void* src, void* dst, int element_size);

// Reads runs from `src` one after another, and writes them to their addresses in `dst`. Of several
// runs with one address, the last stays.
absl::Status ScatterRuns(const Addressing& addressing, const void* src, void* dst,
                         int element_size);

// Hands out all addresses in order, on one thread: `offsets` holds those of `count` points, from
// the point with the row-major number `first` on.
using AddressVisitor =
    absl::FunctionRef<void(int64_t first, int64_t count, const int64_t* offsets)>;
absl::Status ForEachAddress(const Addressing& addressing, AddressVisitor visit);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_INDEXED_H_
