#include "opforge/eval/compare.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "opforge/core/cancel.h"
#include "opforge/core/literals.h"
#include "opforge/eval/evaluate.h"
#include "opforge/eval/seeds.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/blocks.h"
#include "opforge/passes/constraints.h"
#include "runtime/eval/generate.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using Inputs = std::vector<Datum>;

// From the most telling to the safest. Any index or size can be one of the last two.
constexpr Recipe kRecipes[] = {{-1, -3, 9, true}, {-1, 0, 1, false}, {-1, 0, 1, true},
                               {0.1, 0, 1, true}, {0.1, 1, 1, true}, {0.1, 0, 0, true}};

// Where the sizes of a run start from. Names that differ get different sizes, up to `spread`.
struct Start {
  int64_t size;
  int64_t spread;
};
// Each run takes the first of its starts at which the first program works.
constexpr Start kStarts[2][3] = {{{2, 3}, {1, 1}, {16, 1}}, {{5, 3}, {8, 1}, {32, 1}}};

absl::StatusOr<Datum> RunSeeded(const Executable& executable, const Inputs& inputs, uint64_t seed) {
  const SeedScope seeded(seed);
  return executable.Run(inputs);
}

std::string InRun(const DimBindings& sizes) {
  if (sizes.empty()) return "";
  return absl::StrCat("\n  with ", absl::StrJoin(sizes, ", ", absl::PairFormatter("=")));
}

// The values of a function that have names, and that every call of it computes, in order.
absl::StatusOr<std::vector<std::pair<std::string, Expr>>> NamedValues(const ScopedGraph& graph) {
  const Blocks blocks(graph);
  const ScopedGraph::ScopeId body = blocks.first_block(graph.children(graph.root()).back());
  std::vector<bool> needs_let(graph.size());
  std::vector<std::pair<std::string, Expr>> values;
  for (Id id = 0; id < graph.size(); ++id) {
    const Expr node(&graph.node(id));
    needs_let[id] = graph.value_of(id) != ScopedGraph::kNone;
    for (const Id child : graph.children(id)) needs_let[id] = needs_let[id] || needs_let[child];
    if (node->kind() != ExprKind::kCall && node->kind() != ExprKind::kConstant) continue;
    if (needs_let[id] || blocks.first_block(id) != body || !node->span() || !node->span()->label) {
      continue;
    }
    const std::vector<std::string>& names = node->span()->label->results;
    const auto* tuple = node->checked_type()->As<TupleType>();
    for (size_t i = 0; i < std::min(names.size(), tuple != nullptr ? tuple->fields().size() : 1);
         ++i) {
      if (names[i].empty()) continue;
      values.emplace_back(names[i], node);
      if (tuple == nullptr) continue;
      OPFORGE_ASSIGN_OR_RETURN(values.back().second,
                               TupleGetItem::Make(node, static_cast<int64_t>(i)));
    }
  }
  return values;
}

// One of the two programs.
struct Side {
  // Runs it with `values` as further results. The body comes first, so that effects keep their
  // order.
  absl::StatusOr<Datum> RunFor(const ScopedGraph& graph, std::vector<Expr> values,
                               const Inputs& inputs, uint64_t seed) const {
    const Function& function = *graph.expr()->As<Function>();
    values.insert(values.begin(), function.body());
    OPFORGE_ASSIGN_OR_RETURN(const Expr all, Tuple::Make(values));
    OPFORGE_ASSIGN_OR_RETURN(const Ref<Function> probe,
                             Function::Make(function.params(), all, {.attrs = function.attrs()}));
    OPFORGE_ASSIGN_OR_RETURN(const Module probed, module.With("<probe>", probe));
    OPFORGE_ASSIGN_OR_RETURN(const Executable prepared, Executable::Prepare(probed, "<probe>"));
    return RunSeeded(prepared, inputs, seed);
  }

  const Function& function() const { return executable.function(); }

  const Module& module;
  Executable executable;
};

class Comparer {
 public:
  Comparer(Side first, Side second, const CompareOptions& options)
      : first_(std::move(first)),
        second_(std::move(second)),
        options_(options),
        random_(options.seed) {}

  absl::StatusOr<CompareReport> Run() {
    OPFORGE_RETURN_IF_ERROR(MatchParameters());
    OPFORGE_RETURN_IF_ERROR(FindNames());
    CompareReport report;
    for (size_t run = 0; run < (generated_.empty() ? 1 : 2) && !report.difference; ++run) {
      OPFORGE_ASSIGN_OR_RETURN(const std::optional<Trial> trial, FindTrial(run));
      if (!trial) continue;
      report.runs.push_back(trial->sizes);
      OPFORGE_ASSIGN_OR_RETURN(report.difference, Check(*trial));
      if (report.difference) *report.difference += InRun(trial->sizes);
    }
    if (!report.runs.empty()) return report;
    return Annotate(refusal_, generated_.empty()
                                  ? "the first program refuses the inputs: "
                                  : "the first program refuses every generated input: ");
  }

