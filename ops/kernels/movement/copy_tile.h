// The inner loops of a strided copy.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_COPY_TILE_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_COPY_TILE_H_

#include <cstddef>
#include <cstdint>

#include "ops/kernels/movement/strided.h"

namespace opforge::kernels {

// Copies a matrix whose elements have `width` bytes. Here the strides count bytes.
void CopyTile(CopyAxis row, CopyAxis column, const std::byte* src, std::byte* dst, int64_t width);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_COPY_TILE_H_
