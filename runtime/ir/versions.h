// The versions of its op set in which a call is valid.

#ifndef OPFORGE_IR_VERSIONS_H_
#define OPFORGE_IR_VERSIONS_H_

#include "opforge/core/descriptor.h"
#include "opforge/ir/expr.h"

namespace opforge {

// Those of its op's form that also have the fields, choices, inputs, outputs and dtypes that this
// call uses. A field at its default is not used. They are empty if no one version has all of that,
// and all versions for a call of a function or of an op that comes from no schema.
Versions VersionsOf(const Call& call);

}  // namespace opforge

#endif  // OPFORGE_IR_VERSIONS_H_
