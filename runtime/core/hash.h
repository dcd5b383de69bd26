// Hashing whose results are the same in every process, so that users can keep them as cache keys.
// absl::Hash is seeded anew on each run.

#ifndef OPFORGE_CORE_HASH_H_
#define OPFORGE_CORE_HASH_H_

#include <bit>
#include <cstdint>
#include <string_view>

namespace opforge {

// Returns `hash` with `value` mixed in. The order of the values matters.
inline uint64_t HashMix(uint64_t hash, uint64_t value) {
  const __uint128_t product =
      static_cast<__uint128_t>(hash * 31 + value + 0x2545F4914F6CDD1D) * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// What a float is compared and hashed by: its bits, with every NaN alike.
inline uint64_t FloatBits(double value) {
  return __builtin_isnan(value) != 0 ? UINT64_MAX : std::bit_cast<uint64_t>(value);
}

inline uint64_t HashBytes(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

}  // namespace opforge

#endif  // OPFORGE_CORE_HASH_H_
