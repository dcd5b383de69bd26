// Prints expressions.
//
// A node that is an operand, or is used twice, gets a line such as `%0 = ...;` where it is first
// needed. That only names the node, so later scopes and functions may use the name too.

#ifndef OPFORGE_FILES_TEXT_EXPR_PRINTER_H_
#define OPFORGE_FILES_TEXT_EXPR_PRINTER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "opforge/files/support/versions.h"
#include "opforge/files/text/type_printer.h"
#include "opforge/files/text/value_printer.h"
#include "opforge/passes/topology.h"

namespace opforge::files {

class ExprPrinter {
 public:
  ExprPrinter(const Versioned& file, bool with_types, TypePrinter& types, ValuePrinter& values,
              std::string& out);

  // Each starts on a new line, and takes the position of its expression among the roots.
  void PrintRoot(size_t position) { PrintBlock(graph_.roots()[position]); }
  void PrintDefinition(std::string_view name, size_t position);

 private:
  using Id = Topology::Id;
  static constexpr uint32_t kUnnumbered = UINT32_MAX;

  struct NodeState {
    uint32_t uses = 0;
    uint32_t number = kUnnumbered;
  };
  struct VarState {
    std::string label;
    // How many of its bindings reach the place that is being printed.
    size_t bindings = 0;
  };
  struct Pending {
    Id id;
    absl::Span<const Id> operands;
  };

  void CountUses();
  // Whether the node is spelt out wherever it is used.
  bool IsAtom(Id id) const;
  bool HasSpelling(Id id) const { return nodes_[id].number != kUnnumbered || IsAtom(id); }
  bool CanInline(Id id) const { return nodes_[id].uses <= 1 && !HasSpelling(id); }

  // These print the lines that must come before a use of a node, or before the node's own text.
  void Prepare(absl::Span<const Id> ids);
  absl::Span<const Id> OperandsOf(Id id) const;
  void PrepareVar(Id id);
  void Define(Id id);

  void PrintBlock(Id id, bool open_let = false);
  void PrintNested(char open, Id id, char close, bool open_let = false);
  void PrintLet(Id id);
  void PrintUse(Id id);
  void PrintUses(absl::Span<const Id> ids);
  void PrintNode(Id id);
  void PrintOp(const Op& op);
  void PrintGlobal(std::string_view name);
  void PrintFunction(Id id);
  void PrintBinder(Id id);
  void PrintTypeComment(const ExprNode& node);
  void NewLine();

  const Topology& graph_;
  const Versioned& file_;
  const bool with_types_;
  TypePrinter& types_;
  ValuePrinter& values_;
  std::string& out_;

  std::vector<NodeState> nodes_;
  // If not, each definition starts with no names taken.
  bool roots_share_nodes_ = false;
  uint32_t next_number_ = 0;
  Labels names_;
  absl::flat_hash_map<Id, VarState> vars_;
  absl::flat_hash_map<const Op*, std::string> op_names_;
  std::vector<Pending> pending_;
  int depth_ = 0;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_EXPR_PRINTER_H_
