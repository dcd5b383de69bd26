// Sequences, optionals and functions as a rule sees them.

#ifndef OPFORGE_RULE_CONTAINERS_H_
#define OPFORGE_RULE_CONTAINERS_H_

#include "opforge/rule/values.h"

namespace opforge::rule {

Tensor MakeSequence(Tensor element);
Tensor MakeOptional(Tensor element);
bool IsSequence(Tensor operand);
bool IsOptional(Tensor operand);
// The type of what a sequence or an optional holds.
Tensor ElementOf(Tensor container);

// The type of a value that is either an `a` or a `b`.
Tensor Either(Tensor a, Tensor b);

// The types of a function's parameters.
List<Tensor> Params(Tensor function);
// In a rule, the type of the result. In a body, a call.
Tensor Invoke(Tensor function, List<Tensor> arguments);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_CONTAINERS_H_
