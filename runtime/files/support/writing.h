// What the JSON writer and the text printer share.

#ifndef OPFORGE_FILES_SUPPORT_WRITING_H_
#define OPFORGE_FILES_SUPPORT_WRITING_H_

#include <vector>

#include "absl/status/status.h"
#include "opforge/core/attrs.h"
#include "opforge/files/object.h"

namespace opforge::files {

absl::Status CheckNotNull(const Object& object);

// The functions of a module in order, an expression by itself, and nothing for other objects.
std::vector<Expr> RootsOf(const Object& object);

// Whether any attrs that equal these are written alike. Equality takes all NaNs for one, whereas
// files keep their bits, so this is false if there may be one.
bool EqualMeansAlike(const Attrs& attrs);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_WRITING_H_
