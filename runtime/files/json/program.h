// opforge's JSON with its large tensors kept elsewhere.

#ifndef OPFORGE_FILES_JSON_PROGRAM_H_
#define OPFORGE_FILES_JSON_PROGRAM_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/object.h"
#include "opforge/files/support/json_document.h"
#include "opforge/files/support/tensors.h"

namespace opforge::files {

absl::StatusOr<std::string> WriteJson(const Object& object, const WeightSink& sink);
absl::StatusOr<Object> ReadJson(std::string_view json, const WeightSource& source);

// The start of our JSON up to its version, and the check of those two members.
std::string JsonHeader();
absl::Status CheckJsonHeader(const Json& file);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_JSON_PROGRAM_H_
