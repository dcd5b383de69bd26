// Remembered: a cache of fixed size for a pure function, as the layers of a network ask the same
// questions about the same few dims.
//
//   return Remembered([&] { return SlowSum(a, b); }, a, b);
//
// Each place that calls it has its own table on each thread, so it takes no lock. Keys have Hash()
// and ==, and must hold all that the result depends on.

#ifndef OPFORGE_CORE_REMEMBERED_H_
#define OPFORGE_CORE_REMEMBERED_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>

#include "opforge/core/hash.h"

namespace opforge {

template <typename Compute, typename... Keys>
auto Remembered(Compute compute, const Keys&... keys) {
  using Result = decltype(compute());
  struct Entry {
    std::tuple<Keys...> keys;
    Result result;
  };
  constexpr size_t kEntries = 512;
  using Table = std::array<std::optional<Entry>, kEntries>;
  static thread_local const std::unique_ptr<Table> table = std::make_unique<Table>();

  uint64_t hash = 0;
  ((hash = HashMix(hash, keys.Hash())), ...);
  std::optional<Entry>& entry = (*table)[hash % kEntries];
  if (entry && entry->keys == std::tie(keys...)) return entry->result;
  // This may come back here, and replace the entry.
  Result result = compute();
  entry = Entry{{keys...}, result};
  return result;
}

}  // namespace opforge

#endif  // OPFORGE_CORE_REMEMBERED_H_
