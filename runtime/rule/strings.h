// Strings. Lengths and positions count characters, and only ASCII letters have a case.

#ifndef OPFORGE_RULE_STRINGS_H_
#define OPFORGE_RULE_STRINGS_H_

#include "opforge/rule/values.h"

namespace opforge::rule {

inline Int ByteCount(Str text) { return text.size; }
Int Len(Str text);
List<Str> Characters(Str text);

// Below, at or above zero as `a` sorts before, with or after `b`.
Int Order(Str a, Str b);
bool HasSubstring(Str text, Str part);
bool StartsWith(Str text, Str prefix);
bool EndsWith(Str text, Str suffix);
// Find gives -1 where IndexOf fails.
Int Find(Str text, Str part);
Int IndexOf(Str text, Str part);
Int Count(Str text, Str part);

Str Concat(Str a, Str b);
Str Repeat(Str text, Int times);
Str Join(Str separator, List<Str> parts);
Str Replace(Str text, Str from, Str to);
Str Upper(Str text);
Str Lower(Str text);
bool IsUpper(Str text);
bool IsLower(Str text);
bool IsDigit(Str text);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_STRINGS_H_
