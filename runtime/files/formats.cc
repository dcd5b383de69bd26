#include "opforge/files/formats.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"
#include "opforge/ir/offered_sets.h"

namespace opforge {
namespace {

struct Table {
  std::mutex mutex;
  std::deque<FileFormat> formats;
};

Table& TheTable() {
  static auto* const table = new Table;
  return *table;
}

// A copy of the list, so that no lock is held while a format's code runs.
std::vector<const FileFormat*> Registered() {
  Table& table = TheTable();
  const std::scoped_lock lock(table.mutex);
  std::vector<const FileFormat*> formats;
  formats.reserve(table.formats.size());
  for (const FileFormat& format : table.formats) formats.push_back(&format);
  return formats;
}

}  // namespace

bool RegisterFileFormat(const FileFormat& format) {
  Table& table = TheTable();
  const std::scoped_lock lock(table.mutex);
  if (format.name == kJsonFormat || format.name == kTextFormat ||
      std::ranges::count(table.formats, format.name, &FileFormat::name) > 0) {
    return false;
  }
  table.formats.push_back(format);
  return true;
}

const FileFormat* FindLoadedFileFormat(absl::FunctionRef<bool(const FileFormat&)> fits) {
  for (const FileFormat* format : Registered()) {
    if (fits(*format)) return format;
  }
  return nullptr;
}

const FileFormat* FindFileFormat(absl::FunctionRef<bool(const FileFormat&)> fits) {
  const FileFormat* format = nullptr;
  LoadOpSetsUntil([&] { return (format = FindLoadedFileFormat(fits)) != nullptr; });
  return format;
}

absl::StatusOr<const FileFormat*> GetFileFormat(std::string_view name) {
  const auto is_named = [&](const FileFormat& format) { return format.name == name; };
  if (const FileFormat* format = FindFileFormat(is_named)) return format;
  std::vector<std::string_view> names = {kJsonFormat, kTextFormat};
  for (const FileFormat* format : Registered()) names.push_back(format->name);
  return ValueError("there is no file format ", files::Quoted(name), DidYouMean(name, names));
}

absl::Status CheckOptions(const Value::Map& extra, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : extra) {
    if (std::ranges::count(known, name) == 0) {
      return WrongKindError("this format has no option ", files::Quoted(name));
    }
  }
  return absl::OkStatus();
}

}  // namespace opforge
