// The texts that TVM's astext() wrote. Their #[metadata] section is Relay's JSON for a map from
// type keys to lists of nodes.

#ifndef OPFORGE_OPS_RELAY_FILES_DIALECT_H_
#define OPFORGE_OPS_RELAY_FILES_DIALECT_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/files/text_dialect.h"

namespace opforge::files {

// `section` is that JSON, or empty.
absl::StatusOr<std::unique_ptr<TextDialect>> MakeRelayDialect(std::string_view section);

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_DIALECT_H_
