// An op's named outputs: reading one of a call, and leaving one out.

#ifndef OPFORGE_RULE_OUTPUTS_H_
#define OPFORGE_RULE_OUTPUTS_H_

#include "opforge/rule/values.h"

namespace opforge::rule {

// The output at `index` of what a call gives. It is an error if the call leaves it out.
Tensor OutputAt(Tensor result, Int index, Str name);
// The fields of the `tuple` output that starts at `index`.
List<Tensor> OutputsFrom(Tensor result, Int index);

// None becomes the empty tuple, which stands for what is left out.
Tensor OrOmitted(Optional<Tensor> output);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_OUTPUTS_H_
