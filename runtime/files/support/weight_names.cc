#include "opforge/files/support/weight_names.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "opforge/core/literals.h"
#include "opforge/files/input_file.h"
#include "opforge/files/system.h"

namespace opforge::files {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUnfinishedPrefix = ".opforge-";
constexpr std::string_view kUnfinishedSuffix = ".part";
constexpr size_t kTokenSize = 16;
// Leaves room for the token and the suffix in the 255 bytes that a name may have.
constexpr size_t kMaxPrefixSize = 200;

std::string PrefixOf(const fs::path& program) {
  std::string name = program.filename().native().substr(0, kMaxPrefixSize);
  const bool is_utf8 = IsUtf8(name);
  std::ranges::replace_if(
      name,
      [&](char c) {
        return c == '"' || c == '\\' || absl::ascii_iscntrl(c) ||
               (!is_utf8 && !absl::ascii_isascii(c));
      },
      '_');
  return name + '.';
}

// Whether `name` starts with `prefix`, a token and a dot.
bool HasToken(std::string_view name, std::string_view prefix) {
  return absl::ConsumePrefix(&name, prefix) && name.size() > kTokenSize &&
         name[kTokenSize] == '.' &&
         std::ranges::all_of(name.substr(0, kTokenSize), absl::ascii_isxdigit);
}

bool Contains(std::string_view contents, std::string_view part) {
  return !contents.empty() &&
         memmem(contents.data(), contents.size(), part.data(), part.size()) != nullptr;
}

// An empty file may belong to a writer that has not taken its lock yet.
void RemoveIfAbandoned(const fs::path& path) {
  const absl::StatusOr<FileDescriptor> file = FileDescriptor::Open(path, O_RDWR | O_NONBLOCK);
  if (file.ok() && lseek(file->get(), 0, SEEK_END) > 0 &&
      flock(file->get(), LOCK_EX | LOCK_NB) == 0) {
    unlink(path.c_str());
  }
}

}  // namespace

std::string NewWeightName(const fs::path& program, std::string_view suffix) {
  return absl::StrCat(PrefixOf(program), RandomToken(), suffix);
}

std::string NewUnfinishedName() {
  return absl::StrCat(kUnfinishedPrefix, RandomToken(), kUnfinishedSuffix);
}

bool MayNameWeights(const fs::path& program, std::string_view contents) {
  return Contains(contents, PrefixOf(program));
}

void RemoveStaleFiles(const fs::path& program, std::string_view old_contents) {
  const std::string prefix = PrefixOf(program);
  // A copy is about as large as its original, even if it was indented.
  const uintmax_t largest_copy = 8 * old_contents.size() + (uintmax_t{1} << 16);
  std::vector<fs::path> stale, possible_copies;
  std::error_code error;
  for (fs::directory_iterator entry(program.parent_path(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code unreadable;
    if (!entry->is_regular_file(unreadable)) continue;
    if (HasToken(name, kUnfinishedPrefix) && name.ends_with(kUnfinishedSuffix)) {
      RemoveIfAbandoned(entry->path());
    } else if (HasToken(name, prefix) && Contains(old_contents, name)) {
      stale.push_back(entry->path());
    } else if (entry->file_size(unreadable) <= largest_copy) {
      possible_copies.push_back(entry->path());
    }
  }
  if (error) return;
  for (const fs::path& path : possible_copies) {
    if (stale.empty()) return;
    const absl::StatusOr<Tensor> contents = ContentsOf(path);
    std::erase_if(stale, [&](const fs::path& weights) {
      return contents.ok() && Contains(contents->bytes(), weights.filename().native());
    });
  }
  for (const fs::path& weights : stale) unlink(weights.c_str());
}

}  // namespace opforge::files
