#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/lenient.h"
#include "opforge/files/support/other_formats.h"
#include "opforge/files/text.h"
#include "opforge/files/text/expr_parser.h"
#include "opforge/files/text/program.h"
#include "opforge/ir/offered_sets.h"
#include "opforge/ir/op_set.h"

namespace opforge {
namespace files {
namespace {

// A copy in which a carriage return by itself ends a line too.
std::string WithLineFeeds(std::string_view text) {
  std::string copy(text);
  for (size_t at = 0; (at = copy.find('\r', at)) != std::string::npos; ++at) {
    if (copy[at + 1] != '\n') copy[at] = '\n';
  }
  return copy;
}

absl::Status WrongVersion(std::string_view version) {
  return ValueError("the text has format version ", Quoted(version), ", but opforge reads ",
                    kTextVersion, ", which TVM writes from release 0.7");
}

// Parses a whole text: its first line, and the module or other object that it holds.
class FileParser {
 public:
  FileParser(Ref<Source> program, Metadata& metadata)
      : scanner_(std::move(program)), metadata_(metadata) {}

  // `section` is the metadata with its first line, or empty.
  absl::StatusOr<Object> Parse(std::string_view section, const WeightSource& source) {
    if (!section.empty()) {
      const absl::Status status = metadata_.Read(section.substr(kMetadataLine.size()), source);
      if (!status.ok()) {
        const std::string place = scanner_.SpanAt(scanner_.end())->ToString();
        return Annotate(status, place + ": in the #[metadata] section: ");
      }
    }
    OPFORGE_RETURN_IF_ERROR(ParseHeader());
    OPFORGE_ASSIGN_OR_RETURN(Object object, ParseObject());
    if (!scanner_.AtEnd()) return scanner_.Expected("the end of the text");
    return object;
  }

 private:
  bool TakeDirective(std::string_view word) {
    const Scanner::Place start = scanner_.here();
    if (scanner_.Take("#[") && scanner_.TakeWord(word)) return true;
    scanner_.MoveTo(start);
    return false;
  }

  absl::Status ParseSets() {
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect('='));
    const Scanner::Place place = scanner_.here();
    OPFORGE_RETURN_IF_ERROR(scanner_.Expect('{'));
    OPFORGE_ASSIGN_OR_RETURN(const Attrs entries, exprs_.values().ParseAttributes('}'));
    for (const auto& [name, value] : DictOf(entries)) {
      const auto* version = value.As<int64_t>();
      OPFORGE_RETURN_IF_ERROR(scanner_.At(
          place, version != nullptr ? exprs_.ops().Record(name, *version)
                                    : ValueError("the version of an op set must be an integer")));
    }
    return scanner_.Expect(']');
  }

