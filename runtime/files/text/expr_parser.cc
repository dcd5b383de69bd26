#include "opforge/files/text/expr_parser.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/strip.h"
#include "opforge/files/relay/conventions.h"
#include "opforge/files/support/encoding.h"
#include "opforge/ir/op.h"

namespace opforge::files {
namespace {

// What Relay puts after the name of a variable that is bound a second time.
constexpr std::string_view kRelayAgain = "-malformed-ir";

}  // namespace

absl::StatusOr<Expr> ExprParser::ParseBlock() {
  const size_t mark = vars_.Enter();
  std::vector<Binding> lets;
  while (true) {
    OPFORGE_ASSIGN_OR_RETURN(const bool numbered, ParseNumbered());
    if (numbered) continue;
    if (scanner_.TakeWord("free_var")) {
      OPFORGE_RETURN_IF_ERROR(ParseFreeVar());
    } else if (scanner_.PeekWord() == "let") {
      OPFORGE_ASSIGN_OR_RETURN(lets.emplace_back(), ParseLet());
    } else {
      break;
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(Expr result, ParseExpr());
  vars_.Leave(mark);
  for (auto let = lets.rbegin(); let != lets.rend(); ++let) {
    OPFORGE_ASSIGN_OR_RETURN(result, Let::Make(let->var, let->value, result, std::move(let->span)));
  }
  return result;
}

absl::StatusOr<bool> ExprParser::ParseNumbered() {
  const Scanner::Place place = scanner_.here();
  if (place[0] != '%' || !absl::ascii_isdigit(place[1])) return false;
  scanner_.MoveTo(place + 1);
  OPFORGE_ASSIGN_OR_RETURN(const int64_t number, scanner_.TakeIndex());
  if (!scanner_.Take('=')) {
    scanner_.MoveTo(place);
    return false;
  }
  OPFORGE_ASSIGN_OR_RETURN(Expr value, ParseExpr());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(';'));
  numbered_.insert_or_assign(number, std::move(value));
  return true;
}

absl::Status ExprParser::ParseFreeVar() {
  OPFORGE_ASSIGN_OR_RETURN(Binder binder, ParseBinder());
  vars_.BindForGood(binder.label, std::move(binder.var));
  return scanner_.Expect(';');
}

absl::StatusOr<ExprParser::Binding> ExprParser::ParseLet() {
  Ref<Span> span = scanner_.SpanAt(scanner_.here());
  scanner_.TakeWord();
  OPFORGE_ASSIGN_OR_RETURN(Binder binder, ParseBinder());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('='));
  const bool may_recurse = scanner_.PeekWord() == "fn";
  if (may_recurse) vars_.Bind(binder.label, binder.var);
  OPFORGE_ASSIGN_OR_RETURN(Expr value, ParseExpr());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(';'));
  if (!may_recurse) vars_.Bind(binder.label, binder.var);
  return Binding{std::move(binder.var), std::move(value), std::move(span)};
}

absl::StatusOr<ExprParser::Binder> ExprParser::ParseBinder() {
  bool again = scanner_.TakeWord(kAgain);
  const Scanner::Place place = scanner_.here();
  Ref<Span> span = scanner_.SpanAt(place);
  OPFORGE_ASSIGN_OR_RETURN(Name name, TakeDeclaredName(scanner_));
  again |= absl::ConsumeSuffix(&name.label, kRelayAgain);
  if (scanner_.Peek() == '{') return scanner_.At(scanner_.here(), Unsupported("VirtualDevice"));
  Type type;
  if (scanner_.Take(':')) {
    OPFORGE_ASSIGN_OR_RETURN(type, types_.Parse());
  }
  if (!again) {
    Ref<Var> var = Var::Make(std::move(name.text), std::move(type), std::move(span));
    vars_.Declare(name.label, var);
    return Binder{name.label, std::move(var)};
  }
  const Var* var = vars_.FindLatest(name.label);
  if (var == nullptr) {
    return scanner_.At(place, ValueError(Quoted(name.label), " has not been declared"));
  }
  if (type && !TypesEqual(type, var->checked_type())) {
    return scanner_.At(place, TypeCheckError(Quoted(name.label), " was declared with type ",
                                             ToString(var->checked_type())));
  }
  return Binder{name.label, Ref<Var>(var)};
}

