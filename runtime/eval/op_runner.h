// OpRunner: one call of an op, ready to run on real tensors.

#ifndef OPFORGE_EVAL_OP_RUNNER_H_
#define OPFORGE_EVAL_OP_RUNNER_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/dim_math.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/op.h"

namespace opforge {

class OpRunner {
 public:
  using Args = absl::Span<const Datum* const>;

  // `call` must be a typed call of an op, and outlive the runner.
  static absl::StatusOr<OpRunner> Make(const Call& call);

  // Whether the rule has seen all that it ever will: the types are static, and it wants no value
  // that is only known at run time. Run does not repeat such a rule.
  static bool IsSettled(const Call& call);
  bool is_settled() const { return settled_; }

  // `dims` gives the names in the call's attrs their numbers.
  absl::StatusOr<Datum> Run(Args args, const DimBindings& dims) const;

 private:
  explicit OpRunner(const Call& call) : call_(&call) {}

  bool HasStaticTypes(Args args) const;
  absl::StatusOr<Datum> RunKernel(Args args, const Attrs& attrs, const TypeNode& result) const;
  absl::StatusOr<Datum> RunBody(Args args, const Attrs& attrs, const Type& result) const;

  const Call* call_;
  const Kernel* kernel_ = nullptr;
  const Body* body_ = nullptr;
  bool settled_ = false;
};

// A Constant for a tensor, and a Tuple of such expressions for a tuple.
absl::StatusOr<Expr> AsExpr(const Datum& datum);

}  // namespace opforge

#endif  // OPFORGE_EVAL_OP_RUNNER_H_
