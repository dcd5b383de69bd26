// Interpret, from program.h. Calls and operands wait on stacks of their own, never on the
// machine's.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "opforge/core/cancel.h"
#include "opforge/core/limits.h"
#include "opforge/core/type_dims.h"
#include "runtime/eval/program.h"

namespace opforge {
namespace {

// Runaway recursion in a long function would use up memory well before kMaxCallDepth.
constexpr size_t kMaxWaitingSlots = size_t{1} << 25;

// Kernels that call functions that run such kernels wait on the machine's stack.
constexpr int kMaxKernelDepth = 128;

using Args = absl::InlinedVector<const Datum*, 8>;

const TypeBindings& NoNames() {
  static const auto* const none = new TypeBindings;
  return *none;
}

// A function's own type says nothing about sizes at run time, and was checked with the program.
Type TypeToMatch(const Datum& datum) { return Type(datum.is_function() ? nullptr : datum.type()); }

const Closure& ClosureOf(const Datum& datum) {
  return static_cast<const Closure&>(datum.function());
}

class Machine {
 public:
  Machine() {}  // NOLINT(modernize-use-equals-default): the default would zero the inline stacks.

  absl::StatusOr<Datum> Run(const Closure& entry, absl::Span<Datum> args) {
    Args pointers;
    for (const Datum& arg : args) pointers.push_back(&arg);
    OPFORGE_ASSIGN_OR_RETURN(Names names, Bind(entry, pointers));
    OPFORGE_RETURN_IF_ERROR(Enter(entry, std::move(names), args));
    while (!frames_.empty()) {
      if (tasks_.size() == frames_.back().first_task) {
        OPFORGE_RETURN_IF_ERROR(Return());
        continue;
      }
      const Step& step = frames_.back().routine->steps[tasks_.back().slot];
      const absl::Status status = Advance(step);
      if (!status.ok()) return AtSpan(status, step.node->span());
    }
    return std::move(result_);
  }

  // For Program::straight. Nothing waits, so it needs no stacks, and it borrows the arguments.
  static absl::StatusOr<Datum> RunStraight(const Program& program, absl::Span<const Datum> args) {
    const Routine& entry = *program.entry;
    Args operands;
    for (const Datum& arg : args) operands.push_back(&arg);
    OPFORGE_ASSIGN_OR_RETURN(const Names names, Bind(ClosureOf(entry.bare), operands));
    const DimBindings& dims = (names ? *names : NoNames()).dims;
    const size_t first = args.size();
    absl::InlinedVector<Cell, 8> cells;
    for (Slot slot = first;; ++slot) {
      if (!program.brief) OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      const Step& step = entry.steps[slot];
      operands.resize(0);
      for (const Slot operand : entry.OperandsOf(step)) {
        operands.push_back(operand < first ? &args[operand] : &cells[operand - first].datum);
      }
      absl::StatusOr<Datum> result =
          step.op ? step.op->Run({operands}, dims) : Datum(step.node->As<Constant>()->data());
      if (!result.ok()) return AtSpan(result.status(), step.node->span());
      if (slot == entry.result) return result;
      for (const Slot operand : entry.OperandsOf(step)) {
        if (operand >= first) cells[operand - first].Use();
      }
      cells.push_back({*std::move(result), step.uses});
    }
  }

 private:
  using Names = std::unique_ptr<TypeBindings>;
  using Data = absl::InlinedVector<Datum, 4>;

  struct Cell {
    void Use() {
      if (--uses_left == 0) datum = Datum();
    }

    Datum datum;
    uint32_t uses_left = 0;
  };
  struct Frame {
    const Routine* routine;
    size_t first_cell;
    size_t first_task;
    // Null if its types have no names.
    Names names;
    // Set once it has made a tail call and given up its cells. Only its result is left to check.
    bool vacated = false;
  };
  struct Task {
    Slot slot;
    // How far the step has come.
    uint32_t stage;
    // Whether its value is the function's result.
    bool is_tail;
  };

  Cell& At(Slot slot) { return cells_[frames_.back().first_cell + slot]; }
  const TypeBindings& names() const {
    return frames_.back().names ? *frames_.back().names : NoNames();
  }