absl::StatusOr<Ref<Function>> ExprParser::ParseFunction(Ref<Span> span) {
  const size_t mark = vars_.Enter(), type_mark = types_.scopes().Enter();
  FunctionOptions options{.span = std::move(span)};
  OPFORGE_ASSIGN_OR_RETURN(options.type_params, types_.ParseParams());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('('));
  std::vector<Expr> params;
  while (!scanner_.Take(')')) {
    if (scanner_.Peek() == '"' || scanner_.AtKeyword()) {
      OPFORGE_ASSIGN_OR_RETURN(options.attrs, values_.ParseAttributes(')'));
      break;
    }
    OPFORGE_ASSIGN_OR_RETURN(Binder binder, ParseBinder());
    vars_.Bind(binder.label, binder.var);
    params.emplace_back(std::move(binder.var));
    if (!scanner_.Take(',') && scanner_.Peek() != ')') return scanner_.Expected("',' or ')'");
  }
  if (scanner_.Take("->")) {
    OPFORGE_ASSIGN_OR_RETURN(options.ret_type, types_.Parse());
  }
  OPFORGE_ASSIGN_OR_RETURN(const Expr body, ParseBraces());
  vars_.Leave(mark);
  types_.scopes().Leave(type_mark);
  return Function::Make(params, body, std::move(options));
}

absl::StatusOr<Expr> ExprParser::ParseBraces() {
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('{'));
  OPFORGE_ASSIGN_OR_RETURN(Expr body, ParseBlock());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('}'));
  return body;
}

absl::StatusOr<Expr> ExprParser::ParseExpr() {
  return scanner_.Nested([&] { return ParseSuffixed(); });
}

absl::StatusOr<Expr> ExprParser::ParseSuffixed() {
  Scanner::Place place = scanner_.here();
  OPFORGE_ASSIGN_OR_RETURN(Expr expr, ParsePrimary());
  if (expr->As<Op>() != nullptr && scanner_.Peek() != '(' && !scanner_.AtEnd()) {
    return scanner_.Expected("'(' after the name of an op");
  }
  // Spans go in the order of the text, so only a callee that is a name can lend its own place.
  if (*place == '(' || *place == '{' || (IsWordStart(*place) && !expr->As<Op>())) {
    place = scanner_.here();
  }
  for (;; place = scanner_.here()) {
    if (scanner_.Take('(')) {
      OPFORGE_ASSIGN_OR_RETURN(expr, ParseCall(expr, scanner_.SpanAt(place)));
    } else if (scanner_.Take('.')) {
      OPFORGE_ASSIGN_OR_RETURN(const int64_t index, scanner_.TakeIndex());
      OPFORGE_ASSIGN_OR_RETURN(expr, TupleGetItem::Make(expr, index, scanner_.SpanAt(place)));
    } else {
      return expr;
    }
  }
}

absl::StatusOr<Expr> ExprParser::ParseCall(const Expr& callee, Ref<Span> span) {
  absl::InlinedVector<Expr, 5> args;
  Attrs attrs;
  while (!scanner_.Take(')')) {
    if (values_.AtCallAttrs()) {
      OPFORGE_ASSIGN_OR_RETURN(attrs, values_.ParseCallAttrs(*callee));
      break;
    }
    OPFORGE_ASSIGN_OR_RETURN(args.emplace_back(), ParseExpr());
    if (!scanner_.Take(',') && scanner_.Peek() != ')') return scanner_.Expected("',' or ')'");
  }
  return Call::Make(callee, args, std::move(attrs), std::move(span));
}

absl::StatusOr<Expr> ExprParser::ParsePrimary() {
  const Scanner::Place place = scanner_.here();
  switch (*place) {
    case '%':
      return ParseLocal();
    case '@':
      return ParseGlobal();
    case '(':
      return ParseParentheses();
    case '{':
      return ParseBraces();
    case '"':
      return ParseOp();
    default:
      break;
  }
  if (const std::optional<Literal> literal = scanner_.TakeLiteral()) {
    return MakeConstant(place, literal->ToTensor());
  }
  return ParseWord();
}

absl::StatusOr<Expr> ExprParser::ParseWord() {
  const std::string_view word = scanner_.PeekWord();
  if (word.empty()) return scanner_.Expected("an expression");
  if (word == "if") return ParseIf();
  // Relay writes a let that is the value of another let without parentheses.
  if (word == "let") return ParseBlock();
  if (word == "fn") return ParseFunction(scanner_.SpanAt(scanner_.TakeWord().data()));
  if (word == "True" || word == "False") {
    scanner_.TakeWord();
    const char byte = word == "True" ? 1 : 0;
    return MakeConstant(word.data(),
                        Tensor::FromBytes(TensorType::Scalar(DType::kBool), {&byte, 1}));
  }
  if (word != "meta") return ParseOp();
  OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
  return metadata_.Resolve(scanner_, reference,
                           [](RelayReader& reader, auto id) { return reader.ExprOf(id); });
}

