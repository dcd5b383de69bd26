// Writes that bypass the cache. An ordinary write first reads the line that it lands in, which is
// wasted on a result that is too large to stay there.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_STREAMING_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_STREAMING_H_

#include <cstdint>

namespace opforge::kernels {

// The size of result from which streaming pays.
inline constexpr int64_t kStreamedBytes = int64_t{32} << 20;

// Like memcpy. Other threads are only sure to see the bytes after FinishStreaming.
void StreamBytes(const char* source, char* target, int64_t size);
void FinishStreaming();

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_STREAMING_H_
