#include "opforge/files/text/type_parser.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/strip.h"
#include "opforge/core/limits.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/lenient.h"

namespace opforge::files {
namespace {

bool AllKnown(const std::vector<Type>& types) {
  return std::ranges::all_of(types, [](const Type& type) { return type != nullptr; });
}

// The text up to the comma or the parenthesis that ends an entry of a shape. It is not read by
// tokens, as "//" divides here where elsewhere it starts a comment.
std::string_view EntryOfShape(std::string_view rest) {
  size_t size = 0;
  for (size_t depth = 0; size < rest.size() && rest[size] != ']'; ++size) {
    if (depth == 0 && (rest[size] == ',' || rest[size] == ')')) break;
    depth += rest[size] == '(' ? 1 : 0;
    depth -= rest[size] == ')' ? 1 : 0;
  }
  return absl::StripTrailingAsciiWhitespace(rest.substr(0, size));
}

}  // namespace

absl::StatusOr<Type> TypeParser::Parse() {
  return scanner_.Nested([&] { return ParseAny(); });
}

Type TypeParser::PeekComment() {
  const Scanner::Place end = scanner_.end_of_last();
  std::string_view after = absl::StripLeadingAsciiWhitespace({end, scanner_.end()});
  if (!absl::ConsumePrefix(&after, kTypeComment)) return nullptr;
  scanner_.MoveTo(after.data());
  const std::string_view word = scanner_.PeekWord();
  // Only a tensor's is read, as that declares no type variable.
  const bool is_tensor = word == "Tensor" || (!word.empty() && ParseDType(word).ok());
  // An error's place would be counted from the start of the text, for each such comment.
  scanner_.set_quiet(true);
  Type type = is_tensor ? Parse().value_or(nullptr) : nullptr;
  scanner_.set_quiet(false);
  scanner_.MoveTo(end);
  return type;
}

// It is on the stack at every level of a type, so it only chooses.
absl::StatusOr<Type> TypeParser::ParseAny() {
  if (scanner_.Peek() == '(') return ParseTuple();
  const std::string_view word = scanner_.PeekWord();
  if (word == "Tensor") return ParseTensor();
  if (word == "fn") return ParseFunction();
  if ((word == "Sequence" || word == "Optional") && word.data()[word.size()] == '[') {
    return ParseContainer(word == "Sequence" ? TypeKind::kSequence : TypeKind::kOptional);
  }
  return word == "meta" ? ParseReference() : ParseVariable();
}

absl::StatusOr<Type> TypeParser::ParseTuple() {
  const Scanner::Place place = scanner_.here();
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> fields, ParseList());
  if (!AllKnown(fields)) return Type();
  return scanner_.At(place, TupleType::Make(std::move(fields)));
}

absl::StatusOr<Type> TypeParser::ParseReference() {
  OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
  if (reference.kind == "IncompleteType") return Type();
  return metadata_.Resolve(scanner_, reference, &TextDialect::TypeAt);
}

absl::StatusOr<Type> TypeParser::ParseTensor() {
  const Scanner::Place place = scanner_.here();
  scanner_.TakeWord();
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('['));
  const bool has_rank = !scanner_.Take("...");
  absl::InlinedVector<Dim, 6> shape;
  if (has_rank) {
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect('('));
    OPFORGE_RETURN_IF_ERROR(scanner_.TakeList(')', [&]() -> absl::Status {
      if (shape.size() == kMaxRank) {
        return scanner_.Expected(absl::StrCat("at most ", kMaxRank, " dimensions"));
      }
      OPFORGE_ASSIGN_OR_RETURN(shape.emplace_back(), ParseDim());
      return absl::OkStatus();
    }));
  }
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(','));
  if (scanner_.PeekWord().empty()) return scanner_.Expected("a dtype");
  const std::string_view name = scanner_.TakeWord();
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, scanner_.At(name.data(), ParseDType(name)));
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(']'));
  if (!has_rank) return UnrankedType::Make(dtype);
  return scanner_.At(place, TensorType::Make(std::span<const Dim>(shape), dtype));
}

absl::StatusOr<Type> TypeParser::ParseContainer(TypeKind kind) {
  const Scanner::Place place = scanner_.TakeWord().data();
  scanner_.Take('[');
  OPFORGE_ASSIGN_OR_RETURN(Type element, Parse());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(']'));
  if (!element) return Type();
  return scanner_.At(place, MakeContainerType(kind, {std::move(element)}));
}