  // Whether the slot has its value. If not, computing it is the next task.
  bool Need(Slot slot, bool is_tail = false) {
    if (At(slot).datum.has_value()) return true;
    tasks_.push_back({slot, 0, is_tail});
    return false;
  }

  Datum Take(Slot slot) {
    Cell& cell = At(slot);
    return --cell.uses_left == 0 ? std::exchange(cell.datum, Datum()) : cell.datum;
  }

  // Gives up a use of a slot, and those that computing it would have made.
  void Forgo(Slot slot) {
    const Routine& routine = *frames_.back().routine;
    absl::InlinedVector<Slot, 16> pending = {slot};
    while (!pending.empty()) {
      const Slot next = pending.back();
      pending.pop_back();
      if (At(next).uses_left == 1 && !At(next).datum.has_value()) {
        const absl::Span<const Slot> operands = routine.OperandsOf(routine.steps[next]);
        pending.insert(pending.end(), operands.begin(), operands.end());
      }
      At(next).Use();
    }
  }

  absl::StatusOr<Datum> RunOp(const OpRunner& op, absl::Span<const Slot> operands) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    if (op.wants_spent_args()) {
      Data args;
      for (const Slot operand : operands) args.push_back(Take(operand));
      return op.Consume(absl::MakeSpan(args), names().dims);
    }
    Args args;
    for (const Slot operand : operands) args.push_back(&At(operand).datum);
    absl::StatusOr<Datum> result = op.Run({args}, names().dims);
    for (const Slot operand : operands) At(operand).Use();
    return result;
  }

  absl::Status Finish(Datum datum) {
    At(tasks_.back().slot).datum = std::move(datum);
    tasks_.pop_back();
    return absl::OkStatus();
  }

  // Moves the newest task on, either to its end or until it needs another.
  absl::Status Advance(const Step& step) {
    const absl::Span<const Slot> operands = frames_.back().routine->OperandsOf(step);
    if (step.node->kind() == ExprKind::kLet) return AdvanceLet(step, operands);
    if (step.node->kind() == ExprKind::kIf) return AdvanceIf(operands);
    for (; tasks_.back().stage < operands.size(); ++tasks_.back().stage) {
      if (!Need(operands[tasks_.back().stage])) return absl::OkStatus();
    }
    if (step.op) {
      OPFORGE_ASSIGN_OR_RETURN(Datum result, RunOp(*step.op, operands));
      return Finish(std::move(result));
    }
    if (const auto* constant = step.node->As<Constant>()) return Finish(constant->data());
    if (step.node->kind() == ExprKind::kCall) return CallFunction(operands);
    if (const auto* item = step.node->As<TupleGetItem>()) {
      Cell& tuple = At(operands[0]);
      Datum field = step.takes_field ? tuple.datum.TakeField(item->index())
                                     : tuple.datum.fields()[item->index()];
      tuple.Use();
      return Finish(std::move(field));
    }
    std::vector<Datum> values;
    for (const Slot operand : operands) values.push_back(Take(operand));
    if (step.node->kind() == ExprKind::kTuple) {
      OPFORGE_ASSIGN_OR_RETURN(Datum tuple, Datum::Tuple(std::move(values)));
      return Finish(std::move(tuple));
    }
    if (step.routine == nullptr)
      return absl::InternalError("a variable is read before it is bound");
    if (step.node->kind() == ExprKind::kGlobalVar || (values.empty() && !frames_.back().names)) {
      return Finish(step.routine->bare);
    }
    return Finish(Closure::Make(*step.routine, std::move(values), names()));
  }

  absl::Status AdvanceLet(const Step& step, absl::Span<const Slot> operands) {
    if (tasks_.back().stage == 0) {
      if (!Need(operands[1])) return absl::OkStatus();
      Datum value = Take(operands[1]);
      if (step.needs_check) {
        const Var& var = step.node->As<Let>()->var();
        OPFORGE_RETURN_IF_ERROR(Annotate(Check(var.checked_type(), value), var.name() + ": "));
      }
      At(operands[0]).datum = std::move(value);
      At(operands[0]).Use();
      tasks_.back().stage = 1;
    }
    return Need(operands[2], tasks_.back().is_tail) ? Finish(Take(operands[2])) : absl::OkStatus();
  }

