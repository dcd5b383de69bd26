#include "opforge/passes/upgrade.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opforge/core/limits.h"
#include "opforge/ir/op.h"
#include "opforge/ir/op_set.h"
#include "opforge/ir/rule_runner.h"
#include "opforge/passes/expand_bodies.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/replacement.h"
#include "opforge/passes/scoped_pass.h"
#include "opforge/passes/topology.h"
#include "opforge/passes/traversal.h"

namespace opforge {
namespace {

using SetVersions = Module::SetVersions;

// Null unless `node` calls an op from a schema.
const OpSetDescriptor* SetOf(const ExprNode& node) {
  const auto* call = node.As<Call>();
  return call != nullptr && call->op() != nullptr ? call->op()->op_set() : nullptr;
}

absl::Status CannotConvert(const Call& call, int32_t version, std::string_view reason) {
  std::vector<Type> types;
  for (const Expr& arg : call.args()) types.push_back(arg->checked_type());
  const Op& op = *call.op();
  return ValueError(op.name(), " cannot be expressed in version ", version, " of the op set ",
                    op.op_set()->name, ": ", reason, "\n  in ",
                    op.DescribeCall(types, call.attrs()));
}

// Whether the two forms run the same kernel on the same inputs and attrs.
bool ComputeAlike(const OpDescriptor& a, const OpDescriptor& b) {
  return a.kernel != nullptr && a.kernel == b.kernel && a.attrs_type == b.attrs_type &&
         a.inputs.size() == b.inputs.size();
}

// The call in its set's current ops. `version` is the one that is wanted, for messages.
absl::StatusOr<Expr> StepUp(const Call& call, int32_t version) {
  const Op& op = *call.op();
  const Op& newest = op.newest();
  if (const Value* body = Op::GetGenericAttr(kBodyAttr)[op]) {
    return BuildBody(op, *body->As<Body>(), call.args(), call.attrs(), call.checked_type());
  }
  if (&op != &newest && ComputeAlike(*op.info().descriptor, *newest.info().descriptor)) {
    const Body same = [&](absl::Span<const Expr> args, const Attrs& attrs) -> absl::StatusOr<Expr> {
      return Call::Make(Expr(&newest), args, attrs);
    };
    return BuildBody(op, same, call.args(), call.attrs(), call.checked_type());
  }
  const Versions versions = VersionsOf(call);
  if (versions.empty()) return CannotConvert(call, version, "no one version has all that it uses");
  return CannotConvert(call, version,
                       absl::StrCat("this call is valid only before version ", versions.until,
                                    ", and has no body to upgrade it by"));
}

// A call of a newest form in the ops of the earlier form that is in force at `version`.
absl::StatusOr<Expr> StepDown(const Call& call, int32_t version) {
  const Op& op = *call.op();
  const Op* form = Op::Find(op.name(), version);
  Expr built;
  if (form != nullptr && form->extras().downgrade != nullptr) {
    absl::StatusOr<Expr> made = op.info().runner->downgrade(
        *op.info().descriptor, *form->extras().downgrade, call.attrs(), call.args());
    if (!made.ok()) return CannotConvert(call, version, made.status().message());
    built = *std::move(made);
  }
  if (!built) {
    return CannotConvert(call, version,
                         absl::StrCat("this call needs version ", VersionsOf(call).since));
  }
  const Body given = [&](absl::Span<const Expr>, const Attrs&) { return built; };
  return BuildBody(op, given, call.args(), call.attrs(), call.checked_type());
}

// The arguments that may run effects, as far as can be told without the program around the call.
std::vector<Expr> ArgumentsWithEffects(const Call& call) {
  std::vector<Expr> found;
  for (const Expr& arg : call.args()) {
    const bool may_run = arg->has_effects() || arg->has_globals();
    if (may_run && std::ranges::find(found, arg) == found.end()) found.push_back(arg);
  }
  return found;
}

// The effects of the call's own arguments are left to the caller, who may know more about them.
absl::StatusOr<Expr> Convert(const Call& call, int32_t version, int depth) {
  const Versions versions = VersionsOf(call);
  if (versions.Contains(version)) return Expr(&call);
  if (depth >= kMaxBodyDepth) return CannotConvert(call, version, "its bodies never arrive there");
  const Op& op = *call.op();
  // The way down starts from the newest form.
  const bool up = version >= versions.until || (&op != &op.newest() && version < op.since());
  OPFORGE_ASSIGN_OR_RETURN(const Expr step, up ? StepUp(call, version) : StepDown(call, version));
  return RewriteAbove(step, call.args(), [&](const Expr& node) -> absl::StatusOr<Expr> {
    if (SetOf(*node) != op.op_set()) return node;
    const Call& inner = *node->As<Call>();
    OPFORGE_ASSIGN_OR_RETURN(Expr converted, Convert(inner, version, depth + 1));
    if (converted == node) return node;
    return KeepEffectsOf(inner, ArgumentsWithEffects(inner), std::move(converted));
  });
}

Topology GraphOf(const Expr& expr) { return Topology(*expr); }

Topology GraphOf(const Module& module) {
  std::vector<Expr> functions;
  for (const auto& [name, function] : module.functions()) functions.emplace_back(function);
  return Topology(functions);
}

// For each set, the versions in which all of its calls are valid. If there are none, `since` is
// still the latest that a call needs.
template <typename Program>
std::map<const OpSetDescriptor*, Versions> Survey(const Program& program) {
  std::map<const OpSetDescriptor*, Versions> survey;
  const Topology graph = GraphOf(program);
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    if (const OpSetDescriptor* set = SetOf(graph.node(id))) {
      Versions& versions = survey[set];
      versions = versions & VersionsOf(*graph.node(id).template As<Call>());
    }
  }
  return survey;
}

absl::Status CheckExist(const SetVersions& versions) {
  for (const auto& [name, version] : versions) {
    const OpSetDescriptor* set = FindOpSet(name);
    if (set == nullptr) return absl::NotFoundError("the op set " + name + " is not loaded");
    if (version < 1 || version > set->version) {
      return ValueError("the op set ", name, " has versions 1 to ", set->version, ", not ",
                        version);
    }
  }
  return absl::OkStatus();
}

// Replaces each call that is not valid in its set's target. With `may_overshoot`, one that cannot
// arrive there goes up as far as its body takes it.
template <typename Program>
absl::StatusOr<Program> ConvertAll(const Program& program, const SetVersions& targets,
                                   bool may_overshoot) {
  const auto convert = [&](const Call& call) -> absl::StatusOr<Expr> {
    const int32_t version = targets.find(SetOf(call)->name)->second;
    absl::StatusOr<Expr> converted = Convert(call, version, 0);
    if (!converted.ok() && may_overshoot) converted = StepUp(call, version);
    if (!converted.ok()) return AtSpan(converted.status(), call.span());
    return InheritSpan(call, *converted);
  };
  const auto pass = [&](const ScopedGraph& graph, const Effects& effects) -> absl::StatusOr<Expr> {
    std::vector<Expr> mapped(graph.size());
    for (Topology::Id id = 0; id < graph.size(); ++id) {
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], Rebuild(graph, id, mapped));
      if (SetOf(*mapped[id]) == nullptr) continue;
      const Ref<Call> call(mapped[id]->As<Call>());
      OPFORGE_ASSIGN_OR_RETURN(Expr converted, convert(*call));
      if (converted == mapped[id]) continue;
      std::vector<Expr> first;
      for (size_t i = 0; i < call->args().size(); ++i) {
        if (effects.Runs(id, i + 1)) first.push_back(call->args()[i]);
      }
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], KeepEffectsOf(*call, first, std::move(converted)));
    }
    return std::move(mapped.back());
  };
  OPFORGE_ASSIGN_OR_RETURN(const Program converted, RunPass(program, pass));
  return InferType(converted);
}

