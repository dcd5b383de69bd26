// Memory for large tensors.
//
// Faulting in fresh pages costs more than most kernels do, so blocks ask for huge pages, and a few
// freed ones are kept for reuse: never more than kMaxKeptBytes.

#ifndef OPFORGE_CORE_LARGE_BLOCKS_H_
#define OPFORGE_CORE_LARGE_BLOCKS_H_

#include <cstddef>

namespace opforge {

// Smaller blocks are better served by malloc.
inline constexpr size_t kMinLargeBlock = size_t{64} << 10;
inline constexpr size_t kMaxKeptBytes = size_t{256} << 20;

// Aligned to 64 bytes. Null if `bytes` is more than the machine has.
void* AllocateLargeBlock(size_t bytes);
void FreeLargeBlock(void* block);

}  // namespace opforge

#endif  // OPFORGE_CORE_LARGE_BLOCKS_H_
