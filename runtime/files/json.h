// opforge's JSON, the format for keeping programs. docs/files.md specifies it.
//
//   OPFORGE_ASSIGN_OR_RETURN(std::string json, ToJson(module));
//   OPFORGE_ASSIGN_OR_RETURN(Object copy, FromJson(json));
//
// Shared nodes stay shared, floats keep their bits, and every field of attrs is written, so a
// changed default does not change what a file means. Of a span's source only the name is kept.

#ifndef OPFORGE_FILES_JSON_H_
#define OPFORGE_FILES_JSON_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/files/object.h"

namespace opforge {

// The version that ToJson writes, and the newest that FromJson reads.
inline constexpr int kJsonVersion = 1;

// The same graph always gives the same text. A null object is an error.
absl::StatusOr<std::string> ToJson(const Object& object);

// Each node is checked as it is made, just as when a program is built by hand.
absl::StatusOr<Object> FromJson(std::string_view json);

}  // namespace opforge

#endif  // OPFORGE_FILES_JSON_H_
