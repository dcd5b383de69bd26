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
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/files/object.h"

namespace opforge {

// The version that ToJson writes, and the newest that FromJson reads.
inline constexpr int kJsonVersion = 2;

// A program that mixes versions of an op set is upgraded first, as SettleVersions does.
// The same graph always gives the same text. A null object is an error, and so is a text of 4 GiB.
absl::StatusOr<std::string> ToJson(const Object& object);

// Each node is checked as it is made, just as when a program is built by hand.
absl::StatusOr<Object> FromJson(std::string_view json);

// JSON that leaves variables and large tensors to its caller, who stores them once for several
// objects. This is how objects that are pickled together still share their variables. Unlike
// ToJson, it never upgrades a call.
struct JsonParts {
  std::string json;
  // Each in the order of the JSON. A variable is not among its own parts.
  std::vector<Ref<Var>> vars = {};
  std::vector<Ref<TypeVar>> type_vars = {};
  std::vector<Tensor> tensors = {};
};
absl::StatusOr<JsonParts> ToJsonParts(const Object& object);
absl::StatusOr<Object> FromJsonParts(const JsonParts& parts);

}  // namespace opforge

#endif  // OPFORGE_FILES_JSON_H_
