// The inner loops of a strided copy.

#ifndef OPS_KERNELS_MOVEMENT_COPY_TILE_H_
#define OPS_KERNELS_MOVEMENT_COPY_TILE_H_

#include <cstddef>
#include <cstdint>

#include "ops/kernels/movement/strided.h"

namespace opforge::kernels {

// Copies a matrix whose elements have `width` bytes. Here the strides count bytes.
void CopyTile(CopyAxis row, CopyAxis column, const std::byte* src, std::byte* dst, int64_t width);

}  // namespace opforge::kernels

#endif  // OPS_KERNELS_MOVEMENT_COPY_TILE_H_
