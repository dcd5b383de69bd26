// Scalars as text, in Python's syntax.

#ifndef OPFORGE_CORE_LITERALS_H_
#define OPFORGE_CORE_LITERALS_H_

#include <string>
#include <string_view>

namespace opforge {

// The shortest text that reads back as the same bits: "1.0", "1e-08", "-inf", "nan".
std::string FloatLiteral(double value);

// `text` in double quotes, with control characters escaped and other UTF-8 left as it is.
std::string StringLiteral(std::string_view text);

bool IsUtf8(std::string_view text);

// Letters, digits, underscores and any non-ASCII character, with no digit first.
bool IsIdentifier(std::string_view text);
bool IsNameCharacter(char character);

}  // namespace opforge

#endif  // OPFORGE_CORE_LITERALS_H_
