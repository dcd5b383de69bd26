// Op sets: registering what the generator made, and looking it up.
//
// Linking a set is enough to register it. LoadOpSet does the same for a shared library at run time.

#ifndef OPFORGE_IR_OP_SET_H_
#define OPFORGE_IR_OP_SET_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"

namespace opforge {

// Registers all of the set or, if a name is taken or its ABI version differs, none of it. Doing so
// again for the same descriptor does nothing.
absl::Status RegisterOpSet(const OpSetDescriptor& op_set);

// Opens the shared library at `path`, for good, and registers the descriptor that it exports as
// `extern "C" const OpSetDescriptor opforge_op_set_<name>`.
absl::StatusOr<const OpSetDescriptor*> LoadOpSet(const std::string& path, std::string_view name);

// Null if no set of that name is registered.
const OpSetDescriptor* FindOpSet(std::string_view name);

// The first error of any registration by a static initialiser, outside LoadOpSet.
absl::Status StartupStatus();

// By type key, or by the key of a former name. Find gives null where Get gives an error.
absl::StatusOr<const AttrsType*> GetAttrsType(std::string_view type_key);
const AttrsType* FindAttrsType(std::string_view type_key);

// Every struct, DictAttrs included, in the order of their type keys.
std::vector<const AttrsType*> ListAttrsTypes();

}  // namespace opforge

#endif  // OPFORGE_IR_OP_SET_H_
