// Text with its large tensors kept elsewhere.

#ifndef OPFORGE_FILES_TEXT_PROGRAM_H_
#define OPFORGE_FILES_TEXT_PROGRAM_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/files/object.h"
#include "opforge/files/support/tensors.h"
#include "opforge/files/text.h"

namespace opforge::files {

absl::StatusOr<std::string> WriteText(const Object& object, const TextOptions& options,
                                      const WeightSink& sink);
absl::StatusOr<Object> ReadText(std::string_view text, std::string_view name,
                                const WeightSource& source);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_PROGRAM_H_
