#include "runtime/eval/plan.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "opforge/core/cancel.h"
#include "opforge/core/limits.h"
#include "opforge/eval/constants.h"
#include "opforge/passes/effects.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/infer_type.h"
#include "runtime/eval/program.h"

namespace opforge {
namespace {

constexpr size_t kMostKeptBytes = 64 << 10;

// For two constants of one type.
bool SameValue(const Datum& a, const Datum& b) {
  return a.is_tensor() ? a.tensor() == b.tensor()
                       : std::ranges::equal(a.fields(), b.fields(), SameValue);
}

bool IsFixed(const Callee& callee, size_t index) {
  return index < callee.written_args.size() && IsConstant(callee.written_args[index]);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Plan>> Plan::Make(const Callee& callee, const Attrs& attrs,
                                                       Args args, const Plan* previous) {
  auto plan = std::make_shared<Plan>();
  plan->op_ = callee.op;
  plan->attrs_ = attrs;
  OPFORGE_RETURN_IF_ERROR(plan->ApplyRule(callee, args));
  if (callee.body != nullptr) OPFORGE_RETURN_IF_ERROR(plan->CompileBody(callee, args, previous));
  return plan;
}

bool Plan::Serves(Args args) const {
  return std::ranges::equal(args, inputs_, [](const Datum* arg, const Input& input) {
    return HasType(*arg, *input.type) && (!input.value.has_value() || SameValue(*arg, input.value));
  });
}

absl::Status Plan::KeepValue(size_t index, const Datum& value) {
  std::vector<Tensor> tensors;
  AppendTensors(value, tensors);
  size_t bytes = 0;
  for (const Tensor& tensor : tensors) bytes += tensor.byte_size();
  can_be_kept_ = can_be_kept_ && bytes <= kMostKeptBytes;
  // The caller may go on to change the memory of an argument.
  OPFORGE_ASSIGN_OR_RETURN(inputs_[index].value,
                           can_be_kept_ ? Datum(value).IntoExclusive() : value);
  return absl::OkStatus();
}

absl::Status Plan::ApplyRule(const Callee& callee, Args args) {
  if (callee.written_args.size() != args.size()) {
    OPFORGE_RETURN_IF_ERROR(op_->PrepareCall(args.size(), attrs_).status());
  }
  absl::InlinedVector<Type, 8> types;
  absl::InlinedVector<const Tensor*, 8> values;
  for (const Datum* arg : args) {
    if (!arg->has_value()) return WrongKindError(op_->name(), ": an argument holds nothing");
    inputs_.push_back({types.emplace_back(arg->type())});
    values.push_back(arg->is_tensor() ? &arg->tensor() : nullptr);
  }
  types.emplace_back();
  TypeReporter reporter(absl::MakeSpan(types), values);
  OPFORGE_RETURN_IF_ERROR(op_->ApplyRelation(attrs_, reporter));
  result_ = std::move(types.back());
  if (!result_ || !result_->is_complete()) {
    return TypeCheckError(op_->name(), ": its type relation gives no result type");
  }
  if (HoldsFunction(result_)) return ValueError(op_->name(), ": an op cannot give a function");
  for (size_t i = 0; i < args.size(); ++i) {
    if (reporter.asked_for(i) && args[i]->is_tensor() && !IsFixed(callee, i)) {
      OPFORGE_RETURN_IF_ERROR(KeepValue(i, *args[i]));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Ref<Function>> Plan::TryBody(const Callee& callee, Args args) const {
  std::vector<Expr> operands;
  std::vector<Expr> params;
  for (size_t i = 0; i < args.size(); ++i) {
    const Input& input = inputs_[i];
    if (!input.is_built_in) {
      operands.push_back(params.emplace_back(Var::Make(absl::StrCat("input_", i), input.type)));
    } else if (IsFixed(callee, i)) {
      operands.push_back(callee.written_args[i]);
    } else {
      OPFORGE_ASSIGN_OR_RETURN(operands.emplace_back(),
                               AsExpr(input.value.has_value() ? input.value : *args[i]));
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(const Expr body,
                           BuildBody(*op_, *callee.body, operands, attrs_, result_));
  return Function::Make(params, body);
}

// A body reads a value from an argument that is a constant, and fails if it is none. So it needs
// exactly the values that it cannot be built without. That holds for bodies in any language.
absl::Status Plan::CompileBody(const Callee& callee, Args args, const Plan* previous) {
  std::vector<size_t> open;
  for (size_t i = 0; i < args.size(); ++i) {
    if (!IsConstant(*args[i])) continue;
    if (previous != nullptr && i < previous->inputs_.size() && !inputs_[i].value.has_value() &&
        previous->inputs_[i].value.has_value()) {
      OPFORGE_RETURN_IF_ERROR(KeepValue(i, *args[i]));
    }
    inputs_[i].is_built_in =
        IsFixed(callee, i) || args[i]->is_omitted() || inputs_[i].value.has_value();
    if (!inputs_[i].is_built_in) open.push_back(i);
  }
  absl::StatusOr<Ref<Function>> function = TryBody(callee, args);
  if (!function.ok() && !open.empty()) {
    for (const size_t i : open) inputs_[i].is_built_in = true;
    OPFORGE_RETURN_IF_ERROR(TryBody(callee, args).status());
    for (const size_t i : open) {
      inputs_[i].is_built_in = false;
      if (TryBody(callee, args).ok()) continue;
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      inputs_[i].is_built_in = true;
      OPFORGE_RETURN_IF_ERROR(KeepValue(i, *args[i]));
    }
    function = TryBody(callee, args);
  }
  OPFORGE_RETURN_IF_ERROR(function.status());
  OPFORGE_ASSIGN_OR_RETURN(Ref<Function> typed, InferType(*function));
  auto program = std::make_shared<Program>();
  const absl::Status status = Compile(std::move(typed), Module(), callee.options, *program);
  body_ = std::move(program);
  return Annotate(status, op_->name() + ": in its body: ");
}

absl::StatusOr<Datum> Plan::RunBody(absl::Span<Datum> args) const {
  thread_local int depth = 0;
  if (depth >= kMaxBodyDepth) {
    return ValueError(op_->name(), ": bodies nest more than ", kMaxBodyDepth, " deep");
  }
  absl::InlinedVector<Datum, 8> passed;
  for (size_t i = 0; i < args.size(); ++i) {
    if (!inputs_[i].is_built_in) passed.push_back(std::exchange(args[i], Datum()));
  }
  ++depth;
  const absl::Cleanup leave = [] { --depth; };
  absl::StatusOr<Datum> datum = InterpretConsuming(*body_, absl::MakeSpan(passed));
  if (!datum.ok()) return Annotate(datum.status(), op_->name() + ": in its body: ");
  return datum;
}

}  // namespace opforge
