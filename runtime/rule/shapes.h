// The built-in functions on axes and shapes.

#ifndef OPFORGE_RULE_SHAPES_H_
#define OPFORGE_RULE_SHAPES_H_

#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

// The axis from 0 up that `axis` names, where -1 is the last.
Int WrapAxis(Int axis, Int rank);

// NumPy's broadcasting. That the dims do broadcast is a condition of the call.
List<Dim> Broadcast(List<Dim> a, List<Dim> b);

// For what must be equal: the more telling of the two. An error blames `what`, if it is given.
Dim Unify(Dim a, Dim b, Str what = {});
List<Dim> Unify(List<Dim> a, List<Dim> b, Str what = {});

// The shape under layout `to` of a tensor whose shape under `from` is given. A last block that is
// not full counts as a whole one.
List<Dim> Relayout(List<Dim> shape, Str from, Str to);

List<Dim> MapShape(const IndexMap* map, List<Dim> shape);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_SHAPES_H_
