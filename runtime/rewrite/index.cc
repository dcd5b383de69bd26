#include "runtime/rewrite/index.h"

#include <algorithm>
#include <map>
#include <utility>

#include "opforge/core/errors.h"

namespace opforge::rewrite {
namespace {

using Kind = PatternNode::Kind;

absl::Status PrepareFields(Rule& rule, Part part,
                           std::map<int, std::pair<Part, const Field*>>& variables) {
  Rule::Call& call = rule.calls[part];
  const AttrsType& type = *call.op->attrs_type();
  AttrsBuilder& expected = call.expected.emplace(type);
  if (type.fields.empty()) return absl::OkStatus();
  call.expected_data = static_cast<char*>(expected.Mutable(0)) - type.fields[0].offset;
  std::vector<bool> is_free(type.fields.size());
  for (const uint32_t unused : call.op->unused_fields()) is_free[unused] = true;
  for (const PatternField& given : rule.node(part).fields) {
    OPFORGE_ASSIGN_OR_RETURN(const int index, FieldIndex(type, given.name));
    if (given.literal != nullptr) {
      given.literal(expected.Mutable(index));
      continue;
    }
    is_free[index] = true;
    const Field* field = &type.fields[index];
    const auto [first, is_new] = variables.try_emplace(given.variable, part, field);
    if (!is_new) rule.ties.push_back({{first->second.first, part}, {first->second.second, field}});
  }
  for (uint32_t i = 0; i < is_free.size(); ++i) {
    if (!is_free[i]) call.fixed.push_back(i);
  }
  return absl::OkStatus();
}

// Marks `part` and all below it.
void MarkFound(const Rule& rule, Part part, std::vector<bool>& found) {
  if (found[part]) return;
  found[part] = true;
  for (const Part child : rule.node(part).children) MarkFound(rule, child, found);
}

// The call that a part is, or is an output of. Null for any other part.
const Op* OpAt(const Rule& rule, Part part) {
  const PatternNode& node = rule.node(part);
  return rule.calls[node.kind == Kind::kOutput ? node.children[0] : part].op;
}

}  // namespace

absl::StatusOr<Index> Index::Make(Rewrites rewrites) {
  Index index;
  for (const RewriteDescriptor* rewrite : rewrites) {
    if (rewrite == nullptr) return WrongKindError("a rewrite is null");
    for (const Pattern& pattern : rewrite->patterns) {
      const absl::Status status = index.Add(*rewrite, pattern);
      if (!status.ok()) return Annotate(status, absl::StrCat(rewrite->name, ": "));
    }
  }
  return index;
}

absl::Status Index::Add(const RewriteDescriptor& rewrite, const Pattern& pattern) {
  const size_t size = pattern.nodes.size();
  Rule& rule = rules_.emplace_back();
  rule.rewrite = &rewrite;
  rule.pattern = &pattern;
  rule.calls.resize(size);
  std::map<int, std::pair<Part, const Field*>> variables;
  std::vector<int> depths(size);
  std::vector<bool> is_inner(size);
  for (size_t part = 0; part < size; ++part) {
    const PatternNode& node = pattern.nodes[part];
    rule.names.push_back(Input{.name = node.name, .doc = ""});
    for (const Part child : node.children) {
      depths[part] = std::max(depths[part], depths[child] + 1);
      is_inner[child] = true;
    }
    depth_ = std::max(depth_, depths[part]);
    if (node.kind != Kind::kCall) continue;
    OPFORGE_ASSIGN_OR_RETURN(const Ref<Op> op, Op::Get(node.op, node.version));
    rule.calls[part].op = op.get();
    if (!rewrite.simplifies) opened_sets_.insert(op->op_set());
    if (op->attrs_type() != nullptr) OPFORGE_RETURN_IF_ERROR(PrepareFields(rule, part, variables));
  }
  if (!rewrite.simplifies) built_ops_.insert(pattern.builds.begin(), pattern.builds.end());
  for (const Part result : pattern.results) {
    if (!is_inner[result]) AddSearch(rule, result);
  }
  return absl::OkStatus();
}

void Index::AddSearch(const Rule& rule, Part start) {
  const std::span<const PatternNode> nodes = rule.pattern->nodes;
  Search search = {.rule = &rule, .start = start, .op = &OpAt(rule, start)->newest(), .climbs = {}};
  std::vector<bool> found(nodes.size());
  MarkFound(rule, start, found);
  // A value that is left out, or a constant, may stand in the program many times over.
  const auto leads_up = [&](Part child) {
    const Kind kind = nodes[child].kind;
    return found[child] && kind != Kind::kOmitted && kind != Kind::kConstant &&
           kind != Kind::kOptionalName;
  };
  for (Part part = 0; part < nodes.size();) {
    const auto child = std::ranges::find_if(nodes[part].children, leads_up);
    if (found[part] || child == nodes[part].children.end()) {
      ++part;
      continue;
    }
    search.climbs.push_back({part, *child});
    MarkFound(rule, std::exchange(part, 0), found);
  }

  const PatternNode& root = nodes[start];
  const PatternNode& call = root.kind == Kind::kOutput ? nodes[root.children[0]] : root;
  Bucket& bucket = buckets_[search.op];
  const auto operand =
      std::ranges::find_if(call.children, [&](Part child) { return OpAt(rule, child) != nullptr; });
  Candidates& list = operand == call.children.end()
                         ? bucket.plain
                         : bucket.by_operand[&OpAt(rule, *operand)->newest()];
  list.push_back(static_cast<uint32_t>(searches_.size()));
  searches_.push_back(std::move(search));
}

const Index::Bucket* Index::bucket(const Op* op) const {
  const auto found = buckets_.find(op);
  return found != buckets_.end() ? &found->second : nullptr;
}

bool Index::MayOpen(const Op& op) const {
  const OpDescriptor* descriptor = op.info().descriptor;
  return descriptor != nullptr && descriptor->body != nullptr &&
         opened_sets_.contains(op.op_set()) && !built_ops_.contains(op.name());
}

}  // namespace opforge::rewrite
