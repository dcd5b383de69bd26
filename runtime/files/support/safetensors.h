// The weight file beside a saved JSON or text, in the safetensors format: the size of a header in
// eight bytes, the header in JSON, and then the elements of each tensor, with no gaps.

#ifndef OPFORGE_FILES_SUPPORT_SAFETENSORS_H_
#define OPFORGE_FILES_SUPPORT_SAFETENSORS_H_

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "opforge/files/output_file.h"
#include "opforge/files/support/json_document.h"

namespace opforge::files {

// Names the tensors "0", "1" and so on. Returns the JSON by which the program refers to the file.
absl::StatusOr<std::string> WriteWeightFile(std::span<const Tensor> tensors, OutputFile& file);

// `weights` is that JSON, and `program` the path of the file that holds it, if it has one.
absl::StatusOr<std::vector<Tensor>> ReadWeightFile(const Json& weights,
                                                   const std::vector<Ref<TensorType>>& types,
                                                   const std::filesystem::path& program, bool mmap);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_SAFETENSORS_H_
