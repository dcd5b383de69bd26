// Declares absl::Status and absl::StatusOr without defining them.
//
// Generated shards include the headers of this folder, and Abseil's own headers would take several
// times longer to compile than the rest of a shard. Code that calls a fallible function includes
// "opforge/core/errors.h" as well.

#ifndef OPFORGE_CORE_STATUS_FWD_H_
#define OPFORGE_CORE_STATUS_FWD_H_

#include "absl/base/config.h"

namespace absl {
ABSL_NAMESPACE_BEGIN
class Status;
template <typename T>
class StatusOr;
ABSL_NAMESPACE_END
}  // namespace absl

#endif  // OPFORGE_CORE_STATUS_FWD_H_
