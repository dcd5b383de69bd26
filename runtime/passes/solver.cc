#include "runtime/passes/solver.h"

#include <algorithm>

#include "opforge/core/literals.h"
#include "opforge/ir/op.h"
#include "opforge/ir/premises.h"
#include "opforge/ir/type_relation.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

constexpr size_t kWide = 16;

bool IsKnown(const Type& type) { return type && type->is_complete(); }

// Whether `bindings` says what each type parameter in `type` stands for, and each named dim too.
// As a guess, a dim may keep its name.
bool IsBound(const Type& type, const TypeBindings& bindings, bool guess) {
  if (!type) return true;
  if (type->kind() == TypeKind::kVar) {
    return std::ranges::none_of(
        bindings.vars, [&](const auto& pair) { return pair.first == type.get() && !pair.second; });
  }
  if (const CompoundType* compound = AsCompound(*type)) {
    return std::ranges::all_of(compound->parts(),
                               [&](const Type& part) { return IsBound(part, bindings, guess); });
  }
  DimNames names;
  if (!guess) CollectDimNames(type, names);
  return std::ranges::all_of(names, [&](const auto& name) { return bindings.dims.contains(name); });
}

}  // namespace

absl::Status Solver::Solve() {
  for (const ScopedGraph& graph : graphs_) {
    for (Topology::Id id = 0; id < graph.size(); ++id) {
      const Cell cell = cells_.Add(nullptr);
      if (id == 0) first_cell_.push_back(cell);
    }
  }
  for (uint32_t graph = 0; graph < graphs_.size(); ++graph) {
    for (Topology::Id id = 0; id < graphs_[graph].size(); ++id) {
      OPFORGE_RETURN_IF_ERROR(AddNode(graph, id));
    }
  }
  for (;;) {
    for (const TypeCells::Task woken : cells_.TakeWoken()) {
      Task& task = tasks_[woken];
      if (!std::exchange(task.queued, true)) (task.wide ? wide_ : ready_).push_back(woken);
    }
    auto* queue = &ready_;
    if (queue->empty()) queue = wide_.empty() ? &guesses_ : &wide_;
    if (queue->empty()) return absl::OkStatus();
    const TypeCells::Task next = queue->front();
    queue->pop_front();
    OPFORGE_RETURN_IF_ERROR(Run(next, queue == &guesses_));
  }
}

absl::StatusOr<Type> Solver::TypeOf(size_t graph, Topology::Id id) {
  holes_.clear();
  OPFORGE_ASSIGN_OR_RETURN(Type type, cells_.Resolve(first_cell_[graph] + id, holes_));
  return IsKnown(type) ? type : nullptr;
}

absl::Status Solver::AddNode(uint32_t graph, Topology::Id id) {
  const ExprNode& node = graphs_[graph].node(id);
  const Cell own = first_cell_[graph] + id;
  const auto* let = node.As<Let>();
  if (node.is_typed() && !(globals_ != nullptr && node.has_globals())) {
    cells_.Assign(own, node.checked_type());
    return absl::OkStatus();
  }
  std::vector<Cell> parts;
  for (const Topology::Id child : graphs_[graph].children(id)) {
    parts.push_back(first_cell_[graph] + child);
  }
  if (const auto* global = node.As<GlobalVar>()) {
    if (globals_ == nullptr || !globals_->contains(global->name())) {
      std::vector<std::string_view> names;
      if (globals_ != nullptr) {
        for (const auto& entry : *globals_) names.push_back(entry.first);
      }
      return AtSpan(TypeCheckError("@", global->name(), " is not defined",
                                   globals_ == nullptr ? ": there is no module" : "",
                                   DidYouMean(global->name(), names)),
                    node.span());
    }
    const size_t target = globals_->at(global->name());
    cells_.Forward(own, first_cell_[target] + graphs_[target].root());
    return absl::OkStatus();
  }
  if (node.kind() == ExprKind::kVar) return absl::OkStatus();
  if (node.kind() == ExprKind::kTuple) {
    cells_.SetParts(own, std::move(parts));
    return absl::OkStatus();
  }
  if (let != nullptr) {
    cells_.Forward(own, parts[2]);
    if (!let->var().checked_type()) {
      cells_.Forward(parts[0], parts[1]);
      return absl::OkStatus();
    }
  }
  const bool wide = parts.size() > kWide;
  if (const auto* function = node.As<Function>()) {
    if (function->ret_type()) parts.back() = cells_.Add(function->ret_type());
    cells_.SetParts(own, std::move(parts), function);
    if (!function->ret_type()) return absl::OkStatus();
  }
  ready_.push_back(static_cast<TypeCells::Task>(tasks_.size()));
  tasks_.push_back({.graph = graph, .id = id, .wide = wide});
  return absl::OkStatus();
}

