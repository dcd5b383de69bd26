#include "opforge/files/system.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <random>
#include <string_view>
#include <system_error>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"

namespace opforge {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kErrnoPayload = "opforge/errno";
// Linux follows no more.
constexpr int kMaxLinks = 40;

}  // namespace

absl::Status SystemError(const fs::path& path, int number) {
  absl::Status status = absl::ErrnoToStatus(number, path.native());
  if (number != ENOMEM) status.SetPayload(kErrnoPayload, absl::Cord(absl::StrCat(number)));
  return status;
}

std::optional<int> ErrnoOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kErrnoPayload);
  return payload ? files::ReadNumber<int>(std::string(*payload)) : std::nullopt;
}

absl::Status WithoutErrno(const absl::Status& status) {
  return ErrnoOf(status) ? ValueError(status.message()) : status;
}

absl::Status CheckPath(const fs::path& path) {
  if (path.native().find('\0') == std::string::npos) return absl::OkStatus();
  return ValueError("the path ", files::Quoted(path.native()), " holds a NUL character");
}

fs::path FollowLinks(fs::path path) {
  for (int i = 0; i < kMaxLinks && !DescriptorAt(path); ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

std::optional<int> DescriptorAt(const fs::path& path) {
  const std::optional<int> number = files::ReadNumber<int>(path.filename().native());
  if (!number) return std::nullopt;
  std::error_code error;
  for (const char* folder : {"/proc/self/fd", "/proc/thread-self/fd"}) {
    if (fs::equivalent(path.parent_path(), folder, error)) return number;
  }
  return std::nullopt;
}

std::string RandomToken() {
  // Making a device asks the processor about itself, which is slow in a virtual machine.
  thread_local std::random_device device;
  const uint64_t high = device();
  return absl::StrCat(absl::Hex((high << 32) | device(), absl::kZeroPad16));
}

absl::StatusOr<FileDescriptor> FileDescriptor::Open(const fs::path& path, int flags,
                                                    unsigned mode) {
  OPFORGE_RETURN_IF_ERROR(CheckPath(path));
  const int number = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (number < 0) return SystemError(path);
  return FileDescriptor(number);
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

}  // namespace opforge
