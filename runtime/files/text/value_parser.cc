#include "opforge/files/text/value_parser.h"

#include <optional>
#include <string>

#include "opforge/core/limits.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/lenient.h"
#include "opforge/ir/op_set.h"

namespace opforge::files {
namespace {

// TVM may name the struct among its fields.
constexpr std::string_view kTypeKeyField = "attrs_type_key";

absl::StatusOr<Label> MakeLabel(const Value::Map& entries) {
  const auto wrong = [] {
    return ValueError("a label may have a name, a list of names as results, and a map as metadata");
  };
  Label label;
  for (const auto& [key, value] : entries) {
    if (const auto* name = value.As<std::string>(); name != nullptr && key == "name") {
      label.name = *name;
    } else if (const auto* list = value.As<Value::List>(); list != nullptr && key == "results") {
      for (const Value& result : *list) {
        if (result.As<std::string>() == nullptr) return wrong();
        label.results.push_back(*result.As<std::string>());
      }
    } else if (const auto* map = value.As<Value::Map>(); map != nullptr && key == "metadata") {
      DictAttrs metadata;
      metadata.dict = *map;
      OPFORGE_ASSIGN_OR_RETURN(label.metadata, Attrs::Freeze(std::move(metadata)));
    } else {
      return wrong();
    }
  }
  return label;
}

}  // namespace

absl::StatusOr<Value> ValueParser::Parse() {
  return scanner_.Nested([&] { return ParseAny(); });
}

absl::StatusOr<Value> ValueParser::ParseAny() {
  const Scanner::Place place = scanner_.here();
  if (const std::optional<Literal> literal = scanner_.TakeLiteral()) {
    return scanner_.At(place, literal->ToValue());
  }
  if (*place == '"') return scanner_.TakeString();
  if (scanner_.Take('?')) return Dim::Unknown();
  if (scanner_.Take('{')) return ParseEntries('}');
  if (!scanner_.Take('[')) return ParseWord();
  Value::List list;
  OPFORGE_RETURN_IF_ERROR(scanner_.TakeList(']', [&]() -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(list.emplace_back(), Parse());
    return absl::OkStatus();
  }));
  return list;
}

absl::StatusOr<Value> ValueParser::ParseWord() {
  const std::string_view word = scanner_.PeekWord();
  if (word == "meta") {
    OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
    if (skipping_) return Value();
    if (metadata_.is_ours()) return metadata_.TensorAt(scanner_, reference);
    return metadata_.Resolve(scanner_, reference, &TextDialect::ValueAt);
  }
  if (scanner_.TakeWord("None") || scanner_.TakeWord("nullptr")) return Value();
  if (scanner_.Take("VirtualDevice(?)")) return Value();
  if (scanner_.TakeWord("True")) return true;
  if (scanner_.TakeWord("False")) return false;
  if (word == "VirtualDevice")
    return scanner_.At(word.data(), Unsupported(word, "virtual devices"));
  if (scanner_.TakeWord("b")) {
    OPFORGE_ASSIGN_OR_RETURN(std::string bytes, scanner_.TakeString());
    return Bytes{std::move(bytes)};
  }
  if (word.empty() || word.data()[word.size()] != '(') return scanner_.Expected("a value");
  scanner_.MoveTo(word.data() + word.size() + 1);
  if (word == "dtype" || word == "dim" || word == "index_map") return ParseTagged(word);
  OPFORGE_ASSIGN_OR_RETURN(const AttrsType* type, scanner_.At(word.data(), GetAttrsType(word)));
  if (++struct_depth_ > kMaxValueDepth) {
    return scanner_.At(word.data(),
                       ValueError("a struct nests more than ", kMaxValueDepth, " deep"));
  }
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, ParseFields(*type, nullptr));
  --struct_depth_;
  return attrs;
}

absl::StatusOr<Value> ValueParser::ParseTagged(std::string_view tag) {
  const Scanner::Place place = scanner_.here();
  OPFORGE_ASSIGN_OR_RETURN(const std::string text, scanner_.TakeString());
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(')'));
  if (tag == "dtype") return scanner_.At(place, ParseDType(text));
  if (tag == "dim") return scanner_.At(place, Dim::Parse(text));
  return scanner_.At(place, IndexMap::Parse(text));
}

absl::StatusOr<Value::Map> ValueParser::ParseEntries(char close) {
  Value::Map map;
  OPFORGE_RETURN_IF_ERROR(scanner_.TakeList(close, [&]() -> absl::Status {
    const Scanner::Place place = scanner_.here();
    std::string key(scanner_.TakeWord());
    if (key.empty()) {
      if (*place != '"') return scanner_.Expected("a key");
      OPFORGE_ASSIGN_OR_RETURN(key, scanner_.TakeString());
    }
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect('='));
    OPFORGE_ASSIGN_OR_RETURN(Value value, Parse());
    if (map.emplace(key, std::move(value)).second) return absl::OkStatus();
    return scanner_.At(place, ValueError("the key ", Quoted(key), " is given twice"));
  }));
  return map;
}

