// Applies the `rewrites` of schemas to a program.
//
//   OPFORGE_ASSIGN_OR_RETURN(const RewriteDescriptor* fuse, GetRewrite("llm.fuse_rms_norm"));
//   OPFORGE_ASSIGN_OR_RETURN(module, ApplyRewrites(module, {fuse}));
//
// Types are inferred first. Rewrites are then applied from the leaves up, inside functions and
// branches too, until none applies. Where several apply at one node, the first in the list wins.
// Rewrites that go on undoing each other are an error that names them. What does not change keeps
// its identity. docs/rewrites.md says what a pattern matches, and when a match is passed over.

#ifndef OPFORGE_REWRITE_APPLY_REWRITES_H_
#define OPFORGE_REWRITE_APPLY_REWRITES_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/rewrite_table.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

using Rewrites = absl::Span<const RewriteDescriptor* const>;

// In the order of the schema.
std::vector<const RewriteDescriptor*> RewritesOf(const OpSetDescriptor& op_set);
// By "<op set>.<name>", among the sets that are registered.
absl::StatusOr<const RewriteDescriptor*> GetRewrite(std::string_view name);

// One application of a rewrite.
struct Firing {
  const RewriteDescriptor* rewrite;
  // What was replaced: the first of the pattern's results.
  Expr replaced;
};

struct RewriteOptions {
  // A replacement is written in the versions of the module's op sets where that can be done. Where
  // it cannot, it is used as it is, or with `keep_versions` passed over.
  bool keep_versions = false;

  // If not null, each application is appended to it.
  std::vector<Firing>* report = nullptr;

  // Lets another pass work in step with the rewrites, so that each sees what the other has done.
  // It gets every node but the leaves, before the rewrites do and again whenever a child changes.
  // It returns the node, or a value to replace it that is built from the node's own descendants
  // and from new nodes. It answers for the effects and the span of what it returns.
  std::function<absl::StatusOr<Expr>(const Expr& node)> fold = nullptr;
};

absl::StatusOr<Expr> ApplyRewrites(const Expr& expr, Rewrites rewrites,
                                   const RewriteOptions& options = {});
absl::StatusOr<Module> ApplyRewrites(const Module& module, Rewrites rewrites,
                                     const RewriteOptions& options = {});

// Why a rewrite does not apply at a node.
struct Mismatch {
  Expr node;
  std::string reason;
};

// An entry for each node at which the rewrite does not apply, of those that call the op that its
// pattern returns. If `node` is given, only it is looked at, whatever it is.
absl::StatusOr<std::vector<Mismatch>> ExplainRewrite(const Expr& expr,
                                                     const RewriteDescriptor& rewrite,
                                                     const Expr& node = nullptr);
absl::StatusOr<std::vector<Mismatch>> ExplainRewrite(const Module& module,
                                                     const RewriteDescriptor& rewrite,
                                                     const Expr& node = nullptr);

}  // namespace opforge

#endif  // OPFORGE_REWRITE_APPLY_REWRITES_H_
