// The files that Apache TVM wrote for Relay.
//
//   OPFORGE_ASSIGN_OR_RETURN(Object module, FromRelayJson(json));
//   OPFORGE_ASSIGN_OR_RETURN(RelayParams weights, FromRelayParams(bytes));
//
// What opforge lacks, such as data types, references, `match` or an op, is refused by name with
// kUnimplemented or kNotFound. Relay's text is read by Parse in "opforge/files/text.h".

#ifndef OPFORGE_FILES_RELAY_H_
#define OPFORGE_FILES_RELAY_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "opforge/files/object.h"

namespace opforge {

// Reads what tvm.ir.save_json wrote for a module, an expression, a type or attrs. With `entry`, the
// result is a module of only that function and those that it needs, which leaves a prelude behind.
absl::StatusOr<Object> FromRelayJson(std::string_view json,
                                     std::optional<std::string_view> entry = std::nullopt);

using RelayParams = std::map<std::string, Tensor, std::less<>>;

// Reads what relay.save_param_dict wrote.
absl::StatusOr<RelayParams> FromRelayParams(std::string_view bytes);

}  // namespace opforge

#endif  // OPFORGE_FILES_RELAY_H_
