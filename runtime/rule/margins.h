// Where a slice lies and how much padding an axis has. A rule finds a shape with these, and the
// op's kernel must find the same elements, so both call them.

#ifndef OPFORGE_RULE_MARGINS_H_
#define OPFORGE_RULE_MARGINS_H_

#include "opforge/rule/values.h"

namespace opforge::rule {

// The position at which Python's slice `[begin::step]` starts, if it is not empty.
Dim SliceStart(Dim extent, Dim begin, Int step);

// The same for numbers. It needs no run.
Int SliceStartAt(Int extent, Int begin, Int step);

// How many steps there are from position `first`, which SliceStart gave, to the index `end`.
Dim SliceCount(Dim extent, Dim first, Dim end, Int step);

// The padding before an axis, or after it. `padding` has one entry for all sides, or one for each
// axis, or those before each axis followed by those after each. It needs no run.
Int PaddingAt(List<Int> padding, Int rank, Int axis, bool after);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_MARGINS_H_
