#include "runtime/eval/op_runner.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "opforge/passes/substitute.h"

namespace opforge {
namespace {

constexpr size_t kMostPlans = 8;

}  // namespace

bool RunsAsBody(const Op& op, const PrepareOptions& options) {
  return (options.prefer_bodies || Op::GetGenericAttr(kKernelAttr)[op] == nullptr) &&
         Op::GetGenericAttr(kBodyAttr)[op] != nullptr;
}

bool OpRunner::IsSettled(const Call& call) {
  absl::InlinedVector<Type, 8> types;
  for (const Expr& arg : call.args()) {
    if (!arg->checked_type()->is_static()) return false;
    types.push_back(arg->checked_type());
  }
  if (!call.checked_type()->is_static() || call.attrs().has_named_dims()) return false;
  types.emplace_back();
  const auto values = ConstantValues(call.args());
  TypeReporter reporter(absl::MakeSpan(types), values);
  return call.op()->ApplyRelation(call.attrs(), reporter).ok() && !reporter.missed_value();
}

absl::Status OpRunner::Choose(const Op& op) {
  callee_.op = &op;
  if (kernel_ == nullptr && RunsAsBody(op, callee_.options)) {
    callee_.body = Op::GetGenericAttr(kBodyAttr)[op]->As<Body>();
  } else if (kernel_ == nullptr) {
    const Value* kernel = Op::GetGenericAttr(kKernelAttr)[op];
    if (kernel == nullptr) {
      return absl::UnimplementedError(op.name() + " cannot run: it has no kernel and no body");
    }
    kernel_ = kernel->As<Kernel>();
  }
  wants_spent_args_ =
      kernel_ == nullptr ||
      std::ranges::any_of(op.outputs(), [](const Output& output) { return output.aliases >= 0; });
  if (kernel_ == nullptr || call_ == nullptr || !IsSettled(*call_)) {
    attrs_have_names_ = attrs_.has_named_dims();
    plans_ = std::make_unique<Plans>();
  }
  return absl::OkStatus();
}

absl::StatusOr<OpRunner> OpRunner::Make(const Call& call, const PrepareOptions& options) {
  OpRunner runner;
  runner.call_ = &call;
  runner.attrs_ = call.attrs();
  runner.callee_.written_args = call.args();
  runner.callee_.options = options;
  OPFORGE_RETURN_IF_ERROR(runner.Choose(*call.op()));
  return runner;
}

absl::StatusOr<OpRunner> OpRunner::Make(const Op& op, Attrs attrs, const Kernel* kernel,
                                        const PrepareOptions& options) {
  OpRunner runner;
  runner.kernel_ = kernel;
  runner.attrs_ = std::move(attrs);
  runner.callee_.options = options;
  OPFORGE_RETURN_IF_ERROR(runner.Choose(op));
  return runner;
}

bool OpRunner::HasStaticTypes(absl::Span<const Datum* const> args) const {
  return std::ranges::equal(args, call_->args(), [](const Datum* datum, const Expr& arg) {
    return HasType(*datum, *arg->checked_type());
  });
}

absl::StatusOr<std::shared_ptr<const Plan>> OpRunner::PlanFor(absl::Span<const Datum* const> args,
                                                              const DimBindings& dims) const {
  Attrs bound;
  if (attrs_have_names_) {
    OPFORGE_ASSIGN_OR_RETURN(bound, BindDims(attrs_, dims));
  }
  const Attrs& attrs = attrs_have_names_ ? bound : attrs_;
  std::shared_ptr<const Plan> previous;
  if (plans_ != nullptr) {
    const std::scoped_lock lock(plans_->mutex);
    auto& latest = plans_->latest;
    for (auto plan = latest.begin(); plan != latest.end(); ++plan) {
      if (!(*plan)->Serves(args) || (attrs_have_names_ && (*plan)->attrs() != attrs)) continue;
      std::rotate(latest.begin(), plan, plan + 1);
      return latest.front();
    }
    if (!latest.empty()) previous = latest.front();
  }
  OPFORGE_ASSIGN_OR_RETURN(std::shared_ptr<const Plan> plan,
                           Plan::Make(callee_, attrs, args, previous.get()));
  if (plans_ == nullptr || !plan->can_be_kept()) return plan;
  // It is freed after the lock, since it may hold memory of Python's.
  std::shared_ptr<const Plan> oldest;
  const std::scoped_lock lock(plans_->mutex);
  auto& latest = plans_->latest;
  latest.insert(latest.begin(), plan);
  if (latest.size() > kMostPlans) {
    oldest = std::move(latest.back());
    latest.pop_back();
  }
  return plan;
}

absl::StatusOr<Datum> OpRunner::Run(const Operands& operands, const DimBindings& dims) const {
  if (is_settled() && HasStaticTypes(operands.args)) {
    return InvokeKernel(*callee_.op, *kernel_, attrs_, operands, *call_->checked_type());
  }
  OPFORGE_ASSIGN_OR_RETURN(const auto plan, PlanFor(operands.args, dims));
  if (kernel_ != nullptr) {
    return InvokeKernel(*callee_.op, *kernel_, plan->attrs(), operands, *plan->result());
  }
  absl::InlinedVector<Datum, 8> copies;
  for (const Datum* arg : operands.args) copies.push_back(*arg);
  return plan->RunBody(absl::MakeSpan(copies));
}

absl::StatusOr<Datum> OpRunner::Consume(absl::Span<Datum> args, const DimBindings& dims) const {
  absl::InlinedVector<const Datum*, 8> pointers;
  for (const Datum& arg : args) pointers.push_back(&arg);
  if (kernel_ != nullptr) {
    absl::StatusOr<Datum> result = Run({.args = pointers, .are_spent = true}, dims);
    std::ranges::fill(args, Datum());
    return result;
  }
  OPFORGE_ASSIGN_OR_RETURN(const auto plan, PlanFor(pointers, dims));
  return plan->RunBody(args);
}

}  // namespace opforge
