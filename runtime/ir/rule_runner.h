// How the registry runs the compiled code of an op. Each shard points to runtime/rule's CodeRunner.
//
// The caller has checked the number of arguments, and that `attrs` is of the op's struct. It also
// puts the op's name in front of an error, and the call after it.

#ifndef OPFORGE_IR_RULE_RUNNER_H_
#define OPFORGE_IR_RULE_RUNNER_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/attrs.h"
#include "opforge/core/descriptor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/known.h"
#include "opforge/ir/type_relation.h"

namespace opforge {

struct CodeRunner {
  // Checks the arguments against `op.inputs`, and runs `op.rule` as a type relation.
  absl::Status (*rule)(const OpDescriptor& op, const Attrs& attrs, TypeReporter& reporter);

  // Builds `op.body` over `args`, which all have types.
  absl::StatusOr<Expr> (*body)(const OpDescriptor& op, const Attrs& attrs,
                               absl::Span<const Expr> args);

  // Builds `code`, the downgrade of an earlier form, for a call of `op`. Null if it declines.
  absl::StatusOr<Expr> (*downgrade)(const OpDescriptor& op, const Code& code, const Attrs& attrs,
                                    absl::Span<const Expr> args);

  // Runs the op's `effects` code. It is true if that reads an argument that has no type yet.
  absl::StatusOr<bool> (*effects)(const OpDescriptor& op, const Attrs& attrs,
                                  absl::Span<const Expr> args);

  // Runs the op's `elements` code, once `reporter` has the result's type and its premises. Null if
  // nothing is known.
  Ref<KnownValue> (*elements)(const OpDescriptor& op, const Attrs& attrs, TypeReporter& reporter);
};

}  // namespace opforge

#endif  // OPFORGE_IR_RULE_RUNNER_H_
