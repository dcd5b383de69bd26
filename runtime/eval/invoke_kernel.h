// One run of a kernel: its results are laid out, it is called, and they are put together.

#ifndef OPFORGE_EVAL_INVOKE_KERNEL_H_
#define OPFORGE_EVAL_INVOKE_KERNEL_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/op.h"

namespace opforge {

// The arguments of one run of an op, and where its results may lie.
struct Operands {
  absl::Span<const Datum* const> args;
  // Whether the caller is done with the arguments, so that one which nothing else holds may be
  // overwritten.
  bool are_spent = false;
  // Empty, or a tensor of the caller's for each result.
  absl::Span<const Tensor> into = {};
};

// `result` is what the op's rule gave for these very arguments. An error names the op.
absl::StatusOr<Datum> InvokeKernel(const Op& op, const Kernel& kernel, const Attrs& attrs,
                                   const Operands& operands, const TypeNode& result);

// Appends the tensors of a tensor, or of a tuple to any depth.
template <typename List>
void AppendTensors(const Datum& datum, List& tensors) {
  if (datum.is_tensor()) tensors.push_back(datum.tensor());
  if (!datum.is_tuple()) return;
  for (const Datum& field : datum.fields()) AppendTensors(field, tensors);
}

}  // namespace opforge

#endif  // OPFORGE_EVAL_INVOKE_KERNEL_H_
