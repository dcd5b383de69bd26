// PreparedOp: one op with its fields, run on data directly, with no program around it.
//
//   OPFORGE_ASSIGN_OR_RETURN(PreparedOp scale, PreparedOp::Make(*op, attrs));
//   OPFORGE_ASSIGN_OR_RETURN(Datum result, scale.Run({image}));
//
// A framework that allocates results itself asks for their types first:
//
//   OPFORGE_ASSIGN_OR_RETURN(Type type, scale.ResultType({image}));
//   OPFORGE_RETURN_IF_ERROR(scale.RunInto({image}, {borrowed_result}));
//
// The op's rule checks the arguments, but only once while their shapes repeat. An op without a
// kernel runs its body. Datum::Omitted() leaves out an optional input.

#ifndef OPFORGE_EVAL_PREPARED_OP_H_
#define OPFORGE_EVAL_PREPARED_OP_H_

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/eval/datum.h"
#include "opforge/eval/evaluate.h"
#include "opforge/ir/op.h"

namespace opforge {

class OpRunner;

// It is cheap to copy, and many threads may run it at once.
class PreparedOp {
 public:
  // Null `attrs` stand for the op's defaults.
  static absl::StatusOr<PreparedOp> Make(const Op& op, Attrs attrs = {},
                                         const PrepareOptions& options = {});
  // Runs `kernel`, which must outlive it, in place of the one that is registered.
  static absl::StatusOr<PreparedOp> Make(const Op& op, Attrs attrs, const Kernel& kernel);

  // What the rule gives. A size that depends on the data is unknown until Run.
  absl::StatusOr<Type> ResultType(absl::Span<const Datum> args) const;

  // The tensors of the result share memory with nothing else.
  absl::StatusOr<Datum> Run(absl::Span<const Datum> args) const;

  // Writes the results to the caller's tensors, one for each result and of exactly its type, and
  // null for one that is left out. They must not overlap the arguments, except that a result which
  // `aliases` an input may be that input, and is then changed in place.
  absl::Status RunInto(absl::Span<const Datum> args, absl::Span<const Tensor> results) const;

 private:
  explicit PreparedOp(std::shared_ptr<const OpRunner> runner) : runner_(std::move(runner)) {}

  static absl::StatusOr<PreparedOp> Make(const Op& op, Attrs attrs, const Kernel* kernel,
                                         const PrepareOptions& options);

  std::shared_ptr<const OpRunner> runner_;
};

}  // namespace opforge

#endif  // OPFORGE_EVAL_PREPARED_OP_H_
