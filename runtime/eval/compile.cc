// Compile, from program.h.

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "opforge/core/cancel.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/scoped_pass.h"
#include "runtime/eval/program.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// Hands out the routine of each global, and lists those that are still to be compiled.
class Globals {
 public:
  explicit Globals(Program& program) : program_(program) {}

  Routine* Get(std::string_view name) {
    Routine*& routine = routines_[name];
    if (routine == nullptr) pending.emplace_back(name, routine = &program_.routines.emplace_back());
    return routine;
  }

  std::vector<std::pair<std::string_view, Routine*>> pending;

 private:
  Program& program_;
  std::map<std::string_view, Routine*> routines_;
};

// Compiles one function of the module, with those nested in it. Each node is a step of the
// innermost function that holds all its uses; functions further in capture its value.
class GraphCompiler {
 public:
  GraphCompiler(const ScopedGraph& graph, const PrepareOptions& options, Program& program,
                Globals& globals)
      : graph_(graph),
        options_(options),
        program_(program),
        globals_(globals),
        naming_(graph),
        slots_(graph.size()) {}

  absl::Status Run(Routine& top) {
    owners_.push_back(graph_.root());
    for (ScopedGraph::ScopeId id = 1; id < graph_.num_scopes(); ++id) {
      const ScopedGraph::Scope& scope = graph_.scope(id);
      const auto* function = graph_.node(scope.owner).As<Function>();
      owners_.push_back(function != nullptr ? scope.owner : owners_[scope.parent]);
      if (function == nullptr) continue;
      Unit& unit = units_[scope.owner];
      unit.routine = scope.owner == graph_.root() ? &top : &program_.routines.emplace_back();
      if (scope.owner == graph_.root()) top.steps.reserve(graph_.size());
      unit.routine->function = function;
      unit.routine->bare = Closure::Make(*unit.routine, {}, {});
      for (const Id param : graph_.children(scope.owner).first(function->params().size())) {
        slots_[param] = AddStep(*unit.routine, {&graph_.node(param)});
      }
    }
    for (Id id = 0; id < graph_.size(); ++id) {
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      OPFORGE_RETURN_IF_ERROR(AtSpan(AddNode(id), graph_.node(id).span()));
    }
    return absl::OkStatus();
  }

 private:
  struct Unit {
    Routine* routine = nullptr;
    // The nodes of enclosing functions that it uses: in the order of capture, and with their slots.
    std::vector<Id> captured;
    absl::flat_hash_map<Id, Slot> borrowed;
  };

  Id OwnerOf(Id id) const { return owners_[graph_.scope_of(id)]; }

  static Slot AddStep(Routine& routine, Step step) {
    routine.steps.push_back(std::move(step));
    return static_cast<Slot>(routine.steps.size() - 1);
  }

  // The slot in which the function `user` finds node `id`, counted as one more use.
  Slot Use(Id user, Id id) {
    Unit& unit = units_.at(user);
    Slot slot = slots_[id];
    if (OwnerOf(id) != user) {
      const auto [entry, is_new] = unit.borrowed.try_emplace(id);
      if (is_new) {
        entry->second = AddStep(*unit.routine, {&graph_.node(id)});
        const Id binder = graph_.binder(id);
        if (binder != ScopedGraph::kNone && graph_.node(binder).kind() == ExprKind::kLet &&
            graph_.children(binder)[1] == user) {
          unit.routine->self = entry->second;
        } else {
          unit.routine->captures.push_back(entry->second);
          unit.captured.push_back(id);
        }
      }
      slot = entry->second;
    }
    ++unit.routine->steps[slot].uses;
    return slot;
  }

  absl::Status AddNode(Id id) {
    const ExprNode& node = graph_.node(id);
    absl::Span<const Id> operands = graph_.children(id);
    Step step{&node};
    if (node.kind() == ExprKind::kOp) return absl::OkStatus();
    if (node.kind() == ExprKind::kVar) {
      if (graph_.node(graph_.binder(id)).kind() == ExprKind::kFunction) return absl::OkStatus();
    } else if (const auto* global = node.As<GlobalVar>()) {
      step.routine = globals_.Get(global->name());
    } else if (const auto* let = node.As<Let>()) {
      const Type& declared = let->var().checked_type();
      step.needs_check =
          !TypesEqual(declared, let->value()->checked_type()) || naming_.Contains(*let);
    } else if (const auto* function = node.As<Function>()) {
      Unit& unit = units_.at(id);
      unit.routine->result = Use(id, operands.back());
      unit.routine->needs_check =
          function->ret_type() &&
          !TypesEqual(function->ret_type(), function->body()->checked_type());
      if (id == graph_.root()) return absl::OkStatus();
      step.routine = unit.routine;
      operands = unit.captured;
    } else if (const auto* call = node.As<Call>(); call != nullptr && call->op() != nullptr) {
      OPFORGE_ASSIGN_OR_RETURN(step.op, OpRunner::Make(*call, options_));
      operands.remove_prefix(1);
    }
    const Id owner = OwnerOf(id);
    Routine& routine = *units_.at(owner).routine;
    step.first_operand = static_cast<uint32_t>(routine.operands.size());
    step.num_operands = static_cast<uint32_t>(operands.size());
    for (const Id operand : operands) routine.operands.push_back(Use(owner, operand));
    slots_[id] = AddStep(routine, std::move(step));
    return absl::OkStatus();
  }

