// The version of each op set that a file records, and the form of an op that a name means there.

#ifndef OPFORGE_FILES_SUPPORT_VERSIONS_H_
#define OPFORGE_FILES_SUPPORT_VERSIONS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/object.h"
#include "opforge/ir/op.h"
#include "opforge/passes/topology.h"

namespace opforge::files {

// What a writer is given: an object, and the versions that it should be recorded at.
struct Versioned {
  // As it is, at the versions of a module, and otherwise at the newest.
  static absl::StatusOr<Versioned> AsItIs(const Object& object);
  // Upgraded until one version of each set expresses it.
  static absl::StatusOr<Versioned> Settled(const Object& object);

  // The version to write beside the name of `op`, if that name alone would mean another form.
  std::optional<int32_t> OwnVersionOf(const Op& op) const;

  Object object;
  Module::SetVersions versions;
  // Of a module's functions in order, or of an expression.
  Topology graph;
};

// Finds the ops that a file names.
class OpFinder {
 public:
  // Nothing is loaded or checked before an op needs it, so a set that the file no longer uses may
  // be missing.
  absl::Status Record(std::string_view set, int64_t version);

  // For a file from before sets had versions. Otherwise a set that is not recorded is at its
  // newest.
  void AssumeFirstVersions() { assume_first_ = true; }

  absl::StatusOr<Ref<Op>> Get(std::string_view name, std::optional<int64_t> own_version = {});

  // Those that were recorded or assumed.
  const Module::SetVersions& versions() const { return versions_; }

 private:
  absl::Status CheckRecordedSets() const;

  Module::SetVersions versions_;
  bool assume_first_ = false;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_VERSIONS_H_
