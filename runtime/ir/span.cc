#include "opforge/ir/span.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "opforge/core/errors.h"
#include "opforge/core/literals.h"

namespace opforge {
namespace {

bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

Ref<Source> Source::Make(std::string name, std::string text) {
  auto* source = new Source;
  source->name = std::move(name);
  source->text = std::move(text);
  return Ref<Source>::Adopt(source);
}

Ref<Span> Span::Make(Ref<Source> source, int32_t line, int32_t column, int32_t end_line,
                     int32_t end_column) {
  auto* span = new Span;
  span->source = source ? std::move(source) : Source::Make("");
  span->line = line;
  span->column = column;
  span->end_line = end_line;
  span->end_column = end_column;
  return Ref<Span>::Adopt(span);
}

Ref<Span> Span::WithLabel(const Ref<Span>& span, Label label) {
  Ref<Span> copy =
      span ? Make(span->source, span->line, span->column, span->end_line, span->end_column)
           : Make(nullptr, 0, 0);
  const_cast<Span&>(*copy).label = std::make_unique<Label>(std::move(label));
  return copy;
}

std::string Span::ToString() const {
  std::string place = line > 0 ? absl::StrCat(source->name, ":", line, ":", column) : source->name;
  if (label == nullptr || (label->name.empty() && label->results.empty())) return place;
  if (!place.empty()) place += ": ";
  if (!label->name.empty()) return absl::StrCat(place, "node ", StringLiteral(label->name));
  return absl::StrCat(place, "the node that gives ", StringLiteral(label->results[0]));
}

std::string Span::Excerpt() const {
  std::string_view text = source->text;
  if (text.empty() || line < 1 || column < 1) return "";
  for (int32_t skipped = 1; skipped < line; ++skipped) {
    const size_t end = text.find('\n');
    if (end == std::string_view::npos) return "";
    text.remove_prefix(end + 1);
  }
  text = text.substr(0, text.find_first_of("\r\n"));

  // A function's parameters can make one line very long, so only the part near the caret is shown.
  constexpr size_t kReach = 80;
  const size_t caret = std::min<size_t>(column - 1, text.size());
  size_t begin = caret - std::min(caret, kReach);
  size_t end = std::min(text.size(), caret + kReach);
  while (begin < caret && ContinuesCharacter(text[begin])) ++begin;
  while (end > caret && end < text.size() && ContinuesCharacter(text[end])) --end;
  std::string indent;
  for (const char byte : text.substr(begin, caret - begin)) {
    if (!ContinuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return absl::StrCat("\n", text.substr(begin, end - begin), "\n", indent, "^");
}

absl::Status AtSpan(const absl::Status& status, const Ref<Span>& span) {
  if (status.ok() || !span) return status;
  return Annotate(status, span->ToString() + ": ", span->Excerpt());
}

}  // namespace opforge