  // Stage 1 or 2 says which branch was chosen.
  absl::Status AdvanceIf(absl::Span<const Slot> operands) {
    if (tasks_.back().stage == 0) {
      if (!Need(operands[0])) return absl::OkStatus();
      tasks_.back().stage = *Take(operands[0]).tensor().data<bool>() ? 1 : 2;
      Forgo(operands[3 - tasks_.back().stage]);
    }
    const Slot branch = operands[tasks_.back().stage];
    return Need(branch, tasks_.back().is_tail) ? Finish(Take(branch)) : absl::OkStatus();
  }

  // Checks a value against a declared type, whose new names it binds for the rest of the frame.
  absl::Status Check(const Type& declared, const Datum& datum) {
    Names& bound = frames_.back().names;
    if (!bound) bound = std::make_unique<TypeBindings>();
    // A generated name belongs to one execution of one call, so it takes its size anew.
    if (declared->has_generated_names()) {
      ForEachDim(declared, [&](const Dim& dim) {
        if (dim.is_symbolic() && IsGeneratedName(dim.name()))
          bound->dims.erase(std::string(dim.name()));
      });
    }
    return MatchTypes({declared}, {TypeToMatch(datum)}, *bound);
  }

  // Checks the arguments of a call, and returns what they make of the function's names. A name that
  // a captured value has too must agree with it; any other of the maker's names is only a default.
  static absl::StatusOr<Names> Bind(const Closure& closure, absl::Span<const Datum* const> args) {
    const Routine& routine = *closure.routine;
    const Function& function = *routine.function;
    const auto is_exact = [](const Datum* arg, const Expr& param) {
      const TypeNode* type = param->checked_type().get();
      return type->is_static() && HasType(*arg, *type);
    };
    const auto is_static = [&](Slot slot) {
      return routine.steps[slot].node->checked_type()->is_static();
    };
    if (closure.names.dims.empty() && closure.names.vars.empty() &&
        std::ranges::all_of(routine.captures, is_static) &&
        std::ranges::equal(args, function.params(), is_exact)) {
      return Names();
    }
    if (args.size() != function.params().size()) {
      return WrongKindError("the function takes ", function.params().size(), " arguments, not ",
                            args.size());
    }
    auto bound = std::make_unique<TypeBindings>();
    for (const Ref<TypeVar>& param : function.type_params())
      bound->vars.emplace_back(param.get(), nullptr);
    bound->vars.insert(bound->vars.end(), closure.names.vars.begin(), closure.names.vars.end());
    std::vector<Type> patterns;
    std::vector<Type> actuals;
    for (size_t i = 0; i < closure.items.size(); ++i) {
      patterns.push_back(routine.steps[routine.captures[i]].node->checked_type());
      actuals.push_back(TypeToMatch(closure.items[i]));
    }
    OPFORGE_RETURN_IF_ERROR(MatchTypes(patterns, actuals, *bound));
    patterns.clear();
    actuals.clear();
    for (size_t i = 0; i < args.size(); ++i) {
      const Var& param = function.param(i);
      if (!args[i]->has_value())
        return WrongKindError("the argument ", param.name(), " holds nothing");
      patterns.push_back(param.checked_type());
      actuals.push_back(TypeToMatch(*args[i]));
      const absl::Status status = MatchTypes({&patterns[i], 1}, {&actuals[i], 1}, *bound);
      if (!status.ok()) return Annotate(status, absl::StrCat("the argument ", param.name(), ": "));
    }
    // An expression such as `a * b` may come before the arguments that tell its names.
    if (args.size() > 1) OPFORGE_RETURN_IF_ERROR(MatchTypes(patterns, actuals, *bound));
    bound->dims.insert(closure.names.dims.begin(), closure.names.dims.end());
    return bound;
  }