// A body may call other sets, at versions of their own, so it can take several rounds.
// `choose(set, valid)` gives a set's target, knowing the versions in which its calls are valid.
template <typename Program, typename Choose>
absl::StatusOr<Settled<Program>> ConvertUntilValid(Program program, bool may_overshoot,
                                                   const Choose& choose) {
  for (int round = 0; round < kMaxBodyDepth; ++round) {
    SetVersions targets;
    bool valid = true;
    for (const auto& [set, versions] : Survey(program)) {
      const int32_t target = targets[set->name] = choose(*set, versions);
      valid = valid && versions.Contains(target);
    }
    if (valid) return Settled<Program>{std::move(program), std::move(targets)};
    OPFORGE_ASSIGN_OR_RETURN(program, ConvertAll(program, targets, may_overshoot));
  }
  return ValueError("the program is still of mixed versions after ", kMaxBodyDepth, " upgrades");
}

template <typename Program>
absl::StatusOr<Settled<Program>> Settle(const Program& program, Prefer prefer,
                                        SetVersions at_least) {
  const auto choose = [&](const OpSetDescriptor& set, Versions valid) {
    const auto floor = at_least.find(set.name);
    if (floor != at_least.end()) {
      return std::max<int32_t>(valid.since, std::min(floor->second, set.version));
    }
    if (prefer == Prefer::kOldest || valid.empty()) return int32_t{valid.since};
    return std::min<int32_t>(valid.until - 1, set.version);
  };
  OPFORGE_ASSIGN_OR_RETURN(Settled<Program> settled, ConvertUntilValid(program, true, choose));
  settled.versions.merge(at_least);
  return settled;
}

