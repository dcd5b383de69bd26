// Plan: what an op's rule and body make of arguments of certain types.
//
// It also depends on the value of any argument that the rule or the body has read, and keeps a copy
// of that value to compare later arguments with.

#ifndef OPFORGE_EVAL_PLAN_H_
#define OPFORGE_EVAL_PLAN_H_

#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/eval/datum.h"
#include "opforge/eval/evaluate.h"
#include "opforge/ir/op.h"

namespace opforge {

struct Program;

// What all the plans of one call have in common.
struct Callee {
  const Op* op = nullptr;
  // Null if a kernel runs.
  const Body* body = nullptr;
  // The arguments in the program, if there is one. Those that are constants never change.
  absl::Span<const Expr> written_args;
  PrepareOptions options;
};

class Plan {
 public:
  using Args = absl::Span<const Datum* const>;

  // `previous` is null, or a plan of the same call that hints at which values the body reads.
  static absl::StatusOr<std::shared_ptr<const Plan>> Make(const Callee& callee, const Attrs& attrs,
                                                          Args args, const Plan* previous);

  bool Serves(Args args) const;
  // False if it depends on a value that is too large to be worth comparing.
  bool can_be_kept() const { return can_be_kept_; }

  const Attrs& attrs() const { return attrs_; }
  const Type& result() const { return result_; }

  // Requires a callee with a body. It may empty `args`.
  absl::StatusOr<Datum> RunBody(absl::Span<Datum> args) const;

 private:
  struct Input {
    Type type;
    // Whether the body has it as a constant, and not as a parameter.
    bool is_built_in = false;
    // Holds nothing unless it was read, and may change between runs.
    Datum value = {};
  };

  absl::Status ApplyRule(const Callee& callee, Args args);
  absl::Status CompileBody(const Callee& callee, Args args, const Plan* previous);
  absl::StatusOr<Ref<Function>> TryBody(const Callee& callee, Args args) const;
  absl::Status KeepValue(size_t index, const Datum& value);

  const Op* op_ = nullptr;
  Attrs attrs_;
  absl::InlinedVector<Input, 4> inputs_;
  Type result_;
  std::shared_ptr<const Program> body_;
  bool can_be_kept_ = true;
};

inline bool HasType(const Datum& datum, const TypeNode& type) {
  return datum.type() == &type || TypesEqual(datum.type(), &type);
}

}  // namespace opforge

#endif  // OPFORGE_EVAL_PLAN_H_
