// Known elements: reading them in any code, and giving those of a result in `elements` code.

#ifndef OPFORGE_RULE_ELEMENTS_H_
#define OPFORGE_RULE_ELEMENTS_H_

#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

// Flat. Both give None for a tensor of which nothing is known, and the first also for floats.
Optional<List<Dim>> Elements(Tensor tensor);
Optional<List<Scaled>> RealElements(Tensor tensor);

// The type of the call's result.
Tensor ResultOperand();

// Converts the elements to the result's dtype, as a cast does. One that the dtype may not hold is
// unknown. `field` says which of several results they are.
void ReturnElements(List<Dim> elements, Int field = -1);
void ReturnElements(List<Scaled> elements, Int field = -1);

template <typename T>
void ReturnElements(Optional<T> elements, Int field = -1) {
  if (elements.present) ReturnElements(elements.value, field);
}

template <typename T>
void ReturnElements(List<T> results, Int = -1) {
  for (Int i = 0; i < results.size; ++i) ReturnElements(results.data[i], i);
}

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_ELEMENTS_H_