absl::StatusOr<Dim> TypeParser::ParseDim() {
  const Scanner::Place place = scanner_.here();
  if (scanner_.Rest().starts_with("meta[")) {
    OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
    return metadata_.Resolve(scanner_, reference, &TextDialect::DimAt);
  }
  // Most are a number, which may have a width after it.
  if (const std::optional<Literal> literal = scanner_.TakeLiteral()) {
    const std::optional<int64_t> number = ReadNumber<int64_t>(literal->digits);
    const bool divides =
        EntryOfShape({scanner_.end_of_last(), scanner_.end()}).find("//") != std::string_view::npos;
    if (number && !divides && (scanner_.Peek() == ',' || scanner_.Peek() == ')')) return *number;
    scanner_.MoveTo(place);
  }
  const std::string_view text = EntryOfShape(scanner_.Rest());
  if (text.empty()) return scanner_.Expected("a dimension");
  scanner_.MoveTo(place + text.size());
  return scanner_.At(place, Dim::Parse(text));
}

absl::StatusOr<Type> TypeParser::ParseFunction() {
  const Scanner::Place place = scanner_.here();
  scanner_.TakeWord();
  const size_t mark = scopes_.Enter();
  OPFORGE_ASSIGN_OR_RETURN(auto params, ParseParams());
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Type> args, ParseList());
  if (!scanner_.Take("->")) return scanner_.Expected("'->'");
  OPFORGE_ASSIGN_OR_RETURN(Type result, Parse());
  scopes_.Leave(mark);
  if (!result || !AllKnown(args)) return Type();
  return scanner_.At(place, FuncType::Make(std::move(args), std::move(result), std::move(params)));
}

absl::StatusOr<Type> TypeParser::ParseVariable() {
  const Scanner::Place place = scanner_.here();
  const bool is_free = scanner_.TakeWord(kFree);
  OPFORGE_ASSIGN_OR_RETURN(Name name, TakeName());
  if (is_free) {
    Ref<TypeVar> var = TypeVar::Make(std::move(name.text));
    scopes_.Declare(name.label, var);
    return var;
  }
  if (const TypeVar* var = scopes_.Find(name.label)) return Type(var);
  if (const TypeVar* var = scopes_.FindLatest(name.label)) return Type(var);
  const absl::StatusOr<DType> dtype = ParseDType(name.label);
  if (dtype.ok() && scanner_.Peek() != '[') return TensorType::Scalar(*dtype);
  if (dtype.ok()) {
    return scanner_.At(place,
                       ValueError("a tensor's type is written Tensor[(2, 3), ", *dtype, "]"));
  }
  if (name.label == "ref") return scanner_.At(place, Unsupported("ref", "references"));
  if (scanner_.Peek() == '[') {
    return scanner_.At(place, Unsupported("type " + name.text, "data types"));
  }
  return scanner_.At(place, dtype.status());
}

absl::StatusOr<std::vector<Type>> TypeParser::ParseList() {
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect('('));
  std::vector<Type> types;
  OPFORGE_RETURN_IF_ERROR(scanner_.TakeList(')', [&]() -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(types.emplace_back(), Parse());
    return absl::OkStatus();
  }));
  return types;
}

absl::StatusOr<std::vector<Ref<TypeVar>>> TypeParser::ParseParams() {
  std::vector<Ref<TypeVar>> params;
  if (!scanner_.Take('[')) return params;
  OPFORGE_RETURN_IF_ERROR(scanner_.TakeList(']', [&]() -> absl::Status {
    const bool again = scanner_.TakeWord(kAgain);
    OPFORGE_ASSIGN_OR_RETURN(Name name, TakeName());
    const Ref<TypeVar> var =
        again ? Ref<TypeVar>(scopes_.FindLatest(name.label)) : TypeVar::Make(name.text);
    if (!var) {
      return scanner_.At(name.label.data(),
                         ValueError(Quoted(name.text), " has not been declared"));
    }
    scopes_.Declare(name.label, var);
    scopes_.Bind(name.label, var);
    params.push_back(var);
    return absl::OkStatus();
  }));
  return params;
}

absl::StatusOr<Name> TypeParser::TakeName() {
  if (scanner_.Peek() == '"') return TakeQuotedName(scanner_);
  if (scanner_.PeekWord().empty()) return scanner_.Expected("a type");
  const std::string_view word = scanner_.TakeWord();
  return Name{word, std::string(word)};
}

}  // namespace opforge::files
