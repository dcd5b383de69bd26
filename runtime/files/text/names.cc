#include "opforge/files/text/names.h"

#include "absl/strings/strip.h"

namespace opforge::files {
namespace {

absl::StatusOr<Name> TakeBare(Scanner& scanner, std::string_view label) {
  if (label.empty()) return scanner.At(label.data(), ValueError("expected a name"));
  if (label.size() > kMaxBareName) {
    return scanner.At(label.data(),
                      ValueError("a name of more than ", kMaxBareName, " bytes needs quotes"));
  }
  scanner.MoveTo(label.data() + label.size());
  return Name{label, std::string(label)};
}

// TVM's own `%in:0: int32` has a space after the colon, whereas people also write `%x:int32`.
std::string_view WithoutType(std::string_view run) {
  const size_t colon = run.rfind(':');
  if (colon == std::string_view::npos) return run;
  const std::string_view type = run.substr(colon + 1);
  const bool is_type = type.empty() || type == "fn" || type == "Tensor[" || ParseDType(type).ok();
  return is_type ? run.substr(0, colon) : run;
}

}  // namespace

std::string_view BareNameAt(Scanner::Place start, size_t limit) {
  constexpr std::string_view kStops = ",(){}\"%=";
  size_t size = 0;
  for (; size < limit; ++size) {
    const char c = start[size];
    if (IsNameChar(c)) continue;
    // No token that follows a name starts as a name does, so such a space lies within it.
    if (c == ' ' && size > 0 && IsNameChar(start[size - 1]) && IsNameChar(start[size + 1]))
      continue;
    if (!absl::ascii_isgraph(c) || kStops.find(c) != std::string_view::npos) break;
    if (c == '/' && start[size + 1] == '*') break;
  }
  return {start, size};
}

absl::StatusOr<Name> TakeQuotedName(Scanner& scanner) {
  const Scanner::Place start = scanner.here();
  OPFORGE_ASSIGN_OR_RETURN(std::string text, scanner.TakeString());
  Scanner::Place end = scanner.end_of_last();
  if (end[0] == '#' && absl::ascii_isdigit(end[1])) {
    for (++end; absl::ascii_isdigit(*end);) ++end;
  }
  scanner.MoveTo(end);
  return Name{{start, end}, std::move(text)};
}

absl::StatusOr<Name> TakeDeclaredName(Scanner& scanner) {
  if (!scanner.Take('%')) return scanner.Expected("a variable, such as %x");
  const Scanner::Place start = scanner.end_of_last();
  if (*start == '"') return TakeQuotedName(scanner);
  if (absl::ascii_isdigit(*start)) {
    return scanner.At(start, ValueError("a variable whose name starts with a digit needs quotes"));
  }
  std::string_view run = BareNameAt(start, kMaxBareName + 16);
  absl::ConsumeSuffix(&run, ";");
  return TakeBare(scanner, WithoutType(run));
}

absl::StatusOr<Name> TakeGlobalName(Scanner& scanner) {
  if (!scanner.Take('@')) return scanner.Expected("a function's name, such as @main");
  const Scanner::Place start = scanner.end_of_last();
  if (*start == '"') return TakeQuotedName(scanner);
  const std::string_view run = BareNameAt(start, kMaxBareName + 1);
  return TakeBare(scanner, run.substr(0, run.find_first_of("[;")));
}

}  // namespace opforge::files
