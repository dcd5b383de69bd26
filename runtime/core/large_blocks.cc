#include "runtime/core/large_blocks.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <vector>

#include "absl/base/config.h"

namespace opforge {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// A reused block would hide overruns and uses after free from AddressSanitizer.
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr size_t kMaxKeptBlocks = 0;
#else
constexpr size_t kMaxKeptBlocks = 32;
#endif

// Lies in front of each block.
struct alignas(64) Header {
  size_t capacity;
};

// The lock is only ever tried, so neither contention nor a fork can make a thread wait for it.
struct KeptBlocks {
  std::mutex mutex;
  std::vector<Header*> blocks;  // The oldest is first.
  size_t bytes = 0;
};

KeptBlocks& Kept() {
  static auto* const kept = new KeptBlocks;
  return *kept;
}

Header* Reuse(size_t bytes) {
  KeptBlocks& kept = Kept();
  const std::unique_lock lock(kept.mutex, std::try_to_lock);
  if (!lock) return nullptr;
  for (auto it = kept.blocks.end(); it != kept.blocks.begin();) {
    Header* header = *--it;
    if (header->capacity >= bytes && header->capacity / 2 <= bytes) {
      kept.bytes -= header->capacity;
      kept.blocks.erase(it);
      return header;
    }
  }
  return nullptr;
}

}  // namespace

void* AllocateLargeBlock(size_t bytes) {
  static const size_t memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  if (bytes > memory) return nullptr;
  if (Header* reused = Reuse(bytes)) return reused + 1;
  const size_t total = bytes + sizeof(Header);
  const bool huge = total >= 2 * kHugePage;
  void* start = nullptr;
  if (posix_memalign(&start, huge ? kHugePage : alignof(Header), total) != 0) return nullptr;
  if (huge) madvise(start, total, MADV_HUGEPAGE);
  return new (start) Header{bytes} + 1;
}

void FreeLargeBlock(void* block) {
  Header* header = static_cast<Header*>(block) - 1;
  KeptBlocks& kept = Kept();
  const std::unique_lock lock(kept.mutex, std::try_to_lock);
  if (!lock || header->capacity > kMaxKeptBytes) {
    std::free(header);
    return;
  }
  kept.blocks.push_back(header);
  kept.bytes += header->capacity;
  while (kept.bytes > kMaxKeptBytes || kept.blocks.size() > kMaxKeptBlocks) {
    kept.bytes -= kept.blocks.front()->capacity;
    std::free(kept.blocks.front());
    kept.blocks.erase(kept.blocks.begin());
  }
}

}  // namespace opforge
