#include "opforge/files/text/leaf_parser.h"

#include <algorithm>
#include <optional>

#include "absl/strings/strip.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/lenient.h"
#include "opforge/files/support/missing_constant.h"
#include "opforge/ir/op.h"

namespace opforge::files {
namespace {

// What TVM puts after the name of a variable that is bound a second time.
constexpr std::string_view kTvmAgain = "-malformed-ir";

}  // namespace

absl::StatusOr<Expr> LeafParser::Parse() {
  const Scanner::Place place = scanner_.here();
  if (*place == '%') return ParseLocal();
  if (*place == '@') return ParseGlobal();
  if (*place == '"') return ParseOp();
  if (const std::optional<Literal> literal = scanner_.TakeLiteral()) {
    return MakeConstant(place, literal->ToTensor());
  }
  const std::string_view word = scanner_.PeekWord();
  if (word.empty()) return scanner_.Expected("an expression");
  if (word == "True" || word == "False") {
    scanner_.TakeWord();
    const char byte = word == "True" ? 1 : 0;
    return MakeConstant(place, Tensor::FromBytes(TensorType::Scalar(DType::kBool), {&byte, 1}));
  }
  return word == "meta" ? ParseReference() : ParseOp();
}

absl::StatusOr<LeafParser::Binder> LeafParser::ParseBinder() {
  bool again = scanner_.TakeWord(kAgain);
  const Scanner::Place place = scanner_.here();
  Ref<Span> span = scanner_.SpanAt(place);
  OPFORGE_ASSIGN_OR_RETURN(Name name, TakeDeclaredName(scanner_));
  again |= absl::ConsumeSuffix(&name.label, kTvmAgain);
  if (scanner_.Peek() == '{') {
    return scanner_.At(scanner_.here(), Unsupported("VirtualDevice", "virtual devices"));
  }
  Type type;
  if (scanner_.Take(':')) {
    OPFORGE_ASSIGN_OR_RETURN(type, types_.Parse());
  }
  if (!again) {
    OPFORGE_RETURN_IF_ERROR(values_.ParseLabel(span));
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

absl::StatusOr<Expr> LeafParser::ParseOp() {
  const Scanner::Place place = scanner_.here();
  std::string quoted;
  if (*place == '"') {
    OPFORGE_ASSIGN_OR_RETURN(quoted, scanner_.TakeString());
  }
  const std::string_view name = *place == '"' ? quoted : scanner_.TakeWord();
  std::optional<int64_t> version;
  if (*scanner_.end_of_last() == '@') {
    scanner_.Take('@');
    OPFORGE_ASSIGN_OR_RETURN(version, scanner_.TakeIndex());
  }
  const std::string_view spelling(place, scanner_.end_of_last());
  auto known = known_ops_.find(spelling);
  if (known == known_ops_.end()) {
    OPFORGE_ASSIGN_OR_RETURN(KnownOp op, scanner_.At(place, FindOp(spelling, name, version)));
    known = known_ops_.emplace(spelling, std::move(op)).first;
  }
  if (known->second.is_dialects) spelling_ = spelling;
  return known->second.op;
}

absl::StatusOr<LeafParser::KnownOp> LeafParser::FindOp(std::string_view spelling,
                                                       std::string_view name,
                                                       std::optional<int64_t> version) {
  // This comes first, as it loads the set that may have a dialect.
  absl::StatusOr<Ref<Op>> op = ops_.Get(name, version);
  const TextDialect* dialect = metadata_.dialect();
  const auto current = dialect != nullptr ? dialect->OpFor(spelling) : std::nullopt;
  // Another set may have taken a name that the dialect's ops no longer have.
  if (current && (!op.ok() || *current == spelling)) {
    OPFORGE_ASSIGN_OR_RETURN(Ref<Op> renamed, ops_.Get(*current));
    return KnownOp{std::move(renamed), true};
  }
  if (op.ok()) return KnownOp{*std::move(op), false};
  if (spelling == "match") return Unsupported(spelling, "match");
  if (spelling == "ref" || spelling == "ref_read" || spelling == "ref_write") {
    return Unsupported(spelling, "references");
  }
  return op.status();
}

absl::StatusOr<Expr> LeafParser::ParseReference() {
  OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
  if (!metadata_.is_present() && reference.kind.ends_with(kConstantKind)) {
    return ParseMissingConstant(reference);
  }
  if (!metadata_.is_ours()) return metadata_.Resolve(scanner_, reference, &TextDialect::ExprAt);
  OPFORGE_ASSIGN_OR_RETURN(Tensor data, metadata_.TensorAt(scanner_, reference));
  if (scanner_.Rest().starts_with(kLabelStart)) return MakeConstant(reference.place, data);
  Expr& constant = constants_[reference.index];
  if (!constant) constant = Constant::Make(std::move(data), scanner_.SpanAt(reference.place));
  return constant;
}

absl::StatusOr<Expr> LeafParser::ParseMissingConstant(const MetaReference& reference) {
  const Type type = types_.PeekComment();
  Ref<Span> span = scanner_.SpanAt(reference.place);
  OPFORGE_RETURN_IF_ERROR(values_.ParseLabel(span));
  Expr& constant = constants_[reference.index];
  if (constant && span->label == nullptr) return constant;
  const TensorType* tensor = type ? type->As<TensorType>() : nullptr;
  if (tensor == nullptr || !tensor->is_static()) {
    return scanner_.At(reference.place, metadata_.NotFound(reference));
  }
  OPFORGE_ASSIGN_OR_RETURN(constant, MissingConstant(reference.index, *tensor, std::move(span)));
  return constant;
}

absl::StatusOr<Expr> LeafParser::MakeConstant(Scanner::Place place, absl::StatusOr<Tensor> data) {
  if (!data.ok()) return scanner_.At(place, data.status());
  Ref<Span> span = scanner_.SpanAt(place);
  OPFORGE_RETURN_IF_ERROR(values_.ParseLabel(span));
  return Constant::Make(*std::move(data), std::move(span));
}

absl::StatusOr<Expr> LeafParser::ParseLocal() {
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

absl::StatusOr<Expr> LeafParser::ParseGlobal() {
  Ref<Span> span = scanner_.SpanAt(scanner_.here());
  OPFORGE_ASSIGN_OR_RETURN(const Name name, TakeGlobalName(scanner_));
  Expr& global = globals_[name.text];
  if (!global) global = GlobalVar::Make(name.text, nullptr, std::move(span));
  return global;
}

}  // namespace opforge::files
