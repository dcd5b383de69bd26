// What only a body does: building calls and constants.
//
//   CallOp("sum", 1, {data}, {{"axis", axes}, {"keepdims", true}})
//
// Ops are found by name and their attrs built by reflection, so a shard with a body includes and
// links nothing of the ops that it calls.

#ifndef OPFORGE_RULE_BODY_H_
#define OPFORGE_RULE_BODY_H_

#include <initializer_list>

#include "opforge/core/dtype.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

struct Keyword {
  const char* name;
  Item value;
};

// Calls the form that is in force at `version` of the op's set. Each input is a value, or None for
// an optional one that is left out.
Tensor CallOp(const char* name, Int version, std::initializer_list<Item> inputs,
              std::initializer_list<Keyword> fields);

// `value` is a number, or lists of them nested evenly.
Tensor MakeConstant(Item value, DType dtype);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_BODY_H_
