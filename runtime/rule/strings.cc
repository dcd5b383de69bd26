#include "opforge/rule/strings.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "absl/strings/ascii.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/numbers.h"

namespace opforge::rule {
namespace {

// The text, for a pass over all of it.
std::string_view Scanned(Str text) {
  Scan(text.size);
  return View(text);
}

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

raw::Items BytesOf(Str text) { return {text.data, text.size}; }
Str TextOf(raw::Items bytes) { return {bytes.data, bytes.size}; }

size_t Search(Str text, Str part) {
  // A search may compare the whole part at every position.
  Scan(Mul(text.size, part.size / 16));
  return Scanned(text).find(View(part));
}

// The pieces between the occurrences of `part`. An empty one occurs around every character.
List<Str> Split(Str text, Str part) {
  if (part.size == 0) {
    const List<Str> edge = MakeList<Str>({""_s});
    return Concat(Concat(edge, Characters(text)), edge);
  }
  Scan(Mul(text.size, 1 + part.size / 16));
  Vector<Str> pieces;
  std::string_view rest = View(text);
  for (size_t at = 0; (at = rest.find(View(part))) != std::string_view::npos;) {
    pieces.Append(Borrow(rest.substr(0, at)));
    rest.remove_prefix(at + part.size);
  }
  pieces.Append(Borrow(rest));
  return pieces;
}

bool HasAny(Str text, bool (*test)(unsigned char)) {
  return std::ranges::any_of(Scanned(text), test);
}

}  // namespace

Int Len(Str text) { return std::ranges::count_if(Scanned(text), StartsCharacter); }

List<Str> Characters(Str text) {
  const Int size = Len(text);
  Str* const characters = static_cast<Str*>(Allocate(size, sizeof(Str)));
  Int count = 0;
  for (const char& byte : View(text)) {
    if (StartsCharacter(byte)) characters[count++] = {&byte, 0};
    if (count > 0) ++characters[count - 1].size;
  }
  return {characters, size};
}

Int Order(Str a, Str b) { return Scanned(a).compare(View(b)); }
bool HasSubstring(Str text, Str part) { return Search(text, part) != std::string_view::npos; }
bool StartsWith(Str text, Str prefix) { return View(text).starts_with(Scanned(prefix)); }
bool EndsWith(Str text, Str suffix) { return View(text).ends_with(Scanned(suffix)); }

Int Find(Str text, Str part) {
  const size_t at = Search(text, part);
  return at == std::string_view::npos ? -1 : Len(Borrow(View(text).substr(0, at)));
}

Int IndexOf(Str text, Str part) {
  const Int index = Find(text, part);
  if (index < 0) Fault("{} is not in {}", {Repr(part), Repr(text)});
  return index;
}

Int Count(Str text, Str part) { return Split(text, part).size - 1; }

Str Concat(Str a, Str b) { return TextOf(raw::Concat(BytesOf(a), BytesOf(b), 1)); }
Str Repeat(Str text, Int times) { return TextOf(raw::Repeat(BytesOf(text), times, 1)); }

Str Join(Str separator, List<Str> parts) {
  Vector<raw::Items> pieces;
  for (const Str& part : parts) {
    if (pieces.size != 0) pieces.Append(BytesOf(separator));
    pieces.Append(BytesOf(part));
  }
  return TextOf(raw::Flatten(pieces, 1));
}

Str Replace(Str text, Str from, Str to) { return Join(to, Split(text, from)); }
Str Upper(Str text) { return TextOf(Converted<char>(View(text), absl::ascii_toupper)); }
Str Lower(Str text) { return TextOf(Converted<char>(View(text), absl::ascii_tolower)); }

bool IsUpper(Str text) {
  return HasAny(text, absl::ascii_isupper) && !HasAny(text, absl::ascii_islower);
}

bool IsLower(Str text) {
  return HasAny(text, absl::ascii_islower) && !HasAny(text, absl::ascii_isupper);
}

bool IsDigit(Str text) {
  return text.size != 0 && std::ranges::all_of(Scanned(text), absl::ascii_isdigit);
}

}  // namespace opforge::rule
