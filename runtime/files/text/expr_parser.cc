#include "opforge/files/text/expr_parser.h"

#include <utility>

#include "opforge/files/text.h"
#include "opforge/ir/op.h"

namespace opforge::files {

using Operands = absl::Span<const Expr>;

absl::StatusOr<Ref<Function>> ExprParser::ParseFunction(Ref<Span> span) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr function, Run(OpenFunction(std::move(span))));
  return Ref<Function>(function->As<Function>());
}

absl::StatusOr<Expr> ExprParser::Run(Next next) {
  while (next.ok() && !frames_.empty()) {
    switch (*next) {
      case Step::kStatement:
        next = Statement();
        break;
      case Step::kExpr:
        next = StartExpr();
        break;
      case Step::kDeliver:
        next = Deliver();
        break;
    }
  }
  if (!next.ok()) return next.status();
  return std::move(value_);
}

ExprParser::Next ExprParser::Statement() {
  const Scanner::Place place = scanner_.here();
  if (place[0] == '%' && absl::ascii_isdigit(place[1])) {
    scanner_.MoveTo(place + 1);
    OPFORGE_ASSIGN_OR_RETURN(const int64_t number, scanner_.TakeIndex());
    if (scanner_.Take('=')) {
      frames_.push_back({.awaits = Part::kNumberedValue, .number = number});
    } else {
      scanner_.MoveTo(place);
    }
    return Step::kExpr;
  }
  if (scanner_.PeekWord() == "let") return OpenLet();
  if (!scanner_.TakeWord("free_var")) return Step::kExpr;
  OPFORGE_ASSIGN_OR_RETURN(LeafParser::Binder binder, leaves_.ParseBinder());
  leaves_.vars().BindForGood(binder.label, std::move(binder.var));
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(';'));
  return Step::kStatement;
}

ExprParser::Next ExprParser::StartExpr() {
  const Scanner::Place place = scanner_.here();
  if (++depth_ > kMaxTextDepth) {
    return scanner_.At(place, ValueError("the text nests more than ", kMaxTextDepth, " deep"));
  }
  frames_.push_back({.awaits = Part::kPrimary, .place = place});
  if (*place == '{') return OpenBraces();
  if (scanner_.Take('(')) {
    frames_.push_back({Part::kField, scanner_.SpanAt(place), operands_.size()});
    return NextField();
  }
  // TVM writes a let that is the value of another let without parentheses.
  if (*place == 'l' && scanner_.PeekWord() == "let") return OpenBlock();
  if (scanner_.TakeWord("fn")) return OpenFunction(scanner_.SpanAt(place));
  if (scanner_.TakeWord("if")) {
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect('('));
    frames_.push_back({Part::kCondition, scanner_.SpanAt(place), operands_.size()});
    return OpenBlock();
  }
  OPFORGE_ASSIGN_OR_RETURN(value_, leaves_.Parse());
  return AfterPrimary();
}

ExprParser::Next ExprParser::Deliver() {
  switch (frames_.back().awaits) {
    case Part::kBlockResult:
      return AfterBlock();
    case Part::kBracedBlock:
      OPFORGE_RETURN_IF_ERROR(scanner_.Expect('}'));
      frames_.pop_back();
      return Step::kDeliver;
    case Part::kNumberedValue:
      OPFORGE_RETURN_IF_ERROR(scanner_.Expect(';'));
      leaves_.SetNumbered(frames_.back().number, std::move(value_));
      frames_.pop_back();
      return Step::kStatement;
    case Part::kLetValue:
      return AfterLetValue();
    case Part::kPrimary:
      return AfterPrimary();
    case Part::kCallResult:
      return Suffixes(scanner_.here());
    case Part::kArgument:
    case Part::kField:
      return AfterOperand();
    case Part::kCondition:
    case Part::kFirstBranch:
    case Part::kSecondBranch:
      return AfterPartOfIf();
    case Part::kFunctionBody:
      break;
  }
  return AfterFunctionBody();
}

