#include "ops/kernels/support/streaming.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "hwy/cache_control.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/support/streaming.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

void StreamLines(const char* source, char* target, int64_t size) {
  constexpr int64_t kLine = 64;
  const hwy::HWY_NAMESPACE::CappedTag<uint8_t, kLine> d;
  const int64_t head = std::min<int64_t>(size, -reinterpret_cast<uintptr_t>(target) % kLine);
  const int64_t tail = size - (size - head) % kLine;
  if (head != 0) std::memcpy(target, source, head);
  for (int64_t i = head; i < tail; i += static_cast<int64_t>(Lanes(d))) {
    Stream(LoadU(d, reinterpret_cast<const uint8_t*>(source + i)), d,
           reinterpret_cast<uint8_t*>(target + i));
  }
  if (tail != size) std::memcpy(target + tail, source + tail, size - tail);
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(StreamLines);

void StreamBytes(const char* source, char* target, int64_t size) {
  HWY_DYNAMIC_DISPATCH(StreamLines)(source, target, size);
}

void FinishStreaming() { hwy::FlushStream(); }

}  // namespace opforge::kernels
#endif
