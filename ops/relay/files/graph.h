// RelayGraph: the table of nodes that tvm.ir.save_json writes.
//
// Each node has a type key. A container has "data", a string has "repr_str" or "repr_b64", and any
// other node has "attrs": strings, each either a literal or the index of another node.

#ifndef OPFORGE_OPS_RELAY_FILES_GRAPH_H_
#define OPFORGE_OPS_RELAY_FILES_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "opforge/files/support/json_document.h"

namespace opforge::files {

class RelayGraph {
 public:
  using Id = uint32_t;

  // The document must outlive the graph.
  static absl::StatusOr<RelayGraph> Make(const JsonDocument& document);

  Id size() const { return static_cast<Id>(kinds_.size()); }
  Id root() const { return root_; }

  // The release of TVM that saved the file, as "history.h" counts them.
  int release() const { return release_; }

  // The type key, which is empty for null.
  std::string_view kind(Id id) const { return kinds_[id]; }
  bool is_null(Id id) const { return kinds_[id].empty(); }
  absl::Status Expect(Id id, std::string_view kind) const;

  absl::StatusOr<std::span<const JsonMember>> Fields(Id id) const;
  absl::StatusOr<std::string_view> Literal(Id id, std::string_view field) const;
  absl::StatusOr<int64_t> Integer(Id id, std::string_view field) const;
  absl::StatusOr<Id> Child(Id id, std::string_view field) const;
  // For a field that older releases lack. It gives null then.
  absl::StatusOr<Id> ChildOrNull(Id id, std::string_view field) const;
  absl::StatusOr<Id> IdOf(std::string_view index) const;

  // Of a string, an op, a source's name or a boxed number.
  absl::StatusOr<std::string> Text(Id id);
  absl::StatusOr<std::string> TextAt(Id id, std::string_view field);

  // Null counts as an empty container.
  absl::StatusOr<std::vector<Id>> Items(Id array);
  absl::StatusOr<std::vector<Id>> ItemsAt(Id id, std::string_view field);
  // Of a map whose keys are strings, or nodes that have a name.
  absl::StatusOr<std::vector<std::pair<std::string, Id>>> Entries(Id map);

  // The elements of a Constant or an NDArray.
  absl::StatusOr<Tensor> TensorOf(Id id);

  // Counts work that sharing may repeat, and fails once it is out of proportion to the file.
  absl::Status Charge(size_t bytes);

 private:
  RelayGraph() = default;

  absl::StatusOr<Id> CheckedId(int64_t index) const;
  absl::StatusOr<std::vector<Id>> DataOf(Id id, std::string_view kind);

  std::span<const Json> nodes_;
  std::vector<std::string_view> kinds_;
  std::span<const Json> arrays_;
  std::vector<Tensor> tensors_;
  Id root_ = 0;
  int release_ = 0;
  size_t budget_ = 0;
};

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_GRAPH_H_
