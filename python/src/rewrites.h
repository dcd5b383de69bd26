// The rewrites that Python names.

#ifndef OPFORGE_PYTHON_SRC_REWRITES_H_
#define OPFORGE_PYTHON_SRC_REWRITES_H_

#include <vector>

#include "opforge/core/rewrite_table.h"
#include "python/src/errors.h"

namespace opforge::python {

// Takes a Rewrite, a set's `rewrites` module, or an iterable of either.
std::vector<const RewriteDescriptor*> ToRewrites(nb::handle value, const Place& place);

}  // namespace opforge::python

#endif  // OPFORGE_PYTHON_SRC_REWRITES_H_
