#include "opforge/files/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/files/json.h"
#include "opforge/files/json/reader.h"
#include "opforge/files/relay/reader.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/json_document.h"
#include "opforge/files/text.h"

namespace opforge {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kErrnoPayload = "opforge/errno";

absl::Status SystemError(const fs::path& path, int number = errno) {
  absl::Status status = absl::ErrnoToStatus(number, path.native());
  status.SetPayload(kErrnoPayload, absl::Cord(absl::StrCat(number)));
  return status;
}

// The system would stop at the NUL, and so use another file than the one that was named.
absl::Status CheckPath(const fs::path& path) {
  if (path.native().find('\0') == std::string::npos) return absl::OkStatus();
  return ValueError("the path ", files::Quoted(path.native()), " holds a NUL character");
}

// Writes and closes `file`. Returns 0 or an errno.
int WriteAndClose(int file, std::string_view contents, bool sync) {
  int error = 0;
  while (!contents.empty() && error == 0) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written >= 0) contents.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && sync && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path FollowLinks(fs::path path) {
  std::error_code not_a_link;
  for (fs::path target; target = fs::read_symlink(path, not_a_link), !not_a_link;) {
    path = path.parent_path() / target;
  }
  return path;
}

absl::StatusOr<Object> LoadJson(std::string_view text) {
  OPFORGE_ASSIGN_OR_RETURN(const auto document, files::JsonDocument::Parse(text));
  if (document.root()["b64ndarrays"].is_null()) return files::ReadJson(document);
  return files::ReadRelayJson(document, std::nullopt);
}

}  // namespace

absl::Status Save(const Object& object, const fs::path& path) {
  const bool json = absl::AsciiStrToLower(path.extension().native()) == ".json";
  OPFORGE_ASSIGN_OR_RETURN(const std::string contents, json ? ToJson(object) : ToText(object));
  return WriteFile(path, contents);
}

absl::StatusOr<Object> Load(const fs::path& path) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string contents, ReadFile(path));
  return LoadContents(contents, path.native());
}

absl::StatusOr<Object> LoadContents(std::string_view contents, std::string_view name) {
  if (!files::IsJson(files::TextOf(contents).value_or(""))) return Parse(contents, name);
  absl::StatusOr<Object> object = LoadJson(contents);
  if (!object.ok()) return Annotate(object.status(), absl::StrCat(name, ": "));
  return object;
}

absl::StatusOr<std::string> ReadFile(const fs::path& path) {
  OPFORGE_RETURN_IF_ERROR(CheckPath(path));
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return SystemError(path);
  const absl::Cleanup closer = [file] { close(file); };
  struct stat info{};
  if (fstat(file, &info) != 0) return SystemError(path);

  // A pipe has no size, and a file may grow, so only an empty read means the end.
  std::string contents(info.st_size + 4096, '\0');
  for (size_t size = 0;;) {
    if (size == contents.size()) contents.resize(2 * size);
    const ssize_t count = read(file, contents.data() + size, contents.size() - size);
    if (count < 0 && errno != EINTR) return SystemError(path);
    if (count > 0) size += count;
    if (count == 0) {
      contents.resize(size);
      return contents;
    }
  }
}

absl::Status WriteFile(const fs::path& path, std::string_view contents) {
  OPFORGE_RETURN_IF_ERROR(CheckPath(path));
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  // This also refuses a loop of links, before FollowLinks could go round it.
  if (!exists && errno != ENOENT) return SystemError(path);
  if (exists && !S_ISREG(old.st_mode)) {
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = file < 0 ? errno : WriteAndClose(file, contents, /*sync=*/false);
    return error == 0 ? absl::OkStatus() : SystemError(path, error);
  }
  if (exists && access(path.c_str(), W_OK) != 0) return SystemError(path);

  static std::atomic<uint64_t> counter = 0;
  const fs::path target = FollowLinks(path);
  fs::path temporary;
  int file = -1;
  do {
    temporary = target.parent_path() / absl::StrCat(".opforge-", getpid(), "-", counter++, ".tmp");
    // A file that others may not read stays so while it is being written.
    file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  } while (file < 0 && errno == EEXIST);
  if (file < 0) return SystemError(path);

  int error = WriteAndClose(file, contents, /*sync=*/true);
  if (error == 0 && exists && chmod(temporary.c_str(), old.st_mode & 0777) != 0) error = errno;
  if (error == 0 && std::rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error == 0) return absl::OkStatus();
  unlink(temporary.c_str());
  return SystemError(path, error);
}

std::optional<int> ErrnoOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kErrnoPayload);
  return payload ? files::ReadNumber<int>(std::string(*payload)) : std::nullopt;
}

}  // namespace opforge
