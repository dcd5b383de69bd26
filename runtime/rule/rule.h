// All that compiled rules, checks and bodies call. Only generated code includes it.
//
//   void FlattenRule(Context& context) {
//     const Tensor data = context.input(0);
//     context.line = 1;
//     return context.Return(MakeTensor(MakeList<Dim>({Prod(Shape(data))}), DTypeOf(data)));
//   }
//
// A helper that fails throws, and "opforge/ir/rule_runner.h" turns that into a Status. Values live
// in memory that belongs to the run, and none has a destructor, so a rule holds no code for
// cleaning up or for passing errors on. Shards must compile quickly: keep Abseil out of these
// headers, and all but the shortest helpers out of line.

#ifndef OPFORGE_RULE_RULE_H_
#define OPFORGE_RULE_RULE_H_

// IWYU pragma: begin_exports
#include "opforge/rule/body.h"
#include "opforge/rule/containers.h"
#include "opforge/rule/context.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/elements.h"
#include "opforge/rule/fields.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/margins.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"
#include "opforge/rule/outputs.h"
#include "opforge/rule/shapes.h"
#include "opforge/rule/strings.h"
#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"
// IWYU pragma: end_exports

#endif  // OPFORGE_RULE_RULE_H_
