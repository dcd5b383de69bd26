#include "opforge/passes/dot.h"

#include <string_view>

#include "absl/strings/str_replace.h"
#include "opforge/ir/op.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/topology.h"

namespace opforge {
namespace {

constexpr std::string_view kHeader =
    "digraph {\n  node [shape=box, style=rounded, fontname=\"Helvetica\", fontsize=10];\n"
    "  edge [fontname=\"Helvetica\", fontsize=8];\n";

// Graphviz reads backslashes and HTML entities even inside quotes.
std::string Quoted(std::string_view text) {
  return absl::StrCat("\"",
                      absl::StrReplaceAll(text, {{"\\", "\\\\"},
                                                 {"\"", "\\\""},
                                                 {"&", "&amp;"},
                                                 {"\n", "\\n"},
                                                 {std::string_view("\0", 1), "\\\\0"}}),
                      "\"");
}

std::string Title(const ExprNode& node) {
  if (const auto* var = node.As<Var>()) return "%" + var->name();
  if (const auto* global = node.As<GlobalVar>()) return "@" + global->name();
  if (const auto* op = node.As<Op>()) return op->name();
  if (const auto* item = node.As<TupleGetItem>()) return absl::StrCat(".", item->index());
  const auto* call = node.As<Call>();
  if (call == nullptr || call->op() == nullptr) return std::string(NameOf(node.kind()));
  std::string title = call->op()->name();
  call->attrs().VisitNonDefaultFields([&](const Field& field, const Value& value) {
    absl::StrAppend(&title, "\n", field.name, "=", value.ToString());
  });
  return title;
}

// Edges are told apart by position where a node has several.
std::string EdgeStyle(const ExprNode& node, size_t child) {
  if (child < NumBoundVars(node)) return " [style=dotted, arrowhead=none]";
  if (node.kind() == ExprKind::kIf) {
    constexpr const char* kLabels[] = {"if", "then", "else"};
    return absl::StrCat(" [label=", kLabels[child], "]");
  }
  if (node.kind() == ExprKind::kLet) return child == 1 ? " [label=value]" : " [label=body]";
  const size_t first = node.kind() == ExprKind::kCall ? 1 : 0;
  if (child < first) return " [style=dashed]";
  if (node.kind() == ExprKind::kFunction || node.children().size() == first + 1) return "";
  return absl::StrCat(" [label=", child - first, "]");
}

void AppendGraph(const ExprNode& root, std::string_view prefix, std::string& out) {
  const Topology graph(root);
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    // An op is shown as the title of its calls.
    if (node.kind() == ExprKind::kOp && id != graph.root()) continue;
    std::string label = Title(node);
    if (node.checked_type() && node.kind() != ExprKind::kFunction) {
      absl::StrAppend(&label, "\n", ToString(node.checked_type()));
    }
    absl::StrAppend(&out, "  ", prefix, id, " [label=", Quoted(label),
                    node.kind() == ExprKind::kVar ? ", shape=ellipse" : "", "];\n");
    for (size_t i = 0; i < node.children().size(); ++i) {
      if (node.children()[i]->kind() == ExprKind::kOp) continue;
      absl::StrAppend(&out, "  ", prefix, graph.children(id)[i], " -> ", prefix, id,
                      EdgeStyle(node, i), ";\n");
    }
  }
}

}  // namespace

std::string ToDot(const Expr& expr) {
  std::string out(kHeader);
  if (expr) AppendGraph(*expr, "n", out);
  return out + "}\n";
}

std::string ToDot(const Module& module) {
  std::string out(kHeader);
  size_t index = 0;
  for (const auto& [name, function] : module.functions()) {
    absl::StrAppend(&out, "subgraph cluster_", index, " {\n  label=", Quoted("@" + name), ";\n");
    AppendGraph(*function, absl::StrCat("f", index++, "n"), out);
    out += "}\n";
  }
  return out + "}\n";
}

}  // namespace opforge
