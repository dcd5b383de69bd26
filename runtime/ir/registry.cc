#include "runtime/ir/registry.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdio>

#include "opforge/core/reflection.h"
#include "opforge/ir/op_registry.h"

namespace opforge {

namespace {

std::atomic<uint64_t> attrs_version = 0;

}  // namespace

uint64_t OpAttrsVersion() { return attrs_version.load(std::memory_order_acquire); }

void OpAttrColumn::Set(const Op& op, Value value, int32_t plevel) {
  levels_.insert({&op, plevel});
  if (generations_.empty() || op.index() >= generations_.back().size()) {
    const Slots* smaller = current_.load(std::memory_order_relaxed);
    Slots& larger = generations_.emplace_back(std::bit_ceil(std::max(op.index() + 1, 512U)));
    for (size_t i = 0; smaller != nullptr && i < smaller->size(); ++i)
      larger[i] = (*smaller)[i].load();
    current_.store(&larger, std::memory_order_release);
  }
  // A value that loses is kept too: destroying a caller's object under the mutex could deadlock.
  const Entry& entry = entries_.emplace_back(Entry{std::move(value), plevel});
  std::atomic<const Entry*>& slot = generations_.back()[op.index()];
  const Entry* before = slot.load(std::memory_order_relaxed);
  if (before == nullptr || before->plevel < plevel) slot.store(&entry, std::memory_order_release);
  ++attrs_version;
}

Registry& Registry::Get() {
  static auto* const registry = new Registry;
  return *registry;
}

Registry::Registry() { AddStruct(DictAttrs::kAttrsType, {DictAttrs::kAttrsType.type_key}); }

Op& Registry::Publish(std::string_view name, OpInfo info) {
  if (Op* const* found = ops.Find(name)) {
    (*found)->info_.store(&infos_.emplace_back(std::move(info)), std::memory_order_release);
    return **found;
  }
  Op& op = NewOp(name, std::move(info));
  ops.Insert(op.name(), &op);
  return op;
}

Op& Registry::NewOp(std::string_view name, OpInfo info) {
  Op* op = new Op(std::string(name), num_ops_++);
  op->Retain();  // Its calls are not counted, but it must never look as if it had only one user.
  op->info_.store(&infos_.emplace_back(std::move(info)), std::memory_order_release);
  return *op;
}

OpAttrColumn& Registry::Column(std::string_view name) {
  if (OpAttrColumn* const* found = columns.Find(name)) return **found;
  return *columns.Insert(Keep(name), &columns_.emplace_back());
}

void Registry::AddStruct(const AttrsType& type, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) structs.Insert(Keep(key), {&type, num_structs_});
  ++num_structs_;
}

absl::StatusOr<Value> ValueOfTrait(const Trait& trait, const Value* replacement) {
  const Field& field = *trait.field;
  std::vector<std::max_align_t> storage(field.type->size / sizeof(std::max_align_t) + 1);
  trait.construct(storage.data());
  absl::Status status;
  if (replacement != nullptr) {
    status = Annotate(WriteValue(*field.type, *replacement, storage.data()),
                      absl::StrCat(field.name, " "));
  }
  if (status.ok()) status = CheckField(field, storage.data());
  Value value = status.ok() ? ReadValue(*field.type, storage.data()) : Value();
  DestroyStored(*field.type, storage.data());
  if (!status.ok()) return status;
  return value;
}

absl::Status SameLevelError(std::string_view op, std::string_view attr, int32_t plevel) {
  return absl::AlreadyExistsError(absl::StrCat(op, ": ", attr, " is already set at plevel ", plevel,
                                               "; a higher plevel replaces it"));
}

void ReportAtStartup(const absl::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "opforge: %s\n", std::string(status.message()).c_str());
  Registry& registry = Registry::Get();
  const std::scoped_lock lock(registry.mutex);
  registry.startup_status.Update(status);
}

}  // namespace opforge
