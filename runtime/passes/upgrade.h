// Moving programs between the versions of their op sets.
//
//   OPFORGE_ASSIGN_OR_RETURN(Module current, Upgrade(module));
//   OPFORGE_ASSIGN_OR_RETURN(Module older, Upgrade(module, {{"onnx", 17}}));
//
// A call of an earlier form goes up by that form's `body`, and a call goes down by the `downgrade`
// of the form that was in force then. What has neither is an error that names the op. An argument
// that the new calls ignore or reorder keeps its effects, by a let.

#ifndef OPFORGE_PASSES_UPGRADE_H_
#define OPFORGE_PASSES_UPGRADE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/ir/versions.h"

namespace opforge {

// Makes every call valid in the newest version of its set, or in the one that `targets` gives. A
// module's versions() become those targets, and for other sets the lowest that now express it.
absl::StatusOr<Expr> Upgrade(const Expr& expr, const Module::SetVersions& targets = {});
absl::StatusOr<Module> Upgrade(const Module& module, const Module::SetVersions& targets = {});

// What `call` computes, over the same arguments, in ops that are valid in this version of its set:
// `call` itself if it is. It must have a type. The cost does not depend on what lies below it.
absl::StatusOr<Expr> CallAtVersion(const Call& call, int32_t version);

// Which version SettleVersions takes when several express a program, and none is asked for.
enum class Prefer : uint8_t { kNewest, kOldest };

template <typename Program>
struct Settled {
  Program program;
  // Of each set that it calls, and of each that was asked for.
  Module::SetVersions versions;
};

// For writers, as a file has one version of each set. A set stays at its version in `at_least`, or
// in the module's versions(), unless a call needs a later one. Calls that are too old for the
// version that is taken are upgraded, and a program with none is returned as it is.
absl::StatusOr<Settled<Expr>> SettleVersions(const Expr& expr, Prefer prefer = Prefer::kNewest,
                                             const Module::SetVersions& at_least = {});
absl::StatusOr<Settled<Module>> SettleVersions(const Module& module,
                                               Prefer prefer = Prefer::kNewest,
                                               const Module::SetVersions& at_least = {});

}  // namespace opforge

#endif  // OPFORGE_PASSES_UPGRADE_H_
