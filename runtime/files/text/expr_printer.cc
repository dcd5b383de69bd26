#include "opforge/files/text/expr_printer.h"

#include <algorithm>
#include <utility>

#include "opforge/files/support/encoding.h"
#include "opforge/files/text/syntax.h"
#include "opforge/ir/op_set.h"

namespace opforge::files {
namespace {

// Past this many blocks, bodies and branches are named ahead like any operand. That bounds the
// recursion here and in the parser, and keeps the indentation from growing without end.
constexpr int kMaxBlockDepth = 32;

bool IsLiteral(const ExprNode& node) {
  const auto* constant = node.As<Constant>();
  return constant != nullptr && HasLiteral(constant->data());
}

}  // namespace

ExprPrinter::ExprPrinter(const Versioned& file, bool with_types, TypePrinter& types,
                         ValuePrinter& values, std::string& out)
    : graph_(file.graph),
      file_(file),
      with_types_(with_types),
      types_(types),
      values_(values),
      out_(out),
      nodes_(graph_.size()) {
  CountUses();
  constexpr size_t kUsualLine = 96;
  out_.reserve(graph_.size() * kUsualLine);
}

void ExprPrinter::CountUses() {
  // Ids are in post-order, so each root brings a run of new ones that ends with itself.
  Id start = 0;
  for (const Id root : graph_.roots()) {
    for (Id id = start; id <= root; ++id) {
      for (const Id child : graph_.children(id)) {
        ++nodes_[child].uses;
        roots_share_nodes_ |= child < start && !IsAtom(child);
      }
    }
    ++nodes_[root].uses;
    roots_share_nodes_ |= root < start;
    start = std::max(start, root + 1);
  }
}

bool ExprPrinter::IsAtom(Id id) const {
  const ExprNode& node = graph_.node(id);
  switch (node.kind()) {
    case ExprKind::kOp:
    case ExprKind::kVar:
    case ExprKind::kGlobalVar:
      return true;
    case ExprKind::kConstant:
      // Two literals would be read as two nodes, and so would two labels.
      return LabelOf(node) == nullptr && (nodes_[id].uses <= 1 || !IsLiteral(node));
    default:
      return false;
  }
}

absl::Span<const Topology::Id> ExprPrinter::OperandsOf(Id id) const {
  const absl::Span<const Id> children = graph_.children(id);
  const bool is_flat = depth_ >= kMaxBlockDepth;
  switch (graph_.node(id).kind()) {
    case ExprKind::kIf:
      return is_flat ? children : children.first(1);
    case ExprKind::kLet:
      return children.last(is_flat ? 2 : 0);
    case ExprKind::kFunction:
      return children.last(is_flat ? 1 : 0);
    default:
      return children;
  }
}

void ExprPrinter::Prepare(absl::Span<const Id> ids) {
  // Define comes back here for nested blocks, which use the stack above this point.
  const size_t base = pending_.size();
  pending_.push_back({0, ids});
  while (true) {
    Pending& top = pending_.back();
    if (top.operands.empty()) {
      const Id done = top.id;
      pending_.pop_back();
      if (pending_.size() == base) return;
      Define(done);
      continue;
    }
    const Id next = top.operands.front();
    top.operands.remove_prefix(1);
    if (graph_.node(next).kind() == ExprKind::kVar) {
      PrepareVar(next);
    } else if (!HasSpelling(next)) {
      pending_.push_back({next, OperandsOf(next)});
    }
  }
}

void ExprPrinter::PrepareVar(Id id) {
  if (vars_[id].bindings > 0) return;
  NewLine();
  out_ += "free_var ";
  PrintBinder(id);
  out_ += ';';
  ++vars_[id].bindings;
}

void ExprPrinter::Define(Id id) {
  const uint32_t number = next_number_++;
  NewLine();
  out_ += '%';
  AppendNumber(number, out_);
  out_ += " = ";
  PrintNode(id);
  out_ += ';';
  nodes_[id].number = number;
}

void ExprPrinter::PrintBlock(Id id, bool open_let) {
  std::vector<Id> bound;
  while (graph_.node(id).kind() == ExprKind::kLet &&
         (std::exchange(open_let, false) || CanInline(id))) {
    PrintLet(id);
    bound.push_back(graph_.children(id).front());
    id = graph_.children(id).back();
  }
  const bool is_inline = CanInline(id);
  Prepare(is_inline ? OperandsOf(id) : absl::MakeConstSpan(&id, 1));
  NewLine();
  is_inline ? PrintNode(id) : PrintUse(id);
  for (const Id var : bound) --vars_[var].bindings;
}

void ExprPrinter::PrintNested(char open, Id id, char close, bool open_let) {
  out_ += open;
  ++depth_;
  PrintBlock(id, open_let);
  --depth_;
  NewLine();
  out_ += close;
}

void ExprPrinter::PrintLet(Id id) {
  const Id var = graph_.children(id)[0], value = graph_.children(id)[1];
  const bool is_inline = CanInline(value);
  const bool may_recurse = is_inline && graph_.node(value).kind() == ExprKind::kFunction;
  Prepare(is_inline ? OperandsOf(value) : absl::MakeConstSpan(&value, 1));
  NewLine();
  out_ += "let";
  values_.PrintLabel(graph_.node(id));
  out_ += ' ';
  PrintBinder(var);
  out_ += " = ";
  if (may_recurse) ++vars_[var].bindings;
  is_inline ? PrintNode(value) : PrintUse(value);
  if (!may_recurse) ++vars_[var].bindings;
  out_ += ';';
}

void ExprPrinter::PrintUse(Id id) {
  if (nodes_[id].number == kUnnumbered) return PrintNode(id);
  out_ += '%';
  AppendNumber(nodes_[id].number, out_);
}

void ExprPrinter::PrintUses(absl::Span<const Id> ids) {
  for (const Id& id : ids) {
    if (&id != ids.data()) out_ += ", ";
    PrintUse(id);
  }
}

void ExprPrinter::PrintNode(Id id) {
  const ExprNode& node = graph_.node(id);
  const absl::Span<const Id> children = graph_.children(id);
  switch (node.kind()) {
    case ExprKind::kOp:
      return PrintOp(*node.As<Op>());
    case ExprKind::kVar:
      out_ += '%';
      out_ += vars_[id].label;
      return;
    case ExprKind::kGlobalVar:
      return PrintGlobal(node.As<GlobalVar>()->name());
    case ExprKind::kConstant:
      if (IsLiteral(node)) {
        AppendLiteral(node.As<Constant>()->data(), out_);
        return values_.PrintLabel(node);
      }
      values_.PrintReference(node.As<Constant>()->data());
      break;
    case ExprKind::kCall:
      PrintUse(children[0]);
      out_ += '(';
      PrintUses(children.subspan(1));
      if (const Call& call = *node.As<Call>(); call.attrs()) {
        values_.PrintCallAttrs(*call.op(), call.attrs(), children.size() > 1);
      }
      out_ += ')';
      break;
    case ExprKind::kTuple:
      out_ += '(';
      PrintUses(children);
      out_ += children.size() == 1 ? ",)" : ")";
      break;
    case ExprKind::kTupleGetItem: {
      // The name of a function would swallow the dot.
      const bool is_global = graph_.node(children[0]).kind() == ExprKind::kGlobalVar;
      if (is_global) out_ += '(';
      PrintUse(children[0]);
      out_ += is_global ? ")." : ".";
      AppendNumber(node.As<TupleGetItem>()->index(), out_);
      break;
    }
    case ExprKind::kLet:
      return PrintNested('(', id, ')', /*open_let=*/true);
    case ExprKind::kIf:
      out_ += "if (";
      PrintUse(children[0]);
      out_ += ") ";
      PrintNested('{', children[1], '}');
      out_ += " else ";
      PrintNested('{', children[2], '}');
      return values_.PrintLabel(node);
    case ExprKind::kFunction:
      out_ += "fn ";
      return PrintFunction(id);
  }
  PrintTypeComment(node);
  values_.PrintLabel(node);
}

void ExprPrinter::PrintOp(const Op& op) {
  std::string& spelling = op_names_[&op];
  if (spelling.empty()) {
    const std::string& name = op.name();
    if (IsPlainWord(name) && !IsReserved(name) && FindAttrsType(name) == nullptr) {
      spelling = name;
    } else {
      AppendQuoted(name, spelling);
    }
    if (const auto version = file_.OwnVersionOf(op)) absl::StrAppend(&spelling, "@", *version);
  }
  out_ += spelling;
}

void ExprPrinter::PrintGlobal(std::string_view name) {
  out_ += '@';
  if (!IsPlainWord(name)) return AppendQuoted(name, out_);
  out_ += name;
}

void ExprPrinter::PrintDefinition(std::string_view name, size_t position) {
  if (!roots_share_nodes_) {
    names_ = {};
    vars_ = {};
    types_.StartOver();
  }
  NewLine();
  out_ += "def ";
  PrintGlobal(name);
  const Id function = graph_.roots()[position];
  if (CanInline(function)) return PrintFunction(function);
  out_ += " = ";
  PrintNested('{', function, '}');
}

void ExprPrinter::PrintFunction(Id id) {
  const Function& function = *graph_.node(id).As<Function>();
  const absl::Span<const Id> params = graph_.children(id).first(function.params().size());
  types_.PrintParams(function.type_params());
  out_ += '(';
  for (const Id& param : params) {
    if (&param != params.data()) out_ += ", ";
    PrintBinder(param);
    ++vars_[param].bindings;
  }
  if (function.attrs() && !params.empty()) out_ += ", ";
  values_.PrintEntries(DictOf(function.attrs()));
  out_ += ") ";
  if (function.ret_type()) {
    out_ += "-> ";
    types_.Print(*function.ret_type());
    out_ += ' ';
  }
  PrintNested('{', graph_.children(id).back(), '}');
  values_.PrintLabel(function);
  for (const Id param : params) --vars_[param].bindings;
}

void ExprPrinter::PrintBinder(Id id) {
  const Var& var = *graph_.node(id).As<Var>();
  std::string& label = vars_[id].label;
  if (!label.empty()) {
    absl::StrAppend(&out_, kAgain, " %", label);
    return PrintTypeComment(var);
  }
  label = names_.Add(var.name(), IsPlainName(var.name()));
  out_ += '%';
  out_ += label;
  if (var.checked_type()) {
    out_ += ": ";
    types_.Print(*var.checked_type());
  }
  values_.PrintLabel(var);
}

void ExprPrinter::PrintTypeComment(const ExprNode& node) {
  if (with_types_ && node.checked_type()) types_.PrintComment(*node.checked_type());
}

void ExprPrinter::NewLine() {
  out_ += '\n';
  out_.append(size_t{2} * depth_, ' ');
}

}  // namespace opforge::files