  const ScopedGraph& graph_;
  const PrepareOptions& options_;
  Program& program_;
  Globals& globals_;
  NamingLets naming_;
  // For each scope, the Function that it lies in.
  absl::InlinedVector<Id, 4> owners_;
  absl::flat_hash_map<Id, Unit> units_;
  // For each node, its slot in its own function.
  absl::InlinedVector<Slot, 16> slots_;
};

// Expands the bodies that will be the same in every run. The others are built as they run.
absl::StatusOr<ScopedGraph> WithSettledBodies(ScopedGraph graph, const PrepareOptions& options) {
  const auto is_settled_body = [&](const Call& call) {
    return call.op() != nullptr && RunsAsBody(*call.op(), options) && OpRunner::IsSettled(call);
  };
  for (Id id = 0; id < graph.size(); ++id) {
    const auto* call = graph.node(id).As<Call>();
    if (call == nullptr || !is_settled_body(*call)) continue;
    const absl::StatusOr<Expr> expanded = ExpandBodies(graph.expr(), is_settled_body);
    // A body may need the value of an input although its rule does not.
    if (absl::IsInvalidArgument(expanded.status())) break;
    OPFORGE_RETURN_IF_ERROR(expanded.status());
    return ScopedGraph::Make(*expanded);
  }
  return graph;
}

// A tuple that is only ever taken apart need not hold on to the fields that have been taken.
void MarkTakenFields(Routine& routine) {
  absl::flat_hash_map<std::pair<Slot, int64_t>, int> readers;
  absl::flat_hash_map<Slot, uint32_t> harmless_uses;
  for (const Step& step : routine.steps) {
    if (step.num_operands == 0) continue;
    const Slot first = routine.OperandsOf(step)[0];
    const auto* item = step.node->As<TupleGetItem>();
    if (item != nullptr) ++readers[{first, item->index()}];
    if (item != nullptr || step.node->kind() == ExprKind::kLet) ++harmless_uses[first];
  }
  for (Step& step : routine.steps) {
    const auto* item = step.node->As<TupleGetItem>();
    if (item == nullptr || step.num_operands == 0) continue;
    const Slot tuple = routine.OperandsOf(step)[0];
    step.takes_field =
        readers[{tuple, item->index()}] == 1 && harmless_uses[tuple] == routine.steps[tuple].uses;
  }
}

bool IsBrief(const Program& program) {
  constexpr int64_t kMostBytes = 32 << 10;
  int64_t bytes = 0;
  for (const Step& step : program.entry->steps) {
    if (step.node->kind() == ExprKind::kCall && !(step.op && step.op->is_settled())) return false;
    const TypeNode* type = step.node->checked_type().get();
    const auto* tuple = type->As<TupleType>();
    for (const Type& part : tuple ? tuple->fields() : std::span(&step.node->checked_type(), 1)) {
      const auto* tensor = part->As<TensorType>();
      if (tensor == nullptr || !tensor->is_static()) return false;
      constexpr int64_t kCostOfStep = 64;
      bytes += std::min(ByteSizeOf(*tensor).value_or(kMostBytes), kMostBytes) + kCostOfStep;
    }
    if (bytes > kMostBytes) return false;
  }
  return true;
}

bool IsStraight(const Routine& routine) {
  const auto body = std::span(routine.steps).subspan(routine.function->params().size());
  return !body.empty() && !routine.needs_check && std::ranges::all_of(body, [](const Step& step) {
    return step.op ? !step.op->wants_spent_args() : step.node->kind() == ExprKind::kConstant;
  });
}

}  // namespace

absl::Status Compile(Ref<Function> entry, const Module& module, const PrepareOptions& options,
                     Program& program) {
  program.entry_function = std::move(entry);
  Globals globals(program);
  const auto compile = [&](const Ref<Function>& function, Routine& routine) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(ScopedGraph graph, ScopedGraph::Make(function));
    OPFORGE_ASSIGN_OR_RETURN(graph, WithSettledBodies(std::move(graph), options));
    OPFORGE_RETURN_IF_ERROR(CheckClosed(graph));
    program.roots.push_back(graph.expr());
    return GraphCompiler(graph, options, program, globals).Run(routine);
  };
  Routine& top = program.routines.emplace_back();
  program.entry = &top;
  OPFORGE_RETURN_IF_ERROR(compile(program.entry_function, top));
  while (!globals.pending.empty()) {
    const auto [name, routine] = globals.pending.back();
    globals.pending.pop_back();
    OPFORGE_ASSIGN_OR_RETURN(const Ref<Function> function, module.Get(name));
    OPFORGE_RETURN_IF_ERROR(compile(function, *routine));
  }
  for (Routine& routine : program.routines) MarkTakenFields(routine);
  program.brief = IsBrief(program);
  program.straight = IsStraight(*program.entry);
  return absl::OkStatus();
}

}  // namespace opforge
