// The #[metadata] section of a text: Relay's JSON for a map from type keys to lists of nodes, to
// which the text refers as meta[relay.Constant][0].

#ifndef OPFORGE_FILES_TEXT_METADATA_H_
#define OPFORGE_FILES_TEXT_METADATA_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/relay/reader.h"
#include "opforge/files/support/json_document.h"
#include "opforge/files/support/writing.h"
#include "opforge/files/text/scanner.h"

namespace opforge::files {

// Where the section starts, or the size of `text` if it has none.
size_t FindMetadata(std::string_view text);

// Writes the section, with each tensor as a relay.Constant.
void AppendMetadata(const TensorTable& table, std::string& out);

struct MetaReference {
  // Reads meta[kind][index].
  static absl::StatusOr<MetaReference> Take(Scanner& scanner);

  Scanner::Place place;
  std::string_view kind;
  int64_t index;
};

class Metadata {
 public:
  // Takes the JSON after the section's first line. Without this every reference is an error.
  absl::Status Read(std::string_view json);

  // What `convert(RelayReader&, id)` makes of the node that is referred to.
  template <typename Convert>
  auto Resolve(Scanner& scanner, const MetaReference& reference, Convert convert)
      -> std::invoke_result_t<Convert, RelayReader&, RelayGraph::Id> {
    OPFORGE_ASSIGN_OR_RETURN(const RelayGraph::Id id, scanner.At(reference.place, Find(reference)));
    return scanner.At(reference.place, convert(*reader_, id));
  }

 private:
  absl::StatusOr<RelayGraph::Id> Find(const MetaReference& reference) const;

  std::optional<JsonDocument> document_;
  std::optional<RelayReader> reader_;
  absl::flat_hash_map<std::string, std::vector<RelayGraph::Id>> nodes_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_METADATA_H_
