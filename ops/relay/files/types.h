// Converts the dims and types of a RelayGraph. Each node is converted once.

#ifndef OPFORGE_OPS_RELAY_FILES_TYPES_H_
#define OPFORGE_OPS_RELAY_FILES_TYPES_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/core/index_map.h"
#include "opforge/core/type.h"
#include "ops/relay/files/graph.h"

namespace opforge::files {

// How deeply dims, types and values may nest. A node that contains itself fails here too.
absl::Status CheckRelayDepth(RelayGraph::Id id, int depth);

class RelayTypes {
 public:
  using Id = RelayGraph::Id;

  explicit RelayTypes(RelayGraph& graph) : graph_(graph) {}

  // Each tir.Var becomes a named size of its own. An expression that a Dim cannot hold is unknown.
  absl::StatusOr<Dim> DimOf(Id id, int depth = 0);
  absl::StatusOr<IndexMap> IndexMapOf(Id id);

  // Null for a type that Relay had not worked out, wholly or in part.
  absl::StatusOr<Type> TypeOf(Id id, int depth = 0);
  absl::StatusOr<Type> TypeAt(Id id, std::string_view field, int depth = 0);
  absl::StatusOr<std::vector<Ref<TypeVar>>> TypeParamsOf(Id id, int depth = 0);

 private:
  absl::StatusOr<Dim> ConvertDim(Id id, int depth);
  absl::StatusOr<Dim> DimAt(Id id, std::string_view field, int depth);
  absl::StatusOr<Dim> NewSize(std::string name);
  absl::StatusOr<Type> ConvertType(Id id, int depth);
  absl::StatusOr<Type> ConvertTensorType(Id id);
  absl::StatusOr<Type> ConvertCompoundType(Id id, int depth);

  RelayGraph& graph_;
  absl::flat_hash_map<Id, Dim> dims_;
  absl::flat_hash_map<Id, Type> types_;
  // Each name that a size has, with the last number that was put after it to make another.
  absl::flat_hash_map<std::string, int> size_names_;
};

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_TYPES_H_