absl::Status Solver::Run(TypeCells::Task index, bool guess) {
  Task& task = tasks_[index];
  task.queued = false;
  if (task.finished) return absl::OkStatus();
  const ExprNode& node = graphs_[task.graph].node(task.id);
  own_ = first_cell_[task.graph] + task.id;
  holes_.clear();
  operands_.clear();
  for (const Topology::Id child : graphs_[task.graph].children(task.id)) {
    operands_.push_back(first_cell_[task.graph] + child);
  }

  absl::Status status;
  const auto* call = node.As<Call>();
  const bool is_op_call = call != nullptr && call->op() != nullptr;
  if (call != nullptr) {
    status = is_op_call ? RunOpCall(*call) : RunFunctionCall(*call, guess);
  } else if (const auto* item = node.As<TupleGetItem>()) {
    status = RunGetItem(*item);
  } else if (node.kind() == ExprKind::kIf) {
    status = RunIf(guess);
  } else {
    // A declared type may be vaguer than the value's own, so it is only a guess at that.
    const auto* let = node.As<Let>();
    const Cell value = let != nullptr ? operands_[1] : operands_.back();
    if (guess)
      cells_.Assign(value, let ? let->var().checked_type() : node.As<Function>()->ret_type());
    status = cells_.Resolve(value, holes_).status();
  }
  if (!status.ok()) return AtSpan(status, node.span());

  task.finished = holes_.empty();
  task.wide = task.wide || holes_.size() > kWide;
  for (const Cell hole : holes_) {
    if (cells_.IsHole(hole)) {
      cells_.Wait(index, hole);
    } else if (!std::exchange(task.queued, true)) {
      ready_.push_back(index);
    }
  }
  if (guess) {
    task.may_guess = false;
  } else if (!task.finished && !is_op_call && !std::exchange(task.may_guess, true)) {
    guesses_.push_back(index);
  }
  return absl::OkStatus();
}

absl::Status Solver::ResolveAll(absl::Span<const Cell> cells, std::vector<Type>& types) {
  for (const Cell cell : cells) {
    OPFORGE_ASSIGN_OR_RETURN(types.emplace_back(), cells_.Resolve(cell, holes_));
  }
  return absl::OkStatus();
}

absl::Status Solver::RunOpCall(const Call& call) {
  // The cells of the arguments, then of the result.
  std::ranges::rotate(operands_, operands_.begin() + 1);
  operands_.back() = own_;
  std::vector<Type> types;
  types.reserve(operands_.size());
  OPFORGE_RETURN_IF_ERROR(ResolveAll(operands_, types));
  const auto values = ConstantValues(call.args());
  Premises premises(call.args());
  TypeReporter reporter(absl::MakeSpan(types), values, &premises);
  OPFORGE_RETURN_IF_ERROR(call.op()->ApplyRelation(call.attrs(), reporter));
  for (size_t i = 0; i < types.size(); ++i) cells_.Assign(operands_[i], types[i]);
  if (std::ranges::all_of(types, IsKnown)) holes_.clear();
  return absl::OkStatus();
}