  absl::Status ParseHeader() {
    const Scanner::Place start = scanner_.end_of_last();
    if (const std::string_view word = scanner_.PeekWord(); word.starts_with("v0.0.")) {
      return scanner_.At(word.data(), WrongVersion(word.substr(1)));
    }
    const bool has_header = TakeDirective("version");
    if (has_header) {
      OPFORGE_RETURN_IF_ERROR(scanner_.Expect('='));
      const Scanner::Place place = scanner_.here();
      OPFORGE_ASSIGN_OR_RETURN(const std::string version, scanner_.TakeString());
      if (version != kTextVersion) return scanner_.At(place, WrongVersion(version));
      OPFORGE_RETURN_IF_ERROR(scanner_.Expect(']'));
    }
    if (TakeDirective("sets")) {
      OPFORGE_RETURN_IF_ERROR(ParseSets());
    } else if (has_header) {
      exprs_.ops().AssumeFirstVersions();
    }
    if (scanner_.Take("#[")) return scanner_.Expected("'version', or after that 'sets'");
    const std::string_view rest = scanner_.Rest();
    const std::string_view before(start, rest.data());
    if (before.find(kBeginModule) != std::string_view::npos &&
        rest.rfind(kEndModule) == std::string_view::npos) {
      return scanner_.At(start + before.find(kBeginModule),
                         ValueError("the text is truncated: it lacks '", kEndModule, "'"));
    }
    if (before.find(kMetadataFollows) != std::string_view::npos && !metadata_.is_present()) {
      return scanner_.At(start + before.find(kMetadataFollows),
                         ValueError("the text is truncated: it has no #[metadata] section"));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Object> ParseObject() {
    if (scanner_.AtEnd()) return scanner_.Expected("a module or an expression");
    if (IsJson(scanner_.Rest())) {
      return scanner_.At(scanner_.here(),
                         ValueError("this is JSON, not the text format; JSON is read by from_json "
                                    "or load, and can have no comment in front"));
    }
    const std::string_view word = scanner_.PeekWord();
    if (word == "type" && scanner_.AtKeyword()) {
      scanner_.TakeWord();
      scanner_.Take('=');
      OPFORGE_ASSIGN_OR_RETURN(Type type, exprs_.types().Parse());
      if (!type) return scanner_.At(word.data(), ValueError("this type is incomplete"));
      return type;
    }
    if (word == "def" || word == "type" || word == "extern" || word == "attributes") {
      return ParseModule();
    }
    if (absl::StrContains(word, ".attrs.")) LoadLikelyOpSet(word).IgnoreError();
    if (FindAttrsType(word) != nullptr) {
      OPFORGE_ASSIGN_OR_RETURN(const Value value, exprs_.values().Parse());
      if (const auto* attrs = value.As<Attrs>()) return *attrs;
    }
    return exprs_.ParseBlock();
  }

  absl::StatusOr<Module> ParseModule() {
    Module::Functions functions;
    Attrs attributes;
    while (!scanner_.AtEnd()) {
      const Scanner::Place place = scanner_.here();
      if (scanner_.TakeWord("def")) {
        OPFORGE_RETURN_IF_ERROR(ParseDefinition(scanner_.SpanAt(place), functions));
      } else if (!attributes && scanner_.TakeWord("attributes")) {
        OPFORGE_RETURN_IF_ERROR(scanner_.Expect('{'));
        OPFORGE_ASSIGN_OR_RETURN(attributes, exprs_.values().ParseAttributes('}'));
      } else if (AtDataType()) {
        OPFORGE_RETURN_IF_ERROR(SkipPreludeTypes());
      } else if (*place == '@') {
        return scanner_.At(place, Unsupported("tir.PrimFunc", "TIR functions"));
      } else {
        return scanner_.Expected("'def'");
      }
    }
    return Module::Make(std::move(functions), std::move(attributes), exprs_.ops().versions());
  }

  absl::Status ParseDefinition(Ref<Span> span, Module::Functions& functions) {
    OPFORGE_ASSIGN_OR_RETURN(const Name name, TakeGlobalName(scanner_));
    if (functions.contains(name.text)) {
      return scanner_.At(name.label.data(), ValueError(Quoted(name.text), " is defined twice"));
    }
    if (!scanner_.Take('=')) {
      OPFORGE_ASSIGN_OR_RETURN(functions[name.text], exprs_.ParseFunction(std::move(span)));
      return absl::OkStatus();
    }
    // A function that is shared with another part of the module.
    OPFORGE_ASSIGN_OR_RETURN(const Expr value, exprs_.ParseBraces());
    if (value->kind() != ExprKind::kFunction) {
      return AtSpan(ValueError(Quoted(name.text), " must be a function"), span);
    }
    functions.emplace(name.text, value->As<Function>());
    return absl::OkStatus();
  }

  bool AtDataType() { return scanner_.PeekWord() == "extern" || scanner_.PeekWord() == "type"; }

  // TVM prints them together. A use of one, or of its constructors, is refused where it stands.
  absl::Status SkipPreludeTypes() {
    std::vector<std::string_view> names;
    std::vector<Scanner::Place> places;
    while (AtDataType()) {
      scanner_.TakeWord("extern");
      places.push_back(scanner_.here());
      if (!scanner_.TakeWord("type")) return scanner_.Expected("'type'");
      names.push_back(scanner_.TakeWord());
      if (scanner_.Peek() != '[' && scanner_.Peek() != '{') continue;
      const std::string_view rest = scanner_.Rest();
      scanner_.MoveTo(rest.data() + std::min(rest.find('}'), rest.size()));
      OPFORGE_RETURN_IF_ERROR(scanner_.Expect('}'));
    }
    LoadOpSetsUntil([&] { return metadata_.dialect() != nullptr; });
    const std::optional<std::string_view> own =
        metadata_.dialect() != nullptr ? metadata_.dialect()->FirstOwnType(names) : names.front();
    if (!own) return absl::OkStatus();
    return scanner_.At(places[std::ranges::find(names, *own) - names.begin()],
                       Unsupported(absl::StrCat("type ", *own), "data types"));
  }

  Scanner scanner_;
  Metadata& metadata_;
  ExprParser exprs_{scanner_, metadata_};
};

}  // namespace

absl::StatusOr<Object> ReadText(std::string_view text, std::string_view name,
                                const WeightSource& source) {
  const auto named = [&](const absl::Status& error) {
    return Annotate(error, absl::StrCat(name, ": "));
  };
  if (IsBinary(text)) {
    if (const absl::Status status = CheckNoOtherFormat(text, "text"); !status.ok()) {
      return named(status);
    }
  }
  const absl::StatusOr<std::string_view> whole = TextOf(text);
  if (!whole.ok()) return named(whole.status());
  const std::string_view program = whole->substr(0, FindMetadata(*whole));
  if (program.size() >= kMaxTextBytes) {
    return named(ValueError("a text must be under 2 GiB, not counting its metadata"));
  }
  const Ref<Source> lines = Source::Make(std::string(name), WithLineFeeds(program));
  Metadata metadata;
  const auto parse = [&] {
    return FileParser(lines, metadata).Parse(whole->substr(program.size()), source);
  };
  absl::StatusOr<Object> object = parse();
  // That is how a dialect asks for another pass.
  return absl::IsAborted(object.status()) ? parse() : std::move(object);
}

}  // namespace files

absl::StatusOr<Object> Parse(std::string_view text, std::string_view name) {
  return files::ReadText(text, name, {});
}

}  // namespace opforge
