// Program: a module in the form that the interpreter runs.
//
// Each function is a Routine, whose steps are its own nodes. A frame has a slot for each step, and
// a step is computed when another needs it, so that only the chosen branch of an `if` runs.

#ifndef OPFORGE_EVAL_PROGRAM_H_
#define OPFORGE_EVAL_PROGRAM_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/ir/unify.h"
#include "runtime/eval/op_runner.h"

namespace opforge {

using Slot = uint32_t;
struct Routine;

struct Step {
  const ExprNode* node;
  // Where its operands lie in Routine::operands. They are the node's children, except that a call
  // of an op leaves out the op, and a Function has the values that it captures.
  uint32_t first_operand = 0;
  uint32_t num_operands = 0;
  // How many operands name this step. Its value is freed when all have been used.
  uint32_t uses = 0;
  // For a Let: whether the value may turn out not to have the variable's type, or tells a name's
  // size.
  bool needs_check = false;
  // For a TupleGetItem: whether nothing else reads that field of the tuple.
  bool takes_field = false;
  std::optional<OpRunner> op = {};
  // For a Function or a GlobalVar.
  const Routine* routine = nullptr;
};

// A function together with what it took from the frame that made it: values, which are its items,
// and the sizes of names.
class Closure final : public Callable {
 public:
  static Datum Make(const Routine& routine, std::vector<Datum> captured, TypeBindings names);

  absl::StatusOr<Datum> Consume(std::span<Datum> args) const override;

  const Routine* routine = nullptr;
  TypeBindings names;
};

struct Routine {
  absl::Span<const Slot> OperandsOf(const Step& step) const {
    return {operands.data() + step.first_operand, step.num_operands};
  }

  const Function* function = nullptr;
  // The first steps are the parameters.
  std::vector<Step> steps;
  std::vector<Slot> operands;
  Slot result = 0;
  // The slots that the items of its Closure fill.
  std::vector<Slot> captures;
  // The slot of the let variable through which it calls itself.
  std::optional<Slot> self;
  // Whether the body may turn out not to have the declared result type.
  bool needs_check = false;
  // The function as a value, if it captures nothing.
  Datum bare;
};

struct Program {
  // The expressions that the steps point into.
  std::vector<Expr> roots;
  std::deque<Routine> routines;
  const Routine* entry = nullptr;
  // As the user wrote it, before any body was expanded.
  Ref<Function> entry_function;
  // Empty, or for each of its parameters the default or null.
  std::vector<Tensor> defaults;
  bool brief = false;
  // Whether the entry has only constants and calls of ops, all needed, in the order of its steps.
  bool straight = false;
};

// Compiles `entry`, and the functions of `module` that it can reach. Both must have their types.
absl::Status Compile(Ref<Function> entry, const Module& module, const PrepareOptions& options,
                     Program& program);

// The result may share memory with arguments and constants. The second one may empty `args`.
absl::StatusOr<Datum> Interpret(const Program& program, absl::Span<const Datum> args);
absl::StatusOr<Datum> InterpretConsuming(const Program& program, absl::Span<Datum> args);

}  // namespace opforge

#endif  // OPFORGE_EVAL_PROGRAM_H_
