// What readers and writers of files need of the operating system.

#ifndef OPFORGE_FILES_SYSTEM_H_
#define OPFORGE_FILES_SYSTEM_H_

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace opforge {

// The most bytes to read or write at once, so that the work can be cancelled in between.
inline constexpr size_t kMaxTransfer = size_t{1} << 25;

// The error of a system call on `path`.
absl::Status SystemError(const std::filesystem::path& path, int number = errno);

// The errno behind an error, if SystemError made it.
std::optional<int> ErrnoOf(const absl::Status& status);
// The same, as an error that no longer seems to be about the file that the caller named.
absl::Status WithoutErrno(const absl::Status& status);

// Refuses a path with a NUL, at which the system would stop, and so use another file.
absl::Status CheckPath(const std::filesystem::path& path);

// Where a chain of symbolic links ends, which need not exist. It stops at the link of an open
// descriptor, such as /proc/self/fd/1.
std::filesystem::path FollowLinks(std::filesystem::path path);

// The descriptor of this process that `path` names, with no link followed.
std::optional<int> DescriptorAt(const std::filesystem::path& path);

// Sixteen random hexadecimal digits.
std::string RandomToken();

// Owns a descriptor, and closes it.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  // As open(2), with O_CLOEXEC.
  static absl::StatusOr<FileDescriptor> Open(const std::filesystem::path& path, int flags,
                                             unsigned mode = 0);

  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace opforge

#endif  // OPFORGE_FILES_SYSTEM_H_
