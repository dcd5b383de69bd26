// Converts the attrs of a RelayGraph, and the values that they hold.

#ifndef OPFORGE_OPS_RELAY_FILES_VALUES_H_
#define OPFORGE_OPS_RELAY_FILES_VALUES_H_

#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/value.h"
#include "opforge/ir/op.h"
#include "ops/relay/files/graph.h"
#include "ops/relay/files/types.h"

namespace opforge::files {

class RelayValues {
 public:
  using Id = RelayGraph::Id;

  RelayValues(RelayGraph& graph, RelayTypes& types) : graph_(graph), types_(types) {}

  absl::StatusOr<Value> ValueOf(Id id, int depth = 0);

  // The attrs of a call of `op`. Null gives null.
  absl::StatusOr<Attrs> CallAttrsOf(Id id, const Op& op);
  // The same as the file has them, for an op that has changed. Null gives none.
  absl::StatusOr<Value::Map> SavedFieldsOf(Id id, const Op& op);
  // The attributes of a function or a module. Null gives null.
  absl::StatusOr<Attrs> AttributesOf(Id owner);

  // Fails unless the node is null, or a virtual device that says nothing.
  absl::Status CheckNoDevice(Id id);

 private:
  absl::StatusOr<Value> ListOf(Id id, int depth);
  absl::StatusOr<Value> MapOf(Id id, int depth);
  absl::StatusOr<Attrs> AttrsOf(Id id, const AttrsType& type, std::span<const uint32_t> unused,
                                int depth);
  absl::StatusOr<Value> FieldValue(Id owner, const JsonMember& saved, const Field& field,
                                   int depth);

  RelayGraph& graph_;
  RelayTypes& types_;
  absl::flat_hash_map<std::pair<Id, const Op*>, Attrs> call_attrs_;
};

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_VALUES_H_
