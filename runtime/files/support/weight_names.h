// The names of weight files and of unfinished files, and the removal of those that nothing needs.

#ifndef OPFORGE_FILES_SUPPORT_WEIGHT_NAMES_H_
#define OPFORGE_FILES_SUPPORT_WEIGHT_NAMES_H_

#include <filesystem>
#include <string>
#include <string_view>

namespace opforge::files {

// "net.json.5f0c19a2b7e4d863.safetensors". It needs no escapes in JSON.
std::string NewWeightName(const std::filesystem::path& program, std::string_view suffix);

// A hidden name. Its writer must lock the file with flock before the first byte.
std::string NewUnfinishedName();

// Whether `contents` may hold a name that NewWeightName gave for `program`.
bool MayNameWeights(const std::filesystem::path& program, std::string_view contents);

// Call this after `program` has replaced a file that held `old_contents`. It removes the weights
// that were saved with that file, unless another in the folder names them, and the unfinished files
// of writers that have died. A failure only leaves them where they are.
void RemoveStaleFiles(const std::filesystem::path& program, std::string_view old_contents);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_WEIGHT_NAMES_H_
