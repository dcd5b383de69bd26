// Context: what a compiled rule, check or body is given, and where it leaves its result.

#ifndef OPFORGE_RULE_CONTEXT_H_
#define OPFORGE_RULE_CONTEXT_H_

#include <cstdint>

#include "opforge/core/descriptor.h"
#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

class Context {
 public:
  Tensor input(Int index) const { return inputs_ + index; }
  Optional<Tensor> optional_input(Int index) const {
    const bool given = index < num_inputs_ && !inputs_[index].is_omitted;
    return {given ? input(index) : nullptr, given};
  }

  template <typename Struct>
  const Struct* attrs() const {
    return static_cast<const Struct*>(attrs_);
  }

  void Return(Tensor result) { result_ = result; }
  // The result of `effects`.
  void Answer(bool answer) { answer_ = answer; }
  bool answer() const { return answer_; }

  // The line of the code that is running, counted from its first, for errors.
  int32_t line = 0;

 protected:
  explicit Context(const void* attrs) : attrs_(attrs) {}
  ~Context() = default;

  const void* attrs_;
  Operand* inputs_ = nullptr;
  Int num_inputs_ = 0;
  Tensor result_ = nullptr;
  bool answer_ = true;
};

// What the tables of a shard name to have its code run.
extern const CodeRunner kCodeRunner;
absl::Status RunCheck(const Code& code, const void* data);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_CONTEXT_H_