absl::Status Solver::RunFunctionCall(const Call& call, bool guess) {
  const absl::Span<const Cell> args = absl::MakeSpan(operands_).subspan(1);
  OPFORGE_ASSIGN_OR_RETURN(const Type callee, cells_.Resolve(operands_[0], holes_));
  std::vector<Type> given;
  OPFORGE_RETURN_IF_ERROR(ResolveAll(args, given));
  if (holes_.empty() || (callee && callee->kind() != TypeKind::kFunc)) {
    const absl::StatusOr<Type> result = ResultOfCall(callee, given);
    const auto* global = call.callee()->As<GlobalVar>();
    if (result.ok()) cells_.Assign(own_, *result);
    return Annotate(result.status(), global != nullptr ? "@" + global->name() + ": " : "");
  }

  // What a use expects of the result tells about the arguments too, so it joins them as one more.
  OPFORGE_RETURN_IF_ERROR(ResolveAll({own_}, given));
  std::vector<Type> wanted;
  std::span<const Ref<TypeVar>> type_params;
  if (const Function* function = cells_.function(operands_[0])) {
    const absl::Span<const Cell> unfinished = cells_.parts(operands_[0]);
    const std::vector<Cell> parts(unfinished.begin(), unfinished.end());
    if (parts.size() == given.size()) {
      for (size_t i = 0; i < args.size(); ++i) cells_.Assign(parts[i], given[i]);
      if (guess) cells_.Assign(parts.back(), given.back());
    }
    OPFORGE_RETURN_IF_ERROR(ResolveAll(parts, wanted));
    type_params = function->type_params();
  } else if (callee) {
    wanted.assign(callee->As<FuncType>()->parts().begin(), callee->As<FuncType>()->parts().end());
    type_params = callee->As<FuncType>()->type_params();
  } else {
    return absl::OkStatus();
  }
  TypeBindings bindings;
  for (const Ref<TypeVar>& param : type_params) bindings.vars.emplace_back(param.get(), nullptr);
  OPFORGE_RETURN_IF_ERROR(MatchTypes(absl::MakeSpan(wanted).first(wanted.size() - 1),
                                     absl::MakeSpan(given).first(args.size()), bindings));
  // A result that does not fit is reported by whatever expected it.
  MatchTypes({wanted.back()}, {given.back()}, bindings).IgnoreError();
  for (size_t i = 0; i < args.size(); ++i) {
    if (IsKnown(given[i]) || !wanted[i]) continue;
    if (wanted[i]->has_names() && !IsBound(wanted[i], bindings, guess)) continue;
    OPFORGE_ASSIGN_OR_RETURN(const Type type, SubstituteType(wanted[i], bindings));
    cells_.Assign(args[i], type);
  }
  return absl::OkStatus();
}

absl::Status Solver::RunGetItem(const TupleGetItem& item) {
  const absl::Span<const Cell> fields = cells_.parts(operands_[0]);
  if (cells_.function(operands_[0]) == nullptr && item.index() < std::ssize(fields)) {
    const Cell field = fields[item.index()];
    cells_.Forward(own_, field);
    if (!cells_.IsHole(field)) return absl::OkStatus();
    // This node may have been given a type before its tuple was known.
    OPFORGE_ASSIGN_OR_RETURN(const Type own, cells_.Resolve(own_, holes_));
    cells_.Assign(field, own);
    holes_.clear();
    return absl::OkStatus();
  }
  OPFORGE_ASSIGN_OR_RETURN(const Type tuple, cells_.Resolve(operands_[0], holes_));
  if (!tuple) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Type field, FieldOfTuple(tuple, item.index()));
  cells_.Assign(own_, field);
  return absl::OkStatus();
}

absl::Status Solver::RunIf(bool guess) {
  cells_.Assign(operands_[0], TensorType::Scalar(DType::kBool));
  std::vector<Type> types;
  OPFORGE_RETURN_IF_ERROR(ResolveAll({operands_[1], operands_[2], own_}, types));
  if (IsKnown(types[0]) && IsKnown(types[1])) {
    OPFORGE_ASSIGN_OR_RETURN(const Type joined, JoinTypes(types[0], types[1]));
    cells_.Assign(own_, joined);
    holes_.clear();
  } else if (guess) {
    for (const Type& type : types) {
      cells_.Assign(operands_[1], type);
      cells_.Assign(operands_[2], type);
    }
  }
  return absl::OkStatus();
}

}  // namespace opforge
