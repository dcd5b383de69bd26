// Interpret, from program.h. Calls and operands wait on stacks of their own, never on the
// machine's.

#include <algorithm>
#include <forward_list>
#include <memory>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "opforge/core/limits.h"
#include "runtime/eval/program.h"

namespace opforge {
namespace {

// Runaway recursion in a long function would use up memory well before kMaxCallDepth.
constexpr size_t kMaxWaitingSlots = size_t{1} << 25;

using Args = absl::InlinedVector<const Datum*, 8>;

const TypeBindings& NoNames() {
  static const auto* const none = new TypeBindings;
  return *none;
}

// A function's own type says nothing about sizes at run time, and was checked with the program.
Type TypeToMatch(const Datum& datum) {
  return Type(datum.closure() == nullptr ? datum.type() : nullptr);
}

class Machine {
 public:
  Machine() {}  // NOLINT(modernize-use-equals-default): the default would zero the inline stacks.

  absl::StatusOr<Datum> Run(const Routine& entry, absl::Span<const Datum> args) {
    Args pointers;
    for (const Datum& arg : args) pointers.push_back(&arg);
    OPFORGE_ASSIGN_OR_RETURN(Names names, Bind(entry.bare, pointers));
    Enter(entry.bare, std::move(names), {args.begin(), args.end()});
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
  static absl::StatusOr<Datum> RunStraight(const Routine& entry, absl::Span<const Datum> args) {
    Args operands;
    for (const Datum& arg : args) operands.push_back(&arg);
    OPFORGE_ASSIGN_OR_RETURN(const Names names, Bind(entry.bare, operands));
    const DimBindings& dims = (names ? *names : NoNames()).dims;
    const size_t first = args.size();
    absl::InlinedVector<Cell, 8> cells;
    for (Slot slot = first;; ++slot) {
      const Step& step = entry.steps[slot];
      operands.resize(0);
      for (const Slot operand : entry.OperandsOf(step)) {
        operands.push_back(operand < first ? &args[operand] : &cells[operand - first].datum);
      }
      absl::StatusOr<Datum> result =
          step.op ? step.op->Run(operands, dims) : Datum(step.node->As<Constant>()->data());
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
      Args args;
      for (const Slot operand : operands) args.push_back(&At(operand).datum);
      OPFORGE_ASSIGN_OR_RETURN(Datum result, step.op->Run(args, names().dims));
      for (const Slot operand : operands) At(operand).Use();
      return Finish(std::move(result));
    }
    if (const auto* constant = step.node->As<Constant>()) return Finish(constant->data());
    if (step.node->kind() == ExprKind::kCall) return CallFunction(operands);
    if (const auto* item = step.node->As<TupleGetItem>()) {
      return Finish(Take(operands[0]).fields()[item->index()]);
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
      return Finish(Datum(&step.routine->bare));
    }
    return Finish(
        Datum(&closures_.emplace_front(Closure{step.routine, std::move(values), names()})));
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
    }
    const Slot branch = operands[tasks_.back().stage];
    return Need(branch, tasks_.back().is_tail) ? Finish(Take(branch)) : absl::OkStatus();
  }

  // Checks a value against a declared type, whose new names it binds for the rest of the frame.
  absl::Status Check(const Type& declared, const Datum& datum) {
    Names& bound = frames_.back().names;
    if (!bound) bound = std::make_unique<TypeBindings>();
    return MatchTypes({declared}, {TypeToMatch(datum)}, *bound);
  }

  // Checks the arguments of a call, and returns what they make of the function's names. A name that
  // a captured value has too must agree with it; any other of the maker's names is only a default.
  static absl::StatusOr<Names> Bind(const Closure& closure, absl::Span<const Datum* const> args) {
    const Routine& routine = *closure.routine;
    const Function& function = *routine.function;
    const auto is_exact = [](const Datum* arg, const Expr& param) {
      const TypeNode* type = param->checked_type().get();
      return type->is_static() && (arg->type() == type || TypesEqual(arg->type(), type));
    };
    if (&closure == &routine.bare && std::ranges::equal(args, function.params(), is_exact)) {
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
    for (size_t i = 0; i < closure.captured.size(); ++i) {
      patterns.push_back(routine.steps[routine.captures[i]].node->checked_type());
      actuals.push_back(TypeToMatch(closure.captured[i]));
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

  void Enter(const Closure& closure, Names bound, Data args) {
    const Routine& routine = *closure.routine;
    frames_.push_back({&routine, cells_.size(), tasks_.size(), std::move(bound)});
    for (const Step& step : routine.steps) cells_.emplace_back().uses_left = step.uses;
    for (Slot i = 0; i < args.size(); ++i) At(i).datum = std::move(args[i]);
    for (size_t i = 0; i < closure.captured.size(); ++i) {
      At(routine.captures[i]).datum = closure.captured[i];
    }
    if (routine.self) At(*routine.self).datum = Datum(&closure);
    Need(routine.result, true);
  }

  absl::Status CallFunction(absl::Span<const Slot> operands) {
    const Closure& closure = *Take(operands[0]).closure();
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
    Enter(closure, std::move(bound), std::move(args));
    return absl::OkStatus();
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

  // Closures can refer to each other to any depth, so they are all freed together, at the end.
  std::forward_list<Closure> closures_;
  absl::InlinedVector<Cell, 16> cells_;
  absl::InlinedVector<Frame, 2> frames_;
  absl::InlinedVector<Task, 16> tasks_;
  Datum result_;
};

}  // namespace

absl::StatusOr<Datum> Interpret(const Program& program, absl::Span<const Datum> args) {
  absl::StatusOr<Datum> result = program.straight ? Machine::RunStraight(*program.entry, args)
                                                  : Machine().Run(*program.entry, args);
  if (!result.ok() || (result->is_tensor() && result->tensor().is_exclusive())) return result;
  return std::move(*result).IntoExclusive();
}

}  // namespace opforge
