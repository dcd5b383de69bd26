// The constructs of Relay that opforge lacks.

#ifndef OPFORGE_OPS_RELAY_FILES_CONVENTIONS_H_
#define OPFORGE_OPS_RELAY_FILES_CONVENTIONS_H_

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "opforge/files/support/lenient.h"

namespace opforge::files {

// The error for a construct of Relay, named by its type key.
absl::Status Unsupported(std::string_view construct);

// The first of the data types of a module that is the program's own, if any is. Relay's frontends
// leave its whole prelude in modules that never use it, so a `List` without the rest is not theirs.
std::optional<std::string_view> FirstOwnType(std::span<const std::string_view> names);

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_CONVENTIONS_H_
