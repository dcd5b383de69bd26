// Context: what a compiled rule, check or body is given, and where it leaves its result.

#ifndef OPFORGE_RULE_CONTEXT_H_
#define OPFORGE_RULE_CONTEXT_H_

#include <cstdint>

#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

class Context {
 public:
  Tensor input(Int index) const { return inputs_ + index; }
  Optional<Tensor> optional_input(Int index) const {
    return {index < num_inputs_ ? input(index) : nullptr, index < num_inputs_};
  }

  template <typename Struct>
  const Struct* attrs() const {
    return static_cast<const Struct*>(attrs_);
  }

  void Return(Tensor result) { result_ = result; }

  // The line of the code that is running, counted from its first, for errors.
  int32_t line = 0;

 protected:
  explicit Context(const void* attrs) : attrs_(attrs) {}
  ~Context() = default;

  const void* attrs_;
  Operand* inputs_ = nullptr;
  Int num_inputs_ = 0;
  Tensor result_ = nullptr;
};

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_CONTEXT_H_