absl::StatusOr<Attrs> ValueParser::ParseAttributes(char close) {
  const Scanner::Place place = scanner_.here();
  DictAttrs attributes;
  OPFORGE_ASSIGN_OR_RETURN(attributes.dict, ParseEntries(close));
  return scanner_.At(place, Attrs::Freeze(std::move(attributes)));
}

absl::Status ValueParser::ParseLabel(Ref<Span>& span) {
  const Scanner::Place place = scanner_.here();
  if (*place != kLabelStart[0] || !scanner_.Take(kLabelStart)) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Value::Map entries, ParseEntries('}'));
  OPFORGE_ASSIGN_OR_RETURN(Label label, scanner_.At(place, MakeLabel(entries)));
  span = Span::WithLabel(span, std::move(label));
  return absl::OkStatus();
}

bool ValueParser::AtCallAttrs() {
  if (!IsWordStart(scanner_.Peek())) return false;
  const std::string_view rest = scanner_.Rest();
  if (!rest.starts_with("meta[")) return scanner_.AtKeyword();
  return rest.substr(0, rest.find(']')).ends_with("Attrs");
}

absl::StatusOr<Attrs> ValueParser::ParseCallAttrs(const ExprNode& callee) {
  const std::string_view rest = scanner_.Rest();
  const Op* op = callee.As<Op>();
  if (op == nullptr)
    return scanner_.At(rest.data(), Unsupported("attrs on a call of a function", "such thing"));
  if (op->attrs_type() == nullptr) {
    return scanner_.At(rest.data(), WrongKindError(op->name(), " takes no attrs"));
  }
  if (rest.starts_with("meta[")) return ParseStoredAttrs(*op);

  const std::string_view spelling = rest.substr(0, rest.find(')') + 1);
  const Scanner::Place end = spelling.data() + spelling.size();
  if (const auto at = known_attrs_.find({op, spelling}); at != known_attrs_.end()) {
    scanner_.MoveTo(end);
    return at->second;
  }
  OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, ParseFields(*op->attrs_type(), op));
  // That first parenthesis may have been within a value.
  if (scanner_.end_of_last() == end) known_attrs_.try_emplace({op, spelling}, attrs);
  return attrs;
}

absl::Status ValueParser::ParseSpeltAttrs(TextDialect::SpeltCall& call) {
  const Scanner::Place place = scanner_.here();
  if (scanner_.Rest().starts_with("meta[")) {
    OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
    if (!metadata_.is_present()) return scanner_.At(place, metadata_.NotFound(reference));
    call.stored_attrs = {reference.kind, reference.index};
    return scanner_.Expect(')');
  }
  OPFORGE_ASSIGN_OR_RETURN(call.fields, ParseEntries(')'));
  const auto key = call.fields.find(kTypeKeyField);
  if (key == call.fields.end() || key->second.As<std::string>() == nullptr) return absl::OkStatus();
  const absl::Status status = CheckAttrsKey(*call.op, *key->second.As<std::string>());
  call.fields.erase(key);
  return scanner_.At(place, status);
}

absl::StatusOr<Attrs> ValueParser::ParseStoredAttrs(const Op& op) {
  OPFORGE_ASSIGN_OR_RETURN(const auto reference, MetaReference::Take(scanner_));
  OPFORGE_RETURN_IF_ERROR(scanner_.Expect(')'));
  return metadata_.Resolve(scanner_, reference, &TextDialect::CallAttrsAt, op);
}

absl::StatusOr<Attrs> ValueParser::ParseFields(const AttrsType& type, const Op* op) {
  const Scanner::Place start = scanner_.here();
  const auto at = [&](Scanner::Place place, const absl::Status& status) {
    if (status.ok() || op == nullptr) return scanner_.At(place, status);
    return scanner_.At(place, Annotate(status, op->name() + ": "));
  };
  LenientAttrsBuilder builder(type, op != nullptr ? op->unused_fields() : std::span<uint32_t>());
  OPFORGE_RETURN_IF_ERROR(scanner_.TakeList(')', [&]() -> absl::Status {
    if (scanner_.PeekWord().empty()) return scanner_.Expected("the name of a field");
    const std::string_view name = scanner_.TakeWord();
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect('='));
    const Scanner::Place place = scanner_.here();
    if (op != nullptr && name == kTypeKeyField && FindField(type, name) < 0) {
      OPFORGE_ASSIGN_OR_RETURN(const std::string key, scanner_.TakeString());
      return scanner_.At(place, CheckAttrsKey(*op, key));
    }
    const absl::StatusOr<const Field*> field = builder.Select(name);
    if (!field.ok()) return at(name.data(), field.status());
    const bool was_skipping = std::exchange(skipping_, skipping_ || *field == nullptr);
    OPFORGE_ASSIGN_OR_RETURN(const Value value, Parse());
    skipping_ = was_skipping;
    return *field != nullptr ? at(place, builder.Set(**field, value)) : absl::OkStatus();
  }));
  absl::StatusOr<Attrs> attrs = std::move(builder).Finish();
  if (!attrs.ok()) return at(start, attrs.status());
  return attrs;
}

}  // namespace opforge::files
