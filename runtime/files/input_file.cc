#include "opforge/files/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"

namespace opforge {
namespace {

namespace fs = std::filesystem;

// Below this, reading is quicker than mapping.
constexpr int64_t kMinMappedBytes = int64_t{1} << 20;

absl::StatusOr<Ref<TensorType>> BytesType(uint64_t size) {
  const int64_t shape[] = {static_cast<int64_t>(size)};
  return TensorType::Make(std::span<const int64_t>(shape), DType::kUInt8);
}

// The files that are mapped now: where each starts, and where it ends.
struct Mappings {
  static Mappings& Get() {
    static auto* const mappings = new Mappings;
    return *mappings;
  }

  std::mutex mutex;
  std::map<const char*, const char*, std::greater<>> ends;
};

void Unmap(void* data) {
  auto& [mutex, ends] = Mappings::Get();
  const std::scoped_lock lock(mutex);
  const auto mapping = ends.extract(static_cast<char*>(data));
  munmap(data, mapping.mapped() - mapping.key());
}

absl::StatusOr<Tensor> Map(const FileDescriptor& file, size_t size, const fs::path& path) {
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, BytesType(size));
  if (size == 0) return Tensor::Allocate(std::move(type));
  void* const data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) return SystemError(path);
  {
    auto& [mutex, ends] = Mappings::Get();
    const std::scoped_lock lock(mutex);
    ends.emplace(static_cast<char*>(data), static_cast<char*>(data) + size);
  }
  return Tensor::Borrow(std::move(type), data, Unmap, data);
}

// A pipe has no size, and a file may grow, so only an empty read means the end.
absl::StatusOr<Tensor> ReadToEnd(const FileDescriptor& file, size_t guess, const fs::path& path) {
  std::string contents(guess + 4096, '\0');
  size_t size = 0;
  for (ssize_t count = -1; count != 0;) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    if (size == contents.size()) contents.resize(2 * size);
    count = read(file.get(), contents.data() + size, contents.size() - size);
    if (count < 0 && errno != EINTR) return SystemError(path);
    if (count > 0) size += count;
  }
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, BytesType(size));
  auto* const owner = new std::string(std::move(contents));
  const auto release = [](void* context) { delete static_cast<std::string*>(context); };
  return Tensor::Borrow(std::move(type), owner->data(), release, owner);
}

}  // namespace

void ReleaseMappedPages(std::string_view bytes) {
  auto& [mutex, ends] = Mappings::Get();
  const std::scoped_lock lock(mutex);
  const auto mapping = ends.lower_bound(bytes.data());
  if (mapping == ends.end() || bytes.data() + bytes.size() > mapping->second) return;
  const size_t lead = (bytes.data() - mapping->first) % getpagesize();
  madvise(const_cast<char*>(bytes.data()) - lead, lead + bytes.size(), MADV_DONTNEED);
}

absl::StatusOr<InputFile> InputFile::Open(const fs::path& path, bool mmap) {
  InputFile input;
  input.path_ = path;
  // Opening a pipe would otherwise wait for a writer.
  OPFORGE_ASSIGN_OR_RETURN(input.file_, FileDescriptor::Open(path, O_RDONLY | O_NONBLOCK));
  struct stat info{};
  if (fstat(input.file_.get(), &info) != 0) return SystemError(path);
  if (!S_ISREG(info.st_mode)) return ValueError(path.native(), " is not a regular file");
  input.size_ = info.st_size;
  if (mmap) {
    OPFORGE_ASSIGN_OR_RETURN(input.mapping_, Map(input.file_, input.size_, path));
  }
  return input;
}

absl::StatusOr<Tensor> InputFile::TensorAt(uint64_t offset, Ref<TensorType> type) const {
  OPFORGE_ASSIGN_OR_RETURN(const uint64_t size, ByteSizeOf(*type));
  const auto truncated = [&] {
    return ValueError(path_.native(), " is truncated: it ends before the ", size,
                      " bytes at offset ", offset);
  };
  if (offset > size_ || size > size_ - offset) return truncated();
  if (mapping_ && offset % SizeOf(type->dtype()) == 0) {
    return files::TensorWithin(mapping_, mapping_.bytes().substr(offset, size), std::move(type));
  }
  OPFORGE_ASSIGN_OR_RETURN(const Tensor copy,
                           Tensor::Allocate({static_cast<int64_t>(size)}, DType::kUInt8));
  for (uint64_t done = 0; done < size;) {
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());
    const ssize_t count =
        pread(file_.get(), copy.mutable_data<char>() + done, std::min(size - done, kMaxTransfer),
              static_cast<off_t>(offset + done));
    if (count == 0) return truncated();
    if (count < 0 && errno != EINTR) return SystemError(path_);
    if (count > 0) done += count;
  }
  return files::TensorWithin(copy, copy.bytes(), std::move(type));
}

absl::StatusOr<Tensor> InputFile::BytesAt(uint64_t offset, uint64_t size) const {
  // Whatever lies past the end is refused, so a size too large for a shape needs no more than this.
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, BytesType(std::min<uint64_t>(size, INT64_MAX)));
  return TensorAt(offset, std::move(type));
}

absl::StatusOr<Tensor> ContentsOf(const fs::path& path) {
  OPFORGE_ASSIGN_OR_RETURN(const FileDescriptor file, FileDescriptor::Open(path, O_RDONLY));
  struct stat info{};
  if (fstat(file.get(), &info) != 0) return SystemError(path);
  if (S_ISREG(info.st_mode) && info.st_size >= kMinMappedBytes) {
    return Map(file, info.st_size, path);
  }
  return ReadToEnd(file, info.st_size, path);
}

}  // namespace opforge
