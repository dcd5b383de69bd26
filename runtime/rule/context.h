// Context: what a compiled rule, check or body is given, and where it leaves its result.

#ifndef OPFORGE_RULE_CONTEXT_H_
#define OPFORGE_RULE_CONTEXT_H_

#include <cstdint>

#include "opforge/core/descriptor.h"
#include "opforge/rule/tensors.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

// A line of a function of the schema, which starts on `first_line` of `file`.
struct FunctionLine {
  const char* function = nullptr;
  const char* file = nullptr;
  int32_t first_line = 0;
  // Counted from its first.
  int32_t line = 0;
};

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

  // In a rewrite, the attrs of one of the pattern's calls.
  template <typename Struct>
  const Struct* attrs(Int call) const {
    return static_cast<const Struct*>(static_cast<const void* const*>(attrs_)[call]);
  }

  void Return(Tensor result) { result_ = result; }
  // None declines.
  void Return(Optional<Tensor> result) { result_ = result.present ? result.value : nullptr; }
  // The result of `effects`.
  void Answer(bool answer) { answer_ = answer; }
  bool answer() const { return answer_; }

  // The line of the code that is running, counted from its first, for errors.
  int32_t line = 0;
  // The innermost function that is running, if any.
  const FunctionLine* function_line = nullptr;

 protected:
  explicit Context(const void* attrs) : attrs_(attrs) {}
  ~Context() = default;

  const void* attrs_;
  Operand* inputs_ = nullptr;
  Int num_inputs_ = 0;
  Tensor result_ = nullptr;
  bool answer_ = true;
};

// GCC does not see that the destructor takes the frame's address back.
#pragma GCC diagnostic push
#if __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

// Shows errors where a function is, for as long as it runs.
class Frame : public FunctionLine {
 public:
  Frame(Context& context, const char* name, const char* in_file, int32_t from_line)
      : FunctionLine{name, in_file, from_line}, context_(context), outer_(context.function_line) {
    context.function_line = this;
  }
  ~Frame() { context_.function_line = outer_; }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

 private:
  Context& context_;
  const FunctionLine* outer_;
};

#pragma GCC diagnostic pop

// What the tables of a shard name to have its code run.
extern const CodeRunner kCodeRunner;
absl::Status RunCheck(const Code& code, const void* data);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_CONTEXT_H_
