// Reads opforge's JSON from a document that has been parsed.

#ifndef OPFORGE_FILES_JSON_READER_H_
#define OPFORGE_FILES_JSON_READER_H_

#include "absl/status/statusor.h"
#include "opforge/files/object.h"
#include "opforge/files/support/json_document.h"

namespace opforge::files {

absl::StatusOr<Object> ReadJson(const JsonDocument& document);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_JSON_READER_H_
