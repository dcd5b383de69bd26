#include "opforge/passes/expand_bodies.h"

#include <algorithm>
#include <vector>

#include "opforge/core/limits.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/traversal.h"

namespace opforge {
namespace {

absl::StatusOr<Expr> Expand(const Expr& expr, BodyFilter filter, int depth);

// The body is built over stand-ins for the arguments, so that expanding it further does not walk
// the whole program again.
absl::StatusOr<Expr> ExpandFully(const Call& call, const Body& body, BodyFilter filter, int depth) {
  if (depth >= kMaxBodyDepth) {
    return ValueError(call.op()->name(), ": bodies nest more than ", kMaxBodyDepth, " deep");
  }
  std::vector<Expr> stand_ins;
  for (const Expr& arg : call.args()) {
    stand_ins.push_back(arg->kind() == ExprKind::kConstant ? arg
                                                           : Var::Make("", arg->checked_type()));
  }
  OPFORGE_ASSIGN_OR_RETURN(
      Expr built, BuildBody(*call.op(), body, stand_ins, call.attrs(), call.checked_type()));
  OPFORGE_ASSIGN_OR_RETURN(built, Expand(built, filter, depth + 1));
  return Rewrite(built, [&](const Expr& node) -> absl::StatusOr<Expr> {
    const auto found = std::ranges::find(stand_ins, node);
    return found != stand_ins.end() ? call.args()[found - stand_ins.begin()] : node;
  });
}

absl::StatusOr<Expr> Expand(const Expr& expr, BodyFilter filter, int depth) {
  const GenericOpMap bodies = Op::GetGenericAttr(kBodyAttr);
  return Rewrite(expr, [&](const Expr& node) -> absl::StatusOr<Expr> {
    const auto* call = node->As<Call>();
    const Value* body = call != nullptr ? bodies[call->callee()] : nullptr;
    if (body == nullptr || !filter(*call)) return node;
    absl::StatusOr<Expr> expanded = ExpandFully(*call, *body->As<Body>(), filter, depth);
    if (!expanded.ok()) return AtSpan(expanded.status(), call->span());
    return expanded;
  });
}

}  // namespace

absl::StatusOr<Expr> BuildBody(const Op& op, const Body& body, absl::Span<const Expr> args,
                               const Attrs& attrs, const Type& result) {
  absl::StatusOr<Expr> built = body(args, attrs);
  if (built.ok()) built = InferType(*built);
  if (built.ok() && !UnifyTypes(result, (*built)->checked_type()).ok()) {
    built = TypeCheckError("it gives ", ToString((*built)->checked_type()), ", but the rule gives ",
                           ToString(result));
  }
  if (built.ok()) return built;
  return Annotate(built.status(), op.name() + ": in its body: ");
}

absl::StatusOr<Expr> ExpandBodies(const Expr& expr, BodyFilter filter) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, InferType(expr));
  return Expand(typed, filter, 0);
}

absl::StatusOr<Expr> ExpandBodies(const Expr& expr) {
  return ExpandBodies(expr, [](const Call&) { return true; });
}

absl::StatusOr<Module> ExpandBodies(const Module& module) {
  OPFORGE_ASSIGN_OR_RETURN(Module typed, InferType(module));
  OPFORGE_ASSIGN_OR_RETURN(
      typed, MapFunctions(typed, [](const Expr& function) { return ExpandBodies(function); }));
  return InferType(typed);
}

}  // namespace opforge
