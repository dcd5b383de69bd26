#include "opforge/files/support/versions.h"

#include <string>
#include <utility>
#include <variant>

#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/missing_constant.h"
#include "opforge/files/support/writing.h"
#include "opforge/ir/offered_sets.h"

namespace opforge::files {
namespace {

absl::Status CheckNotNewer(const OpSetDescriptor& set, int32_t version) {
  if (version <= set.version) return absl::OkStatus();
  return ValueError("the file was saved with version ", version, " of the op set ", set.name,
                    ", which is newer than the version ", set.version, " that is loaded");
}

}  // namespace

absl::StatusOr<Versioned> Versioned::AsItIs(const Object& object) {
  OPFORGE_RETURN_IF_ERROR(CheckNotNull(object));
  const auto* module = std::get_if<Module>(&object);
  return Versioned{object, module != nullptr ? module->versions() : Module::SetVersions()};
}

absl::StatusOr<Versioned> Versioned::Settled(const Object& object) { return AsItIs(object); }

void Versioned::AddSetsOf(const Topology& graph) {
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const Op* op = graph.node(id).As<Op>();
    if (op != nullptr && op->op_set() != nullptr) {
      versions.try_emplace(op->op_set()->name, op->op_set()->version);
    }
  }
}

std::optional<int32_t> Versioned::OwnVersionOf(const Op& op) const {
  if (op.op_set() == nullptr || Op::Find(op.name(), versions.at(op.op_set()->name)) == &op) {
    return std::nullopt;
  }
  return op.since();
}

absl::Status OpFinder::Record(std::string_view set, int64_t version) {
  if (version < 1 || !std::in_range<int32_t>(version)) {
    return ValueError("there is no version ", version, " of the op set ", Quoted(set));
  }
  if (versions_.emplace(set, static_cast<int32_t>(version)).second) return absl::OkStatus();
  return ValueError("the op set ", Quoted(set), " is given twice");
}

absl::Status OpFinder::CheckRecordedSets() const {
  for (const auto& [name, version] : versions_) {
    OPFORGE_ASSIGN_OR_RETURN(const OpSetDescriptor* set, GetOpSet(name));
    OPFORGE_RETURN_IF_ERROR(CheckNotNewer(*set, version));
  }
  return absl::OkStatus();
}

absl::StatusOr<Ref<Op>> OpFinder::Get(std::string_view name, std::optional<int64_t> own_version) {
  if (name == kMissingConstant) return MissingConstantOp();
  absl::StatusOr<Ref<Op>> newest = Op::Get(name);
  const OpSetDescriptor* set = newest.ok() ? (*newest)->op_set() : nullptr;
  if (!newest.ok() || (set != nullptr && !assume_first_ && !versions_.contains(set->name))) {
    // The op that is meant may be of a set that is not loaded, or of a later version of one.
    OPFORGE_RETURN_IF_ERROR(CheckRecordedSets());
    OPFORGE_ASSIGN_OR_RETURN(newest, Op::Get(name));
    set = (*newest)->op_set();
  }
  if (set == nullptr) return newest;

  if (assume_first_) versions_.try_emplace(set->name, 1);
  const auto recorded = versions_.find(set->name);
  if (recorded == versions_.end()) return own_version ? Op::Get(name, *own_version) : newest;
  OPFORGE_RETURN_IF_ERROR(CheckNotNewer(*set, recorded->second));
  absl::StatusOr<Ref<Op>> form = Op::Get(name, own_version.value_or(recorded->second));
  if (form.ok() || !assume_first_) return form;
  return Annotate(form.status(), "", "; a file that records no versions means version 1");
}

}  // namespace opforge::files
