// One sweep of the rewrite driver does nearly all the work. The passes that know about functions,
// lets and branches run around it, and only on a program that has those.

#include "opforge/rewrite/simplify.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "opforge/core/errors.h"
#include "opforge/eval/fold_constants.h"
#include "opforge/passes/eliminate.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/inline_functions.h"
#include "opforge/passes/partition.h"
#include "opforge/passes/scoped_pass.h"
#include "runtime/rewrite/driver.h"
#include "runtime/rewrite/index.h"
#include "runtime/rewrite/reducer.h"

namespace opforge {
namespace {

using rewrite::Index;
using OpSets = std::vector<const OpSetDescriptor*>;

// A further round only finds what a let or a branch had hidden from the one before.
constexpr int kMaxRounds = 8;

bool IsSame(const Expr& a, const Expr& b) { return a == b; }
bool IsSame(const Module& a, const Module& b) { return a.functions() == b.functions(); }

// The graph of each function of a program, and what they hold.
struct Contents {
  void Add(const ScopedGraph& graph);

  std::vector<ScopedGraph> graphs;
  OpSets sets;
  int64_t constant_bytes = 0;
  bool calls_functions = false;
  bool has_lets = false;
  // Whether it has an If, or a Function below the outermost.
  bool has_blocks = false;
};

void Contents::Add(const ScopedGraph& graph) {
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    if (const auto* op = node.As<Op>()) {
      if (op->op_set() != nullptr && std::ranges::count(sets, op->op_set()) == 0) {
        sets.push_back(op->op_set());
      }
    } else if (const auto* constant = node.As<Constant>()) {
      constant_bytes += static_cast<int64_t>(constant->data().byte_size());
    } else if (const auto* call = node.As<Call>()) {
      calls_functions |= call->op() == nullptr;
    }
    has_lets |= node.kind() == ExprKind::kLet;
    has_blocks |=
        node.kind() == ExprKind::kIf || (node.kind() == ExprKind::kFunction && id != graph.root());
  }
}

template <typename Program>
absl::StatusOr<Contents> ContentsOf(const Program& program) {
  Contents contents;
  for (const Expr& part : rewrite::PartsOf(program)) {
    OPFORGE_ASSIGN_OR_RETURN(ScopedGraph graph, ScopedGraph::Make(part));
    contents.Add(contents.graphs.emplace_back(std::move(graph)));
  }
  contents.calls_functions |= contents.graphs.size() > 1;
  std::ranges::sort(contents.sets, {}, [](const auto* set) { return std::string_view(set->name); });
  return contents;
}

// InferType, but without going over a module that plainly has all its types.
absl::StatusOr<Expr> Typed(const Expr& expr) { return InferType(expr); }

absl::StatusOr<Module> Typed(const Module& module) {
  const auto is_settled = [](const auto& entry) {
    const Function& function = *entry.second;
    return function.is_typed() && !function.has_globals() && !function.has_dims_in_attrs();
  };
  return std::ranges::all_of(module.functions(), is_settled) ? module : InferType(module);
}

// RunPass, on graphs that are at hand.
absl::StatusOr<Expr> RunOn(const Expr& /*expr*/, const Contents& contents, ScopedPass pass) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr result,
                           pass(contents.graphs[0], Effects(contents.graphs[0], nullptr)));
  return Typed(result);
}

absl::StatusOr<Module> RunOn(const Module& module, const Contents& contents, ScopedPass pass) {
  const FunctionNames globals = FunctionsWithEffects(module);
  auto graph = contents.graphs.begin();
  OPFORGE_ASSIGN_OR_RETURN(const Module result, MapFunctions(module, [&](const Expr& /*function*/) {
                             const ScopedGraph& own = *graph++;
                             return pass(own, Effects(own, &globals));
                           }));
  return Typed(result);
}

// Whether the rewrite builds only ops that this version of its set lacks, so that matching it is in
// vain.
bool IsTooNew(const RewriteDescriptor& rewrite, const OpSetDescriptor& set, int version) {
  const auto is_lacking = [&](const char* name) {
    const Op* op = Op::Find(name);
    return op != nullptr && op->op_set() == &set && Op::Find(name, version) == nullptr;
  };
  return std::ranges::all_of(rewrite.patterns, [&](const Pattern& pattern) {
    return !pattern.builds.empty() && std::ranges::all_of(pattern.builds, is_lacking);
  });
}

