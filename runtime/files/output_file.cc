#include "opforge/files/output_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <optional>
#include <utility>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/files/input_file.h"
#include "opforge/files/support/weight_names.h"
#include "opforge/files/system.h"

namespace opforge {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAccessList = "system.posix_acl_access";

// Errors name `path`.
absl::Status WriteAll(const FileDescriptor& file, std::string_view piece, const fs::path& path) {
  while (!piece.empty()) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    const ssize_t written = write(file.get(), piece.data(), std::min(piece.size(), kMaxTransfer));
    if (written >= 0) {
      piece.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // A descriptor that is shared with another program may have been made not to block.
      pollfd room{.fd = file.get(), .events = POLLOUT, .revents = 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return SystemError(path);
    }
  }
  return absl::OkStatus();
}

// Gives `file` the owner and the permissions of the file at `path`, which `old` describes.
absl::Status CopyAccess(const struct stat& old, const fs::path& path, const FileDescriptor& file) {
  struct stat made{};
  if (fstat(file.get(), &made) != 0) return SystemError(path);
  if (made.st_uid != old.st_uid && fchown(file.get(), old.st_uid, -1) != 0) {
    return ValueError(path.native(), " belongs to another user, who would no longer own it; ",
                      "remove it first, or save under another name");
  }
  mode_t mode = old.st_mode & 0777;
  if (made.st_gid != old.st_gid && fchown(file.get(), -1, old.st_gid) != 0) {
    // The group that it has instead gets no more than everyone had.
    mode &= ~S_IRWXG | ((mode & S_IRWXO) << 3);
  }
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(path.c_str(), kAccessList, list.data(), list.size());
  if (size <= 0) {
    // The folder may have given the new file a list.
    fremovexattr(file.get(), kAccessList);
  } else if (fsetxattr(file.get(), kAccessList, list.data(), size, 0) != 0) {
    return SystemError(path);
  }
  return fchmod(file.get(), mode) == 0 ? absl::OkStatus() : SystemError(path);
}

}  // namespace

struct OutputFile::State {
  struct Part {
    FileDescriptor file;
    // Where it is now, if it is to be removed unless the whole save succeeds.
    fs::path provisional;
    fs::path target;
  };

  ~State() {
    for (const Part* part : {&program, &weights}) {
      if (!part->provisional.empty()) unlink(part->provisional.c_str());
    }
  }

  absl::Status Start(Part& part, fs::path target) {
    const fs::path name = target.parent_path() / files::NewUnfinishedName();
    // A file that others may not read stays so while it is being written.
    absl::StatusOr<FileDescriptor> file =
        FileDescriptor::Open(name, O_WRONLY | O_CREAT | O_EXCL, old ? 0600 : 0666);
    if (!file.ok()) return SystemError(path, ErrnoOf(file.status()).value_or(ENOMEM));
    part = {*std::move(file), name, std::move(target)};
    flock(part.file.get(), LOCK_EX | LOCK_NB);
    return old ? CopyAccess(*old, path, part.file) : absl::OkStatus();
  }

  absl::Status Rename(Part& part) const {
    if (std::rename(part.provisional.c_str(), part.target.c_str()) != 0) return SystemError(path);
    part.provisional = part.target;
    return absl::OkStatus();
  }

  // Makes the renames so far outlast a loss of power. Not every folder allows it.
  void SyncFolder() const {
    const auto folder = FileDescriptor::Open(program.target.parent_path(), O_RDONLY | O_DIRECTORY);
    if (folder.ok()) fsync(folder->get());
  }

  // As the caller gave it, for messages.
  fs::path path;
  std::optional<struct stat> old;
  Part program;
  Part weights;
};

OutputFile::OutputFile(std::unique_ptr<State> state) : state_(std::move(state)) {}
OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

absl::StatusOr<OutputFile> OutputFile::Create(const fs::path& path) {
  OPFORGE_RETURN_IF_ERROR(CheckPath(path));
  auto state = std::make_unique<State>();
  state->path = path;
  if (struct stat old{}; stat(path.c_str(), &old) == 0) {
    state->old = old;
  } else if (errno != ENOENT) {
    return SystemError(path);
  }
  const fs::path target = FollowLinks(fs::path(".") / path);
  if (const std::optional<int> descriptor = DescriptorAt(target)) {
    // Opening it anew would lose its place in the file that it may have been redirected to.
    state->program.file = FileDescriptor(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
    if (state->program.file.get() < 0) return SystemError(path);
  } else if (state->old && !S_ISREG(state->old->st_mode)) {
    OPFORGE_ASSIGN_OR_RETURN(state->program.file, FileDescriptor::Open(path, O_WRONLY));
  } else {
    if (state->old && access(path.c_str(), W_OK) != 0) return SystemError(path);
    OPFORGE_RETURN_IF_ERROR(state->Start(state->program, target));
  }
  return OutputFile(std::move(state));
}

bool OutputFile::is_stream() const { return state_->program.target.empty(); }

absl::Status OutputFile::Write(std::string_view piece) {
  return WriteAll(state_->program.file, piece, state_->path);
}

absl::StatusOr<std::string> OutputFile::StartWeights(std::string_view suffix) {
  if (is_stream()) {
    return ValueError(state_->path.native(), " is a stream, which can have no weight file");
  }
  if (!state_->weights.target.empty()) return ValueError("a file can have only one weight file");
  const fs::path& program = state_->program.target;
  std::string name = files::NewWeightName(program, suffix);
  OPFORGE_RETURN_IF_ERROR(state_->Start(state_->weights, program.parent_path() / name));
  return name;
}

absl::Status OutputFile::WriteWeights(std::string_view piece) {
  constexpr size_t kStep = size_t{16} << 20;
  for (size_t start = 0; start < piece.size(); start += kStep) {
    const std::string_view part = piece.substr(start, kStep);
    OPFORGE_RETURN_IF_ERROR(WriteAll(state_->weights.file, part, state_->path));
    ReleaseMappedPages(part);
    // The disk starts on this part while the next is copied, which leaves Commit less to wait for.
    if (part.size() == kStep)
      sync_file_range(state_->weights.file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Commit() && {
  if (is_stream()) return absl::OkStatus();
  const std::unique_ptr<State> state = std::move(state_);
  const fs::path& target = state->program.target;
  const bool has_weights = !state->weights.target.empty();
  if (fsync(state->program.file.get()) != 0) return SystemError(state->path);
  if (has_weights) {
    if (fsync(state->weights.file.get()) != 0) return SystemError(state->path);
    OPFORGE_RETURN_IF_ERROR(state->Rename(state->weights));
    state->SyncFolder();
  }

  // Of two threads that save to one path, each must see the very file that it replaces.
  static std::mutex replacing;
  std::unique_lock lock(replacing);
  const absl::StatusOr<InputFile> replaced = InputFile::Open(target, /*mmap=*/true);
  OPFORGE_RETURN_IF_ERROR(state->Rename(state->program));
  lock.unlock();
  state->program.provisional.clear();
  state->weights.provisional.clear();

  const Tensor old =
      replaced.ok() ? replaced->BytesAt(0, replaced->size()).value_or(Tensor()) : Tensor();
  const std::string_view old_contents = old ? old.bytes() : "";
  if (has_weights || files::MayNameWeights(target, old_contents)) {
    state->SyncFolder();
    files::RemoveStaleFiles(target, old_contents);
  }
  return absl::OkStatus();
}

}  // namespace opforge