 private:
  // Inputs that the first program accepts, and what it makes of them.
  struct Trial {
    DimBindings sizes;
    Inputs inputs;
    Datum result;
  };

  absl::Status MatchParameters() {
    const size_t count = first_.function().params().size();
    if (options_.inputs.size() > count) {
      return WrongKindError("the first program takes ", count, " inputs, not ",
                            options_.inputs.size());
    }
    absl::flat_hash_map<std::string_view, size_t> positions;
    for (size_t i = 0; i < count; ++i) positions.emplace(first_.function().param(i).name(), i);
    const Function& second = second_.function();
    for (size_t i = 0; positions.size() + sources_.size() == count && i < second.params().size();
         ++i) {
      if (const auto found = positions.extract(second.param(i).name())) {
        sources_.push_back(found.mapped());
      }
    }
    if (sources_.size() == second.params().size()) return absl::OkStatus();
    if (count != second.params().size()) {
      return ValueError("the first program takes ", count, " inputs, and the second ",
                        second.params().size());
    }
    sources_.resize(count);
    std::iota(sources_.begin(), sources_.end(), 0);
    return absl::OkStatus();
  }

  // Finds which inputs to generate, and which of their names are free to choose.
  absl::Status FindNames() {
    const Function& function = first_.function();
    TypeBindings given = {options_.sizes};
    DimNames all;
    for (size_t i = 0; i < function.params().size(); ++i) {
      const Type& type = function.param(i).checked_type();
      CollectDimNames(type, all);
      const Tensor* fallback = first_.executable.default_of(i);
      const bool is_given = i < options_.inputs.size() && options_.inputs[i].has_value();
      if (!is_given && fallback == nullptr) {
        generated_.push_back(i);
        CollectDimNames(type, open_);
        continue;
      }
      const Type actual(is_given ? options_.inputs[i].type() : fallback->type().get());
      OPFORGE_RETURN_IF_ERROR(Annotate(MatchTypes({type}, {actual}, given),
                                       absl::StrCat("the input ", function.param(i).name(), ": ")));
    }
    for (const auto& [name, size] : options_.sizes) {
      if (!all.contains(name))
        return absl::NotFoundError("no input has the dim " + StringLiteral(name));
      if (!size.is_number() || size.number() < 0) return ValueError(name, " cannot be ", size);
    }
    fixed_ = std::move(given.dims);
    std::erase_if(fixed_, [](const auto& entry) { return !entry.second.is_number(); });
    std::erase_if(open_, [&](const std::string& name) { return fixed_.contains(name); });
    if (open_.empty()) return absl::OkStatus();

    OPFORGE_ASSIGN_OR_RETURN(conditions_, Constraints(first_.module));
    for (const size_t i : generated_) {
      const auto* tensor = function.param(i).checked_type()->As<TensorType>();
      for (const Dim& dim : tensor != nullptr ? tensor->shape() : std::span<const Dim>()) {
        if (dim.is_symbolic()) conditions_.push_back({Comparison::AtMost(0, dim)});
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<Trial>> FindTrial(size_t run) {
    for (const Start& start : kStarts[run]) {
      DimBindings sizes = fixed_;
      int64_t count = 0;
      for (const std::string& name : open_) sizes[name] = start.size + count++ % start.spread;
      const std::optional<DimBindings> met = MeetConditions(conditions_, std::move(sizes), open_);
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      if (!met) {
        refusal_.Update(ValueError("no sizes were found that meet its conditions, ",
                                   absl::StrJoin(conditions_, "; "), "; give some"));
        continue;
      }
      OPFORGE_ASSIGN_OR_RETURN(std::optional<Trial> trial, TryRecipes(run, *met, start.size));
      if (trial || generated_.empty()) return trial;
    }
    return std::nullopt;
  }

  // A result full of NaNs would agree with almost anything, so a finite one is preferred.
  absl::StatusOr<std::optional<Trial>> TryRecipes(size_t run, const DimBindings& sizes,
                                                  int64_t other_size) {
    std::optional<Trial> found;
    for (const Recipe& recipe : std::span(kRecipes).subspan(run)) {
      Inputs inputs = options_.inputs;
      inputs.resize(first_.function().params().size());
      for (const size_t i : generated_) {
        const Type& type = first_.function().param(i).checked_type();
        OPFORGE_ASSIGN_OR_RETURN(inputs[i], Generate(type, sizes, other_size, recipe, random_));
      }
      absl::StatusOr<Datum> result = RunSeeded(first_.executable, inputs, options_.seed);
      if (absl::IsCancelled(result.status())) return result.status();
      if (!result.ok()) refusal_.Update(Annotate(result.status(), "", InRun(sizes)));
      const bool is_finite = result.ok() && IsFinite(*result);
      if (is_finite || (result.ok() && !found))
        found = {sizes, std::move(inputs), *std::move(result)};
      if (is_finite || generated_.empty()) break;
    }
    return found;
  }

  absl::StatusOr<std::optional<std::string>> Check(const Trial& trial) const {
    Inputs inputs;
    for (const size_t source : sources_) {
      const Tensor* fallback = first_.executable.default_of(source);
      const bool lacks = !trial.inputs[source].has_value() &&
                         second_.executable.default_of(inputs.size()) == nullptr;
      inputs.push_back(lacks ? *fallback : trial.inputs[source]);
    }
    const absl::StatusOr<Datum> result = RunSeeded(second_.executable, inputs, options_.seed);
    if (absl::IsCancelled(result.status()) || absl::IsResourceExhausted(result.status()) ||
        absl::IsUnimplemented(result.status())) {
      return Annotate(result.status(), "the second program: ");
    }
    if (!result.ok()) {
      return absl::StrCat("only the second program fails: ", result.status().message());
    }
    const auto difference = FindDifference(trial.result, *result, options_.tolerance);
    if (!difference) return std::nullopt;
    // The results are known to differ, whatever becomes of the search for the cause.
    const absl::StatusOr<std::string> cause = FindCause(trial.inputs, inputs);
    if (absl::IsCancelled(cause.status())) return cause.status();
    return absl::StrCat(cause.value_or(""), "result", *difference);
  }

  // Empty, or a line about the first value of the same name in both programs that differs.
  absl::StatusOr<std::string> FindCause(const Inputs& first, const Inputs& second) const {
    OPFORGE_ASSIGN_OR_RETURN(const auto graph_a, ScopedGraph::Make(Expr(&first_.function())));
    OPFORGE_ASSIGN_OR_RETURN(const auto graph_b, ScopedGraph::Make(Expr(&second_.function())));
    OPFORGE_ASSIGN_OR_RETURN(const auto named_a, NamedValues(graph_a));
    OPFORGE_ASSIGN_OR_RETURN(const auto named_b, NamedValues(graph_b));
    const absl::flat_hash_map<std::string, Expr> by_name(named_b.begin(), named_b.end());
    std::vector<std::string> names;
    std::vector<Expr> values_a;
    std::vector<Expr> values_b;
    for (const auto& [name, value] : named_a) {
      const auto found = by_name.find(name);
      if (found == by_name.end() || found->second == value) continue;
      names.push_back(name);
      values_a.push_back(value);
      values_b.push_back(found->second);
    }
    if (names.empty()) return "";
    OPFORGE_ASSIGN_OR_RETURN(const Datum a, first_.RunFor(graph_a, values_a, first, options_.seed));
    OPFORGE_ASSIGN_OR_RETURN(const Datum b,
                             second_.RunFor(graph_b, values_b, second, options_.seed));
    for (size_t i = 0; i < names.size(); ++i) {
      const auto found = FindDifference(a.fields()[i + 1], b.fields()[i + 1], options_.tolerance);
      if (found) return absl::StrCat(StringLiteral(names[i]), *found, "\n  and then ");
    }
    return "";
  }

  Side first_;
  Side second_;
  const CompareOptions& options_;
  std::mt19937_64 random_;
  // For each parameter of the second program, that of the first.
  std::vector<size_t> sources_;
  std::vector<size_t> generated_;
  DimBindings fixed_;
  DimNames open_;
  std::vector<Condition> conditions_;
  // The first reason why the first program did not run.
  absl::Status refusal_;
};

absl::StatusOr<Side> PrepareSide(const Module& module, std::string_view which) {
  absl::StatusOr<Executable> executable = Executable::Prepare(module);
  if (executable.ok()) return Side{module, *std::move(executable)};
  return Annotate(executable.status(), absl::StrCat("the ", which, " program: "));
}

}  // namespace

absl::StatusOr<CompareReport> Compare(const Module& first, const Module& second,
                                      const CompareOptions& options) {
  for (const std::optional<double> bound : {options.tolerance.rtol, options.tolerance.atol}) {
    if (bound && !(*bound >= 0)) return ValueError("a tolerance cannot be ", *bound);
  }
  OPFORGE_ASSIGN_OR_RETURN(Side a, PrepareSide(first, "first"));
  OPFORGE_ASSIGN_OR_RETURN(Side b, PrepareSide(second, "second"));
  return Comparer(std::move(a), std::move(b), options).Run();
}

absl::StatusOr<CompareReport> Compare(const Expr& first, const Expr& second,
                                      const CompareOptions& options) {
  OPFORGE_ASSIGN_OR_RETURN(const Module a, AsModule(first));
  OPFORGE_ASSIGN_OR_RETURN(const Module b, AsModule(second));
  return Compare(a, b, options);
}

}  // namespace opforge