template <typename Program>
absl::StatusOr<Program> UpgradeProgram(const Program& program, const SetVersions& targets) {
  OPFORGE_RETURN_IF_ERROR(CheckExist(targets));
  const auto choose = [&](const OpSetDescriptor& set, Versions) {
    const auto target = targets.find(set.name);
    return target != targets.end() ? target->second : set.version;
  };
  OPFORGE_ASSIGN_OR_RETURN(Settled<Program> settled, ConvertUntilValid(program, false, choose));
  return std::move(settled.program);
}

}  // namespace

absl::StatusOr<Expr> Upgrade(const Expr& expr, const SetVersions& targets) {
  if (!expr) return WrongKindError("the expression is null");
  return UpgradeProgram(expr, targets);
}

absl::StatusOr<Module> Upgrade(const Module& module, const SetVersions& targets) {
  OPFORGE_ASSIGN_OR_RETURN(const Module upgraded, UpgradeProgram(module, targets));
  SetVersions versions = module.versions();
  for (const auto& [set, valid] : Survey(upgraded)) {
    const auto found = versions.find(set->name);
    if (found != versions.end()) found->second = std::max<int32_t>(found->second, valid.since);
  }
  for (const auto& [name, version] : targets) versions[name] = version;
  return Module::Make(upgraded.functions(), upgraded.attrs(), std::move(versions));
}

absl::StatusOr<Expr> CallAtVersion(const Call& call, int32_t version) {
  if (SetOf(call) == nullptr) return Expr(&call);
  if (!call.checked_type()) return TypeCheckError(call.op()->name(), ": the call has no type yet");
  OPFORGE_RETURN_IF_ERROR(CheckExist({{SetOf(call)->name, version}}));
  OPFORGE_ASSIGN_OR_RETURN(Expr converted, Convert(call, version, 0));
  if (converted.get() == &call) return converted;
  OPFORGE_ASSIGN_OR_RETURN(Expr placed, InheritSpan(call, converted));
  return KeepEffectsOf(call, ArgumentsWithEffects(call), std::move(placed));
}

absl::StatusOr<Settled<Expr>> SettleVersions(const Expr& expr, Prefer prefer,
                                             const SetVersions& at_least) {
  if (!expr) return WrongKindError("the expression is null");
  return Settle(expr, prefer, at_least);
}

absl::StatusOr<Settled<Module>> SettleVersions(const Module& module, Prefer prefer,
                                               const SetVersions& at_least) {
  SetVersions floors = module.versions();
  for (const auto& [name, version] : at_least) floors[name] = std::max(floors[name], version);
  OPFORGE_ASSIGN_OR_RETURN(Settled<Module> settled, Settle(module, prefer, std::move(floors)));
  OPFORGE_ASSIGN_OR_RETURN(
      settled.program, Module::Make(settled.program.functions(), module.attrs(), settled.versions));
  return settled;
}

}  // namespace opforge