template <typename Make>
ExprParser::Next ExprParser::Close(Make make) {
  Frame& frame = frames_.back();
  OPFORGE_RETURN_IF_ERROR(values_.ParseLabel(frame.span));
  OPFORGE_ASSIGN_OR_RETURN(value_,
                           make(Operands(operands_).subspan(frame.base), std::move(frame.span)));
  operands_.resize(frame.base);
  frames_.pop_back();
  return Step::kDeliver;
}

ExprParser::Next ExprParser::OpenBlock() {
  frames_.push_back({Part::kBlockResult, nullptr, lets_.size(), leaves_.vars().Enter()});
  return Step::kStatement;
}

ExprParser::Next ExprParser::OpenBraces() {
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('{'));
  frames_.push_back({Part::kBracedBlock});
  return OpenBlock();
}

ExprParser::Next ExprParser::AfterBlock() {
  leaves_.vars().Leave(frames_.back().mark);
  for (; lets_.size() > frames_.back().base; lets_.pop_back()) {
    Binding& let = lets_.back();
    OPFORGE_ASSIGN_OR_RETURN(value_,
                             Let::Make(let.binder.var, let.value, value_, std::move(let.span)));
  }
  frames_.pop_back();
  return Step::kDeliver;
}

ExprParser::Next ExprParser::OpenLet() {
  Ref<Span> span = scanner_.SpanAt(scanner_.TakeWord().data());
  OPFORGE_RETURN_IF_ERROR(values_.ParseLabel(span));
  OPFORGE_ASSIGN_OR_RETURN(LeafParser::Binder binder, leaves_.ParseBinder());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('='));
  const bool may_recurse = scanner_.PeekWord() == "fn";
  if (may_recurse) leaves_.vars().Bind(binder.label, binder.var);
  lets_.push_back({std::move(binder), std::move(span), may_recurse});
  frames_.push_back({Part::kLetValue});
  return Step::kExpr;
}

ExprParser::Next ExprParser::AfterLetValue() {
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(';'));
  Binding& let = lets_.back();
  let.value = std::move(value_);
  if (!let.may_recurse) leaves_.vars().Bind(let.binder.label, let.binder.var);
  frames_.pop_back();
  return Step::kStatement;
}

ExprParser::Next ExprParser::AfterPrimary() {
  const bool is_op = value_->kind() == ExprKind::kOp;
  if (is_op && scanner_.Peek() != '(' && !scanner_.AtEnd()) {
    return scanner_.Expected("'(' after the name of an op");
  }
  frames_.back().awaits = Part::kCallResult;
  // Spans go in the order of the text, so only a callee that is a name can lend its own place.
  const Scanner::Place place = frames_.back().place;
  const bool is_name = *place != '(' && *place != '{' && (is_op || !IsWordStart(*place));
  return Suffixes(is_name ? place : scanner_.here());
}

ExprParser::Next ExprParser::Suffixes(Scanner::Place place) {
  for (; scanner_.Take('.'); place = scanner_.here()) {
    OPFORGE_ASSIGN_OR_RETURN(const int64_t index, scanner_.TakeIndex());
    Ref<Span> span = scanner_.SpanAt(place);
    OPFORGE_RETURN_IF_ERROR(values_.ParseLabel(span));
    OPFORGE_ASSIGN_OR_RETURN(value_, TupleGetItem::Make(value_, index, std::move(span)));
  }
  if (scanner_.Take('(')) {
    frames_.push_back({Part::kArgument, scanner_.SpanAt(place), operands_.size()});
    frames_.back().spelt = leaves_.TakeSpelling();
    operands_.push_back(std::move(value_));
    return NextArgument();
  }
  frames_.pop_back();
  --depth_;
  return Step::kDeliver;
}

