// InputFile: an open file, whose bytes can be used as tensors without being copied.
//
//   OPFORGE_ASSIGN_OR_RETURN(InputFile file, InputFile::Open("weights.bin", /*mmap=*/true));
//   OPFORGE_ASSIGN_OR_RETURN(Tensor weight, file.TensorAt(offset, type));
//
// A mapped tensor keeps the mapping alive, and is read-only. Removing the file or renaming another
// over it does no harm, but writing into it changes the tensor.

#ifndef OPFORGE_FILES_INPUT_FILE_H_
#define OPFORGE_FILES_INPUT_FILE_H_

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "opforge/files/system.h"

namespace opforge {

class InputFile {
 public:
  // The file must be a regular one. With `mmap` it is mapped once, as a whole.
  static absl::StatusOr<InputFile> Open(const std::filesystem::path& path, bool mmap);

  uint64_t size() const { return size_; }

  // The tensor of `type` whose elements start at `offset`, stored as they are in memory. It is a
  // copy if the file is not mapped, or if the offset is not aligned for the dtype. It is an error
  // if the elements run past the end of the file, or are not valid.
  absl::StatusOr<Tensor> TensorAt(uint64_t offset, Ref<TensorType> type) const;

  // As TensorAt, for a uint8 vector.
  absl::StatusOr<Tensor> BytesAt(uint64_t offset, uint64_t size) const;

 private:
  InputFile() = default;

  std::filesystem::path path_;
  FileDescriptor file_;
  uint64_t size_ = 0;
  Tensor mapping_;
};

// If `bytes` lie in a mapped file, takes them out of the process's memory until they are read
// again. So going once through a large file never holds all of it.
void ReleaseMappedPages(std::string_view bytes);

// All of a file, a pipe or a device, as a uint8 vector. A large file is mapped, so the result is
// meant to be read once and dropped.
absl::StatusOr<Tensor> ContentsOf(const std::filesystem::path& path);

}  // namespace opforge

#endif  // OPFORGE_FILES_INPUT_FILE_H_
