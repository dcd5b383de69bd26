// Converts the expressions and modules of a RelayGraph, without recursion.

#ifndef OPFORGE_OPS_RELAY_FILES_READER_H_
#define OPFORGE_OPS_RELAY_FILES_READER_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/files/object.h"
#include "ops/relay/files/graph.h"
#include "ops/relay/files/types.h"
#include "ops/relay/files/values.h"

namespace opforge::files {

class RelayReader {
 public:
  using Id = RelayGraph::Id;

  explicit RelayReader(RelayGraph graph);
  RelayReader(const RelayReader&) = delete;
  RelayReader& operator=(const RelayReader&) = delete;

  RelayGraph& graph() { return graph_; }
  RelayTypes& types() { return types_; }
  RelayValues& values() { return values_; }

  // The same node always gives the same expression.
  absl::StatusOr<Expr> ExprOf(Id root);

  // With an entry, only that function and those that it needs.
  absl::StatusOr<Module> ModuleOf(Id id, std::optional<std::string_view> entry);

 private:
  absl::StatusOr<std::vector<Id>> OperandsOf(Id id);
  absl::StatusOr<Expr> Convert(Id id, absl::Span<const Expr> operands);
  absl::StatusOr<Expr> ConvertVar(Id id, Ref<Span> span);
  absl::StatusOr<Expr> ConvertCall(Id id, absl::Span<const Expr> operands, Ref<Span> span);
  absl::StatusOr<Expr> ConvertFunction(Id id, absl::Span<const Expr> operands, Ref<Span> span);
  absl::StatusOr<Ref<Span>> SpanOf(Id owner);
  absl::Status CheckStoredType(Id id, const ExprNode& expr);
  absl::Status CheckNoDataTypes(Id module);

  RelayGraph graph_;
  RelayTypes types_{graph_};
  RelayValues values_{graph_, types_};
  std::vector<Expr> exprs_;
  // Whether the operands of a node have been started on.
  std::vector<bool> entered_;
  absl::flat_hash_map<Id, Ref<Source>> sources_;
  // The saved name of each op whose calls may have to be written differently today.
  absl::flat_hash_map<Id, std::string> changed_ops_;
  // Functions that have been named, and may not have been converted yet.
  std::vector<std::string> wanted_;
};

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_READER_H_
