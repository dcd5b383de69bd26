// The text format: TVM's syntax, extended so that every round trip is exact. docs/files.md
// specifies it.
//
//   OPFORGE_ASSIGN_OR_RETURN(Object object, Parse("fn (%x: float32) { exp(%x) }", "exp.relay"));
//   OPFORGE_ASSIGN_OR_RETURN(std::string text, ToText(object));
//
// ToText leaves out the fields that are at their default, unless told otherwise. Save never does.

#ifndef OPFORGE_FILES_TEXT_H_
#define OPFORGE_FILES_TEXT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/files/object.h"

namespace opforge {

// How deeply Parse lets brackets and blocks nest. ToText stays within it whatever the program.
inline constexpr int kMaxTextDepth = 1000;

struct TextOptions {
  // Whether the known type of each result follows it in a comment.
  bool types = true;
  // Whether the elements of constants are written. Without them the text can be checked, not run.
  bool metadata = true;
  // Whether it is written for keeping, as Save writes it: with the fields at their default, so that
  // no later default can change them, and upgraded to one recorded version of each op set.
  bool defaults = false;
};

// A null object is an error.
absl::StatusOr<std::string> ToText(const Object& object, const TextOptions& options = {});

// Reads what ToText or TVM's astext() wrote. An error gives `name`, the line and the column, and
// shows the line with a caret. Nodes get spans, so later type errors do the same.
absl::StatusOr<Object> Parse(std::string_view text, std::string_view name = "<text>");

}  // namespace opforge

#endif  // OPFORGE_FILES_TEXT_H_