ExprParser::Next ExprParser::NextArgument() {
  if (scanner_.Peek() != ')' && !values_.AtCallAttrs()) return Step::kExpr;
  if (!frames_.back().spelt.empty()) return CloseSpeltCall();
  Attrs attrs;
  if (!scanner_.Take(')')) {
    OPFORGE_ASSIGN_OR_RETURN(attrs, values_.ParseCallAttrs(*operands_[frames_.back().base]));
  }
  return Close([&](Operands parts, Ref<Span> span) {
    return Call::Make(parts[0], parts.subspan(1), std::move(attrs), std::move(span));
  });
}

ExprParser::Next ExprParser::CloseSpeltCall() {
  TextDialect::SpeltCall call{frames_.back().spelt, operands_[frames_.back().base]->As<Op>()};
  OPFORGE_RETURN_IF_ERROR(values_.ParseSpeltAttrs(call));
  call.noted_type = types_.PeekComment();
  return Close([&](Operands parts, Ref<Span> span) {
    call.args = parts.subspan(1);
    call.span = std::move(span);
    return metadata_.dialect()->MakeCall(call);
  });
}

ExprParser::Next ExprParser::NextField() {
  if (!scanner_.Take(')')) return OpenBlock();
  return Close(
      [](Operands fields, Ref<Span> span) { return Tuple::Make(fields, std::move(span)); });
}

ExprParser::Next ExprParser::AfterOperand() {
  const bool is_field = frames_.back().awaits == Part::kField;
  if (is_field && operands_.size() == frames_.back().base && scanner_.Take(')')) {
    // These parentheses only group.
    frames_.pop_back();
    return Step::kDeliver;
  }
  operands_.push_back(std::move(value_));
  if (!scanner_.Take(',') && scanner_.Peek() != ')') return scanner_.Expected("',' or ')'");
  return is_field ? NextField() : NextArgument();
}

ExprParser::Next ExprParser::AfterPartOfIf() {
  operands_.push_back(std::move(value_));
  Part& awaits = frames_.back().awaits;
  if (awaits == Part::kCondition) {
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect(')'));
    awaits = Part::kFirstBranch;
    return OpenBraces();
  }
  if (awaits == Part::kFirstBranch) {
    if (!scanner_.TakeWord("else")) return scanner_.Expected("'else'");
    awaits = Part::kSecondBranch;
    return scanner_.PeekWord() == "if" ? Next(Step::kExpr) : OpenBraces();
  }
  return Close([](Operands parts, Ref<Span> span) {
    return If::Make(parts[0], parts[1], parts[2], std::move(span));
  });
}

ExprParser::Next ExprParser::OpenFunction(Ref<Span> span) {
  frames_.push_back(
      {Part::kFunctionBody, std::move(span), operands_.size(), leaves_.vars().Enter()});
  signatures_.push_back({{}, types_.scopes().Enter()});
  FunctionOptions& options = signatures_.back().options;
  OPFORGE_ASSIGN_OR_RETURN(options.type_params, types_.ParseParams());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('('));
  while (!scanner_.Take(')')) {
    if (scanner_.Peek() == '"' || scanner_.AtKeyword()) {
      OPFORGE_ASSIGN_OR_RETURN(options.attrs, values_.ParseAttributes(')'));
      break;
    }
    OPFORGE_ASSIGN_OR_RETURN(LeafParser::Binder binder, leaves_.ParseBinder());
    leaves_.vars().Bind(binder.label, binder.var);
    operands_.emplace_back(std::move(binder.var));
    if (!scanner_.Take(',') && scanner_.Peek() != ')') return scanner_.Expected("',' or ')'");
  }
  if (scanner_.Take("->")) {
    OPFORGE_ASSIGN_OR_RETURN(options.ret_type, types_.Parse());
  }
  return OpenBraces();
}

ExprParser::Next ExprParser::AfterFunctionBody() {
  Signature signature = std::move(signatures_.back());
  signatures_.pop_back();
  leaves_.vars().Leave(frames_.back().mark);
  types_.scopes().Leave(signature.type_mark);
  return Close([&](Operands params, Ref<Span> span) {
    signature.options.span = std::move(span);
    return Function::Make(params, value_, std::move(signature.options));
  });
}

}  // namespace opforge::files
