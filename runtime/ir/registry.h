// Registry: the one store behind Op, OpRegistry and op sets.
//
// Nothing in it is ever changed in place or freed, so readers need no lock: a writer holds the
// mutex and publishes each new thing with one atomic store.

#ifndef OPFORGE_IR_REGISTRY_H_
#define OPFORGE_IR_REGISTRY_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "opforge/core/append_only_map.h"
#include "opforge/ir/op.h"

namespace opforge {

// The op attribute by which Relay marks an op with effects, as a schema's `effects` does.
inline constexpr std::string_view kStatefulAttr = "TOpIsStateful";

// One attribute of all ops. Only Get may be called without the registry's mutex.
class OpAttrColumn {
 public:
  const Value* Get(const Op& op) const {
    const Slots* slots = current_.load(std::memory_order_acquire);
    if (slots == nullptr || op.index() >= slots->size()) return nullptr;
    const Entry* entry = (*slots)[op.index()].load(std::memory_order_acquire);
    return entry != nullptr ? &entry->value : nullptr;
  }

  bool HasLevel(const Op& op, int32_t plevel) const { return levels_.contains({&op, plevel}); }
  // Requires !HasLevel(op, plevel).
  void Set(const Op& op, Value value, int32_t plevel);

  // For each declaration of a trait of this name, one use of it.
  std::map<const Field*, const Trait*> declarations;

 private:
  struct Entry {
    Value value;
    int32_t plevel;
  };
  using Slots = std::vector<std::atomic<const Entry*>>;

  std::deque<Entry> entries_;
  std::deque<Slots> generations_;
  std::atomic<const Slots*> current_ = nullptr;
  absl::flat_hash_set<std::pair<const Op*, int32_t>> levels_;
};

class Registry {
 public:
  struct StructEntry {
    const AttrsType* type;
    int32_t index;
  };

  static Registry& Get();

  // Read at any time, written under the mutex. Ops and structs are under their former names too.
  AppendOnlyMap<std::string_view, Op*> ops;
  AppendOnlyMap<std::string_view, StructEntry> structs;
  AppendOnlyMap<std::string_view, OpAttrColumn*> columns;
  AppendOnlyMap<std::string_view, const OpSetDescriptor*> op_sets;

  // Everything below needs the mutex.
  std::mutex mutex;
  std::map<std::string, TypeRelationFn, std::less<>> relations;
  absl::Status startup_status;

  // Creates the op if it is new, and replaces its info.
  Op& Publish(std::string_view name, OpInfo info);
  // Creates an op that no name leads to, as an earlier form is.
  Op& NewOp(std::string_view name, OpInfo info);
  OpAttrColumn& Column(std::string_view name);
  // Requires that `keys`, the struct's own and its former ones, are free.
  void AddStruct(const AttrsType& type, const std::vector<std::string>& keys);

 private:
  Registry();
  std::string_view Keep(std::string_view name) { return names_.emplace_back(name); }

  std::deque<std::string> names_;
  std::deque<OpInfo> infos_;
  std::deque<OpAttrColumn> columns_;
  uint32_t num_ops_ = 0;
  int32_t num_structs_ = 0;
};

// The trait's own value or, given a `replacement`, that as the trait's declaration would store it.
absl::StatusOr<Value> ValueOfTrait(const Trait& trait, const Value* replacement = nullptr);

absl::Status SameLevelError(std::string_view op, std::string_view attr, int32_t plevel);

// Prints the error of a static initialiser, which has no caller to return it to, and keeps it.
void ReportAtStartup(const absl::Status& status);

}  // namespace opforge

#endif  // OPFORGE_IR_REGISTRY_H_