  absl::Status Enter(const Closure& closure, Names bound, absl::Span<Datum> args) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    const Routine& routine = *closure.routine;
    frames_.push_back({&routine, cells_.size(), tasks_.size(), std::move(bound)});
    for (const Step& step : routine.steps) cells_.emplace_back().uses_left = step.uses;
    for (Slot i = 0; i < args.size(); ++i) At(i).datum = std::move(args[i]);
    for (size_t i = 0; i < closure.items.size(); ++i) {
      At(routine.captures[i]).datum = closure.items[i];
    }
    if (routine.self) At(*routine.self).datum = Datum(closure);
    Need(routine.result, true);
    return absl::OkStatus();
  }

  absl::Status CallFunction(absl::Span<const Slot> operands) {
    const Datum callee = Take(operands[0]);
    const Closure& closure = ClosureOf(callee);
    Args pointers;
    for (const Slot operand : operands.subspan(1)) pointers.push_back(&At(operand).datum);
    OPFORGE_ASSIGN_OR_RETURN(Names bound, Bind(closure, pointers));
    Data args;
    for (const Slot operand : operands.subspan(1)) args.push_back(Take(operand));
    // A loop written as recursion must not hold on to the tensors of its earlier rounds.
    if (Frame& frame = frames_.back(); tasks_.back().is_tail) {
      cells_.resize(frame.first_cell);
      tasks_.resize(frame.first_task);
      frame.vacated = true;
    }
    if (frames_.size() >= kMaxCallDepth ||
        (frames_.size() > 1 && cells_.size() > kMaxWaitingSlots)) {
      return ValueError("calls nest too deep (", frames_.size(), "); does the recursion end?");
    }
    return Enter(closure, std::move(bound), absl::MakeSpan(args));
  }

  absl::Status Return() {
    const Frame& frame = frames_.back();
    if (!frame.vacated) result_ = std::move(At(frame.routine->result).datum);
    if (const Function& function = *frame.routine->function; frame.routine->needs_check) {
      const absl::Status status = Check(function.ret_type(), result_);
      if (!status.ok()) return AtSpan(Annotate(status, "the function's result: "), function.span());
    }
    cells_.resize(frame.first_cell);
    frames_.pop_back();
    if (frames_.empty() || frames_.back().vacated) return absl::OkStatus();
    return Finish(std::exchange(result_, Datum()));
  }

  absl::InlinedVector<Cell, 16> cells_;
  absl::InlinedVector<Frame, 2> frames_;
  absl::InlinedVector<Task, 16> tasks_;
  Datum result_;
};

}  // namespace

Datum Closure::Make(const Routine& routine, std::vector<Datum> captured, TypeBindings names) {
  auto* closure = new Closure;
  const Ref<Closure> owner = Ref<Closure>::Adopt(closure);
  closure->type = routine.function->checked_type();
  // Sizes that the function is never called at may make nonsense of its type.
  if (!names.dims.empty() || !names.vars.empty()) {
    closure->type = SubstituteType(closure->type, names).value_or(closure->type);
  }
  closure->items = std::move(captured);
  closure->routine = &routine;
  closure->names = std::move(names);
  return Datum(*closure);
}

absl::StatusOr<Datum> Closure::Consume(std::span<Datum> args) const {
  thread_local int depth = 0;
  if (depth >= kMaxKernelDepth) {
    return ValueError("ops that call functions nest more than ", kMaxKernelDepth, " deep");
  }
  ++depth;
  const absl::Cleanup leave = [] { --depth; };
  return Machine().Run(*this, absl::MakeSpan(args));
}

absl::StatusOr<Datum> Interpret(const Program& program, absl::Span<const Datum> args) {
  if (program.straight) return Machine::RunStraight(program, args);
  absl::InlinedVector<Datum, 8> copies(args.begin(), args.end());
  return InterpretConsuming(program, absl::MakeSpan(copies));
}

absl::StatusOr<Datum> InterpretConsuming(const Program& program, absl::Span<Datum> args) {
  if (program.straight) return Machine::RunStraight(program, args);
  return Machine().Run(ClosureOf(program.entry->bare), args);
}

}  // namespace opforge
