#include "opforge/eval/prepared_op.h"

#include <algorithm>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "runtime/eval/op_runner.h"

namespace opforge {
namespace {

using Pointers = absl::InlinedVector<const Datum*, 8>;

Pointers PointersTo(absl::Span<const Datum> data) {
  Pointers pointers;
  for (const Datum& datum : data) pointers.push_back(&datum);
  return pointers;
}

// A body, or a kernel that shares or sizes its result, has left it somewhere else.
absl::Status Deliver(const Datum& result, const Tensor& target, size_t index) {
  if (result.is_omitted()) return absl::OkStatus();
  if (!target || !HasType(result, *target.type())) {
    return ValueError("result ", index, " is ", ToString(result.type()),
                      ", but the tensor for it is ",
                      target ? ToString(target.type().get()) : "null");
  }
  if (target.data() == result.tensor().data()) return absl::OkStatus();
  std::memmove(target.mutable_data(), result.tensor().data(), target.byte_size());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PreparedOp> PreparedOp::Make(const Op& op, Attrs attrs, const Kernel* kernel,
                                            const PrepareOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(attrs, op.PrepareCall(std::max(op.num_inputs(), 0), std::move(attrs)));
  OPFORGE_ASSIGN_OR_RETURN(OpRunner runner, OpRunner::Make(op, std::move(attrs), kernel, options));
  return PreparedOp(std::make_shared<OpRunner>(std::move(runner)));
}

absl::StatusOr<PreparedOp> PreparedOp::Make(const Op& op, Attrs attrs,
                                            const PrepareOptions& options) {
  return Make(op, std::move(attrs), nullptr, options);
}

absl::StatusOr<PreparedOp> PreparedOp::Make(const Op& op, Attrs attrs, const Kernel& kernel) {
  return Make(op, std::move(attrs), &kernel, {});
}

absl::StatusOr<Type> PreparedOp::ResultType(absl::Span<const Datum> args) const {
  OPFORGE_ASSIGN_OR_RETURN(const auto plan, runner_->PlanFor(PointersTo(args), {}));
  return plan->result();
}

absl::StatusOr<Datum> PreparedOp::Run(absl::Span<const Datum> args) const {
  OPFORGE_ASSIGN_OR_RETURN(Datum result, runner_->Run({PointersTo(args)}, {}));
  return std::move(result).IntoExclusive();
}

absl::Status PreparedOp::RunInto(absl::Span<const Datum> args,
                                 absl::Span<const Tensor> results) const {
  if (std::ranges::any_of(results, [](const Tensor& result) {
        return result && result.dtype() == DType::kString;
      })) {
    return ValueError("strings cannot be written to a tensor of the caller's");
  }
  OPFORGE_ASSIGN_OR_RETURN(const Datum result,
                           runner_->Run({.args = PointersTo(args), .into = results}, {}));
  const std::span<const Datum> parts = result.is_tuple() ? result.fields() : std::span(&result, 1);
  if (parts.size() != results.size()) {
    return ValueError("the op gives ", parts.size(), " results, not ", results.size());
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    OPFORGE_RETURN_IF_ERROR(Deliver(parts[i], results[i], i));
  }
  return absl::OkStatus();
}

}  // namespace opforge
