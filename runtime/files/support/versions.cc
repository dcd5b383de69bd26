#include "opforge/files/support/versions.h"

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/missing_constant.h"
#include "opforge/files/support/writing.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/traversal.h"
#include "opforge/passes/upgrade.h"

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
  Versioned file{object, module != nullptr ? module->versions() : Module::SetVersions(),
                 Topology(RootsOf(object))};
  if (SpellsGeneratedNames(file.graph)) {
    if (module != nullptr) {
      OPFORGE_ASSIGN_OR_RETURN(file.object, MapFunctions(*module, WithSavedNames));
    } else {
      OPFORGE_ASSIGN_OR_RETURN(file.object, WithSavedNames(std::get<Expr>(object)));
    }
    file.graph = Topology(RootsOf(file.object));
  }
  for (Topology::Id id = 0; id < file.graph.size(); ++id) {
    const Op* op = file.graph.node(id).As<Op>();
    if (op != nullptr && op->op_set() != nullptr) {
      file.versions.try_emplace(op->op_set()->name, op->op_set()->version);
    }
  }
  return file;
}

absl::StatusOr<Versioned> Versioned::Settled(const Object& object) {
  OPFORGE_ASSIGN_OR_RETURN(Versioned file, AsItIs(object));
  const auto has_several = [](const auto& entry) {
    const OpSetDescriptor* set = FindOpSet(entry.first);
    return set != nullptr && set->version > 1;
  };
  if (std::ranges::none_of(file.versions, has_several)) return file;

  const auto settle = [&](const auto& program) -> absl::StatusOr<Versioned> {
    OPFORGE_ASSIGN_OR_RETURN(const auto settled, SettleVersions(program));
    if (RootsOf(settled.program) != RootsOf(object)) {
      OPFORGE_ASSIGN_OR_RETURN(file, AsItIs(settled.program));
    }
    for (const auto& [name, version] : settled.versions) file.versions[name] = version;
    return std::move(file);
  };
  const auto* module = std::get_if<Module>(&object);
  return module != nullptr ? settle(*module) : settle(std::get<Expr>(object));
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
