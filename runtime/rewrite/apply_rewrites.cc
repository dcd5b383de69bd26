#include "opforge/rewrite/apply_rewrites.h"

#include <utility>

#include "opforge/core/errors.h"
#include "opforge/core/literals.h"
#include "opforge/ir/op_set.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/traversal.h"
#include "runtime/rewrite/driver.h"
#include "runtime/rewrite/index.h"

namespace opforge {
namespace {

using rewrite::Index;
using rewrite::PartsOf;
using rewrite::Setting;
using rewrite::SettingOf;

template <typename Program>
absl::StatusOr<std::vector<Mismatch>> Explain(const Program& program,
                                              const RewriteDescriptor& rewrite, const Expr& node) {
  OPFORGE_ASSIGN_OR_RETURN(const Index index, Index::Make({&rewrite}));
  OPFORGE_ASSIGN_OR_RETURN(const Program typed, InferType(program));
  const Setting setting = SettingOf(typed, false);
  std::vector<Mismatch> mismatches;
  for (const Expr& part : PartsOf(typed)) {
    OPFORGE_ASSIGN_OR_RETURN(const bool holds_node,
                             rewrite::AddMismatches(part, index, setting, node, mismatches));
    if (holds_node) return mismatches;
  }
  if (node) return ValueError("the node is not in the program, once that has all its types");
  return mismatches;
}

}  // namespace

std::vector<const RewriteDescriptor*> RewritesOf(const OpSetDescriptor& op_set) {
  std::vector<const RewriteDescriptor*> all;
  for (const RewriteTable* table : op_set.rewrites) {
    for (const RewriteDescriptor& rewrite : table->rewrites) all.push_back(&rewrite);
  }
  return all;
}

absl::StatusOr<const RewriteDescriptor*> GetRewrite(std::string_view name) {
  std::vector<std::string_view> names;
  if (const OpSetDescriptor* op_set = FindOpSet(name.substr(0, name.find('.')))) {
    for (const RewriteDescriptor* rewrite : RewritesOf(*op_set)) {
      if (rewrite->name == name) return rewrite;
      names.emplace_back(rewrite->name);
    }
  }
  return absl::NotFoundError(
      absl::StrCat("there is no rewrite ", StringLiteral(name), DidYouMean(name, names)));
}

absl::StatusOr<Expr> ApplyRewrites(const Expr& expr, Rewrites rewrites,
                                   const RewriteOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(const Index index, Index::Make(rewrites));
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, InferType(expr));
  const Setting setting = SettingOf(typed, options.keep_versions);
  OPFORGE_ASSIGN_OR_RETURN(const Expr result,
                           rewrite::RewriteFully(typed, index, setting, options));
  return InferType(result);
}

absl::StatusOr<Module> ApplyRewrites(const Module& module, Rewrites rewrites,
                                     const RewriteOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(const Index index, Index::Make(rewrites));
  OPFORGE_ASSIGN_OR_RETURN(Module typed, InferType(module));
  const Setting setting = SettingOf(typed, options.keep_versions);
  OPFORGE_ASSIGN_OR_RETURN(typed, MapFunctions(typed, [&](const Expr& function) {
                             return rewrite::RewriteFully(function, index, setting, options);
                           }));
  return InferType(typed);
}

absl::StatusOr<std::vector<Mismatch>> ExplainRewrite(const Expr& expr,
                                                     const RewriteDescriptor& rewrite,
                                                     const Expr& node) {
  return Explain(expr, rewrite, node);
}

absl::StatusOr<std::vector<Mismatch>> ExplainRewrite(const Module& module,
                                                     const RewriteDescriptor& rewrite,
                                                     const Expr& node) {
  return Explain(module, rewrite, node);
}

}  // namespace opforge
