// AppendOnlyMap: a hash map that is read without a lock while one writer at a time adds to it.
//
// Entries never move or change. Tables that the map has outgrown stay allocated, as a reader may
// still be in one; together they are smaller than the current table.

#ifndef OPFORGE_CORE_APPEND_ONLY_MAP_H_
#define OPFORGE_CORE_APPEND_ONLY_MAP_H_

#include <atomic>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"

namespace opforge {

template <typename Key, typename Mapped>
class AppendOnlyMap {
 public:
  AppendOnlyMap() : current_(&tables_.emplace_back(64)) {}

  // Null if absent.
  const Mapped* Find(const Key& key) const {
    const Table& table = *current_.load(std::memory_order_acquire);
    for (size_t i = absl::HashOf(key);; ++i) {
      const Entry* entry = table[i & (table.size() - 1)].load(std::memory_order_acquire);
      if (entry == nullptr) return nullptr;
      if (entry->first == key) return &entry->second;
    }
  }

  // Calls `visit(key, mapped)` on the entries, in no order.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    for (const auto& slot : *current_.load(std::memory_order_acquire)) {
      if (const Entry* entry = slot.load(std::memory_order_acquire)) {
        visit(entry->first, entry->second);
      }
    }
  }

  // Requires that `key` is absent, and that the caller keeps other writers out.
  const Mapped& Insert(Key key, Mapped mapped) {
    const Entry& added = entries_.emplace_back(std::move(key), std::move(mapped));
    if (entries_.size() * 2 <= tables_.back().size()) {
      Place(added, tables_.back());
    } else {
      Table& larger = tables_.emplace_back(tables_.back().size() * 2);
      for (const Entry& entry : entries_) Place(entry, larger);
      current_.store(&larger, std::memory_order_release);
    }
    return added.second;
  }

 private:
  using Entry = std::pair<Key, Mapped>;
  using Table = std::vector<std::atomic<const Entry*>>;

  static void Place(const Entry& entry, Table& table) {
    size_t i = absl::HashOf(entry.first);
    while (table[i & (table.size() - 1)].load(std::memory_order_relaxed) != nullptr) ++i;
    table[i & (table.size() - 1)].store(&entry, std::memory_order_release);
  }

  std::deque<Entry> entries_;
  std::deque<Table> tables_;
  std::atomic<const Table*> current_;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_APPEND_ONLY_MAP_H_
