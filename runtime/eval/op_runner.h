// OpRunner: one call of an op, ready to run on real data.
//
// A run needs the type that the op's rule gives for the real arguments and, for an op without a
// kernel, its body built for them. That is a Plan. The runner keeps its latest plans, so a program
// whose sizes repeat runs no rule and builds no body again.

#ifndef OPFORGE_EVAL_OP_RUNNER_H_
#define OPFORGE_EVAL_OP_RUNNER_H_

#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/dim_math.h"
#include "opforge/eval/datum.h"
#include "opforge/eval/evaluate.h"
#include "opforge/ir/op.h"
#include "runtime/eval/invoke_kernel.h"
#include "runtime/eval/plan.h"

namespace opforge {

class OpRunner {
 public:
  // `call` must be a typed call of an op, and outlive the runner.
  static absl::StatusOr<OpRunner> Make(const Call& call, const PrepareOptions& options = {});
  // For any arguments. `attrs` is as PrepareCall gives it. `kernel` is null for the op's own.
  static absl::StatusOr<OpRunner> Make(const Op& op, Attrs attrs, const Kernel* kernel,
                                       const PrepareOptions& options);

  // Whether the rule has seen all that it ever will: the types are static, and it wants no value
  // that is only known at run time. Run does not repeat such a rule.
  static bool IsSettled(const Call& call);
  // Whether it calls a kernel, with a rule that is settled.
  bool is_settled() const { return plans_ == nullptr; }

  // Whether it may save a copy if it is given its arguments to use up.
  bool wants_spent_args() const { return wants_spent_args_; }

  // `dims` gives the names in the attrs their numbers.
  absl::StatusOr<Datum> Run(const Operands& operands, const DimBindings& dims) const;
  // The same, but it empties `args`.
  absl::StatusOr<Datum> Consume(absl::Span<Datum> args, const DimBindings& dims) const;

  absl::StatusOr<std::shared_ptr<const Plan>> PlanFor(absl::Span<const Datum* const> args,
                                                      const DimBindings& dims) const;

 private:
  struct Plans {
    std::mutex mutex;
    // The one that was used last is first.
    std::vector<std::shared_ptr<const Plan>> latest;
  };

  OpRunner() = default;

  absl::Status Choose(const Op& op);
  bool HasStaticTypes(absl::Span<const Datum* const> args) const;

  Callee callee_;
  const Call* call_ = nullptr;
  const Kernel* kernel_ = nullptr;
  Attrs attrs_;
  bool attrs_have_names_ = false;
  bool wants_spent_args_ = false;
  std::unique_ptr<Plans> plans_;
};

// Whether a call of `op` would run through its body.
bool RunsAsBody(const Op& op, const PrepareOptions& options);

}  // namespace opforge

#endif  // OPFORGE_EVAL_OP_RUNNER_H_