absl::StatusOr<Expr> ExprParser::ParseOp() {
  const Scanner::Place place = scanner_.here();
  if (*place == '"') {
    OPFORGE_ASSIGN_OR_RETURN(const std::string name, scanner_.TakeString());
    return scanner_.At(place, Op::Get(name));
  }
  const std::string_view word = scanner_.TakeWord();
  if (const Op* op = Op::Find(word)) return Expr(op);
  if (word == "match" || word == "ref" || word == "ref_read" || word == "ref_write") {
    return scanner_.At(place, Unsupported(word));
  }
  return scanner_.At(place, Op::Get(word));
}

absl::StatusOr<Expr> ExprParser::MakeConstant(Scanner::Place place, absl::StatusOr<Tensor> data) {
  if (!data.ok()) return scanner_.At(place, data.status());
  return Constant::Make(*std::move(data), scanner_.SpanAt(place));
}

absl::StatusOr<Expr> ExprParser::ParseParentheses() {
  Ref<Span> span = scanner_.SpanAt(scanner_.here());
  scanner_.Take('(');
  std::vector<Expr> fields;
  while (!scanner_.Take(')')) {
    OPFORGE_ASSIGN_OR_RETURN(fields.emplace_back(), ParseBlock());
    if (fields.size() == 1 && scanner_.Take(')')) return fields[0];
    if (!scanner_.Take(',') && scanner_.Peek() != ')') return scanner_.Expected("',' or ')'");
  }
  return Tuple::Make(fields, std::move(span));
}

absl::StatusOr<Expr> ExprParser::ParseIf() {
  Ref<Span> span = scanner_.SpanAt(scanner_.TakeWord().data());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('('));
  OPFORGE_ASSIGN_OR_RETURN(const Expr cond, ParseBlock());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(')'));
  OPFORGE_ASSIGN_OR_RETURN(const Expr first, ParseBraces());
  if (!scanner_.TakeWord("else")) return scanner_.Expected("'else'");
  OPFORGE_ASSIGN_OR_RETURN(const Expr second,
                           scanner_.PeekWord() == "if" ? ParseExpr() : ParseBraces());
  return If::Make(cond, first, second, std::move(span));
}

absl::StatusOr<Expr> ExprParser::ParseLocal() {
  const Scanner::Place place = scanner_.here();
  scanner_.MoveTo(place + 1);
  if (absl::ascii_isdigit(place[1])) {
    OPFORGE_ASSIGN_OR_RETURN(const int64_t number, scanner_.TakeIndex());
    if (const auto at = numbered_.find(number); at != numbered_.end()) return at->second;
    return scanner_.At(place, ValueError("%", number, " has not been defined"));
  }
  std::string_view label;
  if (place[1] == '"') {
    OPFORGE_ASSIGN_OR_RETURN(const Name name, TakeQuotedName(scanner_));
    label = name.label;
    if (const Var* var = vars_.Find(label)) return Expr(var);
  } else {
    // Where a name ends is only known from the names in scope. The longest one wins.
    label = BareNameAt(place + 1, std::min(vars_.longest_label(), kMaxBareName));
    for (; !label.empty(); label.remove_suffix(1)) {
      const Scanner::Place end = label.data() + label.size();
      const Var* var = IsNameChar(*end) ? nullptr : vars_.Find(label);
      if (var == nullptr) continue;
      scanner_.MoveTo(end);
      return Expr(var);
    }
    label = absl::StripSuffix(BareNameAt(place + 1, kMaxBareName), ";");
  }
  return scanner_.At(place, ValueError("no variable ", Quoted(label), " is in scope"));
}

absl::StatusOr<Expr> ExprParser::ParseGlobal() {
  Ref<Span> span = scanner_.SpanAt(scanner_.here());
  OPFORGE_ASSIGN_OR_RETURN(const Name name, TakeGlobalName(scanner_));
  Expr& global = globals_[name.text];
  if (!global) global = GlobalVar::Make(name.text, nullptr, std::move(span));
  return global;
}

}  // namespace opforge::files
