// How the parser reads names, and finds what they stand for.
//
// A variable has a name, and a label: how the text spells it. `%x` has the label `x`, and a second
// variable called x has the label `"x"#2`.

#ifndef OPFORGE_FILES_TEXT_NAMES_H_
#define OPFORGE_FILES_TEXT_NAMES_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/core/ref.h"
#include "opforge/files/text/scanner.h"

namespace opforge::files {

struct Name {
  std::string_view label;
  std::string text;
};

// A string, and then perhaps '#' and a number.
absl::StatusOr<Name> TakeQuotedName(Scanner& scanner);

// These start at the '%' or the '@'. TVM writes any name without quotes, so they take all that
// can be part of one.
absl::StatusOr<Name> TakeDeclaredName(Scanner& scanner);
absl::StatusOr<Name> TakeGlobalName(Scanner& scanner);

// All that may belong to a name without quotes that starts at `start`, up to `limit` bytes.
std::string_view BareNameAt(Scanner::Place start, size_t limit);

// The variables of one kind, by label.
template <typename T>
class Scopes {
 public:
  // Null unless one is in scope.
  const T* Find(std::string_view label) const {
    const auto at = entries_.find(label);
    return at != entries_.end() ? at->second.visible.get() : nullptr;
  }
  // The last one to be declared, in scope or not. Null if there is none.
  const T* FindLatest(std::string_view label) const {
    const auto at = entries_.find(label);
    return at != entries_.end() ? at->second.latest.get() : nullptr;
  }
  size_t longest_label() const { return longest_label_; }

  void Declare(std::string_view label, Ref<T> var) {
    entries_[label].latest = std::move(var);
    longest_label_ = std::max(longest_label_, label.size());
  }

  // Brings a variable into scope until Leave, or for the rest of the text.
  void Bind(std::string_view label, Ref<T> var) {
    Entry& entry = entries_[label];
    hidden_.emplace_back(&entry, std::exchange(entry.visible, std::move(var)));
  }
  void BindForGood(std::string_view label, Ref<T> var) { entries_[label].visible = std::move(var); }

  // Leave(mark) ends the bindings that were made since Enter gave that mark.
  size_t Enter() const { return hidden_.size(); }
  void Leave(size_t mark) {
    for (; hidden_.size() > mark; hidden_.pop_back()) {
      hidden_.back().first->visible = std::move(hidden_.back().second);
    }
  }

 private:
  struct Entry {
    Ref<T> visible;
    Ref<T> latest;
  };

  absl::node_hash_map<std::string_view, Entry> entries_;
  std::vector<std::pair<Entry*, Ref<T>>> hidden_;
  size_t longest_label_ = 0;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_NAMES_H_
