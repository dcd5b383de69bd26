// Op sets that are loaded when they are first needed.
//
//   OPFORGE_RETURN_IF_ERROR(OfferOpSets(folder));   // What `opforge path lib` prints.
//   OPFORGE_ASSIGN_OR_RETURN(Object model, Load(path));
//
// Once a set is offered, Op::Get and GetAttrsType load it when they miss a name, and so does a file
// that needs it. Op::Find, FindAttrsType and FindOpSet never load. Python offers the built-in sets
// when it imports opforge; a C++ program has only the sets that it links, loads or offers.

#ifndef OPFORGE_IR_OFFERED_SETS_H_
#define OPFORGE_IR_OFFERED_SETS_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"

namespace opforge {

// Offers the set NAME for each libNAME_ops.so in `folder`. `default_set` is tried first for a name
// that does not begin with a set's.
absl::Status OfferOpSets(const std::string& folder, std::string_view default_set = {});

// The set of this name, which is loaded if it is offered. The error says how to get one that is
// not.
absl::StatusOr<const OpSetDescriptor*> GetOpSet(std::string_view name);

// Loads the offered sets one at a time, the default first, until `found`, and returns whether it
// is. A set that cannot be loaded is passed over.
bool LoadOpSetsUntil(absl::FunctionRef<bool()> found);

// Loads the default set. Null if none is offered, or if it cannot be loaded.
const OpSetDescriptor* DefaultOpSet();

// Loads the one set that would have an op or a struct of this name: the set whose name it begins
// with, or else the default.
absl::Status LoadLikelyOpSet(std::string_view name);

// For a message about an unknown op or struct: how to get the set whose name it begins with, as a
// clause that starts with "; ", or nothing if its first word is already in use.
std::string HowToLoad(std::string_view name);

}  // namespace opforge

#endif  // OPFORGE_IR_OFFERED_SETS_H_