// Op sets are never unloaded, so each index is made once.
absl::StatusOr<const Index*> SimplifyingRewritesOf(const OpSets& sets,
                                                   const Module::SetVersions& versions) {
  static std::mutex mutex;
  static auto* const indices =
      new std::map<std::vector<std::pair<const OpSetDescriptor*, int>>, Index>;
  std::vector<std::pair<const OpSetDescriptor*, int>> key;
  for (const OpSetDescriptor* set : sets) {
    const auto version = versions.find(std::string_view(set->name));
    key.emplace_back(set, version != versions.end() ? version->second : set->version);
  }
  const std::lock_guard lock(mutex);
  if (const auto found = indices->find(key); found != indices->end()) return &found->second;
  std::vector<const RewriteDescriptor*> rewrites;
  for (const auto& [set, version] : key) {
    for (const RewriteDescriptor* rewrite : RewritesOf(*set)) {
      if (rewrite->simplifies && !IsTooNew(*rewrite, *set, version)) rewrites.push_back(rewrite);
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(Index index, Index::Make(rewrites));
  return &indices->emplace(std::move(key), std::move(index)).first->second;
}

const Function* FunctionOf(const Expr& /*expr*/, const Expr& callee) {
  return callee->As<Function>();
}

const Function* FunctionOf(const Module& module, const Expr& callee) {
  const auto* global = callee->As<GlobalVar>();
  return global != nullptr ? module.functions().at(global->name()).get() : callee->As<Function>();
}

// Brings as much of the program as it can into one graph without variables.
template <typename Program>
absl::Status Flatten(Program& program, Contents& contents) {
  const auto take = [&](absl::StatusOr<Program> next) -> absl::Status {
    if (!next.ok() || IsSame(*next, program)) return next.status();
    program = *std::move(next);
    OPFORGE_ASSIGN_OR_RETURN(contents, ContentsOf(program));
    return absl::OkStatus();
  };
  const auto calls_region = [&](const Call& call) {
    const Function* function = FunctionOf(program, call.callee());
    return function != nullptr && function->GetAttribute(kRegionAttr) != nullptr;
  };
  if (contents.calls_functions)
    OPFORGE_RETURN_IF_ERROR(take(InlineFunctions(program, calls_region)));
  if (contents.calls_functions || contents.has_lets) {
    OPFORGE_RETURN_IF_ERROR(take(EliminateDeadCode(program)));
  }
  if (!contents.has_lets && !contents.has_blocks) return absl::OkStatus();
  // Calls are left to the sweep, which knows what they may add to the constants.
  OPFORGE_RETURN_IF_ERROR(take(FoldConstants(program, {.keep = [](const Call&) { return true; }})));
  return take(EliminateCommonSubexpressions(program));
}

template <typename Program>
absl::StatusOr<Program> SimplifyFully(const Program& given, const SimplifyOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(Program program, Typed(given));
  OPFORGE_ASSIGN_OR_RETURN(Contents contents, ContentsOf(program));
  rewrite::Allowance allowance(contents.constant_bytes);
  for (int round = 0; round < kMaxRounds; ++round) {
    OPFORGE_RETURN_IF_ERROR(Flatten(program, contents));
    const rewrite::Setting setting = rewrite::SettingOf(program, true);
    OPFORGE_ASSIGN_OR_RETURN(const Index* index,
                             SimplifyingRewritesOf(contents.sets, setting.versions));
    const auto sweep = [&](const ScopedGraph& graph, const Effects& effects) {
      return rewrite::Sweep(graph, effects, allowance, *index, setting, options.report);
    };
    OPFORGE_ASSIGN_OR_RETURN(Program swept, RunOn(program, contents, sweep));
    if (IsSame(swept, program)) break;
    program = std::move(swept);
    if (!contents.calls_functions && !contents.has_lets && !contents.has_blocks) break;
    OPFORGE_ASSIGN_OR_RETURN(contents, ContentsOf(program));
  }
  return program;
}

}  // namespace

absl::StatusOr<Expr> Simplify(const Expr& expr, const SimplifyOptions& options) {
  return SimplifyFully(expr, options);
}

absl::StatusOr<Module> Simplify(const Module& module, const SimplifyOptions& options) {
  return SimplifyFully(module, options);
}

}  // namespace opforge
