#include "opforge/files/text/scanner.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/escaping.h"
#include "opforge/files/support/encoding.h"

namespace opforge::files {
namespace {

using Place = Scanner::Place;

// `end` if there is none.
Place Find(char c, Place from, Place end) {
  const void* found = std::memchr(from, c, end - from);
  return found != nullptr ? static_cast<Place>(found) : end;
}

// Null if the comment that opens at `start` is never closed. Comments nest, as in TVM.
Place EndOfComment(Place start, Place end) {
  Place at = start + 2;
  for (size_t depth = 1; depth > 0;) {
    const Place slash = Find('/', at, end);
    if (slash == end) return nullptr;
    const bool closes = slash > at && slash[-1] == '*';
    const bool opens = !closes && slash[1] == '*';
    depth += opens ? 1 : 0;
    depth -= closes ? 1 : 0;
    at = slash + (opens ? 2 : 1);
  }
  return at;
}

}  // namespace

Scanner::Scanner(Ref<Source> source)
    : source_(std::move(source)),
      at_(source_->text.c_str()),
      end_(at_ + source_->text.size()),
      line_start_(at_),
      line_end_(Find('\n', at_, end_)) {}

void Scanner::SkipTrivia() {
  while (true) {
    while (absl::ascii_isspace(*at_)) ++at_;
    if (at_[0] != '/' || (at_[1] != '/' && at_[1] != '*')) return;
    const Place next = at_[1] == '/' ? Find('\n', at_, end_) : EndOfComment(at_, end_);
    if (next == nullptr) return;
    at_ = next;
  }
}

bool Scanner::Take(std::string_view symbol) {
  if (!Rest().starts_with(symbol)) return false;
  at_ += symbol.size();
  return true;
}

std::string_view Scanner::TakeWord() {
  const std::string_view word = PeekWord();
  at_ += word.size();
  return word;
}

bool Scanner::AtKeyword() {
  const Place start = here();
  const bool found = !TakeWord().empty() && Peek() == '=';
  at_ = start;
  return found;
}

std::optional<Literal> Scanner::TakeLiteral() {
  const Place start = here();
  Place end = *start == '-' ? start + 1 : start;
  if (!absl::ascii_isdigit(*end) && *end != 'i' && *end != 'n') return std::nullopt;
  while (IsWordChar(*end) || ((*end == '-' || *end == '+') && (end[-1] | ' ') == 'e')) ++end;
  if (Rest().starts_with("nan(")) end = std::min(Find(')', start, end_), end_ - 1) + 1;
  const std::optional<Literal> literal = Literal::Split({start, end});
  if (literal) at_ = end;
  return literal;
}

absl::StatusOr<int64_t> Scanner::TakeIndex() {
  int64_t index = 0;
  if (!absl::ascii_isdigit(Peek())) return Expected("an index");
  const auto [end, error] = std::from_chars(at_, end_, index);
  if (error != std::errc()) return At(at_, ValueError("this index is too large"));
  at_ = end;
  return index;
}

absl::StatusOr<std::string> Scanner::TakeString() {
  if (Peek() != '"') return Expected("a string");
  const Place start = at_;
  std::string text;
  for (Place at = start + 1; at < end_ && *at != '\n'; ++at) {
    if (*at == '"') {
      at_ = at + 1;
      return text;
    }
    if (*at != '\\') {
      text += *at;
      continue;
    }
    // Unlike C's, a hexadecimal escape has exactly two digits.
    const size_t size = std::min<size_t>(at[1] == 'x' ? 4 : 2, end_ - at);
    const bool is_short = at[1] == 'x' && (size < 4 || !absl::ascii_isxdigit(at[3]));
    std::string escaped;
    if (is_short || absl::ascii_isdigit(at[1]) || !absl::CUnescape({at, size}, &escaped)) {
      return At(at, ValueError(R"(unknown escape; a string has \" \\ \n \r \t and \xHH)"));
    }
    text += escaped;
    at += size - 1;
  }
  return At(start, ValueError("this string is not closed"));
}

Ref<Span> Scanner::SpanAt(Place place) {
  if (place < line_start_) {
    line_ = 1;
    line_start_ = source_->text.c_str();
    line_end_ = Find('\n', line_start_, end_);
  }
  while (place > line_end_) {
    ++line_;
    line_start_ = line_end_ + 1;
    line_end_ = Find('\n', line_start_, end_);
  }
  return Span::Make(source_, line_, static_cast<int32_t>(place - line_start_ + 1));
}

absl::Status Scanner::At(Place place, const absl::Status& error) {
  if (error.ok() || quiet_) return error;
  const Ref<Span> span = SpanAt(place);
  return Annotate(error, span->ToString() + ": ", span->Excerpt());
}

absl::Status Scanner::Expected(std::string_view what) {
  if (Rest().starts_with("/*")) return At(at_, ValueError("this comment is not closed"));
  if (AtEnd()) {
    // The caret goes after the last token, not on an empty line below it.
    const std::string_view text = absl::StripTrailingAsciiWhitespace(source_->text);
    return At(text.data() + text.size(), ValueError("expected ", what, ", but the text ends here"));
  }
  Place end = at_ + 1;
  while (IsNameChar(*end) && (IsNameChar(*at_) || *at_ == '%' || *at_ == '@')) ++end;
  return At(at_, ValueError("expected ", what, ", found ", Quoted({at_, end})));
}

absl::Status Scanner::TooDeep() {
  return At(here(), ValueError("a type or a value nests more than ", kMaxTypeDepth, " deep"));
}

}  // namespace opforge::files
