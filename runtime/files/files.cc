#include "opforge/files/files.h"

#include <sys/stat.h>

#include <cstdint>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/files/input_file.h"
#include "opforge/files/json/program.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/other_formats.h"
#include "opforge/files/support/safetensors.h"
#include "opforge/files/text/program.h"

namespace opforge {
namespace {

namespace fs = std::filesystem;

// How often Load starts over because a save replaced the file under it.
constexpr int kMaxLoadAttempts = 100;

std::string_view FormatByName(const fs::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().native());
  if (extension == ".json") return kJsonFormat;
  if (extension.empty()) return kTextFormat;
  const FileFormat* format =
      FindFileFormat([&](const FileFormat& other) { return other.extension == extension; });
  return format != nullptr ? format->name : kTextFormat;
}

std::string_view FormatByContents(std::string_view contents) {
  if (const FileFormat* format = files::OtherFormatOf(contents)) return format->name;
  return files::IsJson(files::TextOf(contents).value_or("")) ? kJsonFormat : kTextFormat;
}

absl::Status WriteOwnFormat(const Object& object, bool as_json, OutputFile& file) {
  files::WeightSink sink;
  if (!file.is_stream()) {
    sink = [&](std::span<const Tensor> tensors) { return files::WriteWeightFile(tensors, file); };
  }
  OPFORGE_ASSIGN_OR_RETURN(const std::string contents,
                           as_json ? files::WriteJson(object, sink)
                                   : files::WriteText(object, {.defaults = true}, sink));
  return file.Write(contents);
}

absl::StatusOr<Object> Read(const FileContents& file, std::string_view name) {
  const std::string_view chosen =
      file.options.format.empty() ? FormatByContents(file.bytes) : file.options.format;
  const auto named = [&](absl::StatusOr<Object> object) -> absl::StatusOr<Object> {
    if (object.ok() || name.empty()) return object;
    return Annotate(object.status(), absl::StrCat(name, ": "));
  };
  if (chosen != kJsonFormat && chosen != kTextFormat) {
    OPFORGE_ASSIGN_OR_RETURN(const FileFormat* format, GetFileFormat(chosen));
    if (format->read != nullptr) return named(format->read(file));
    return named(ValueError("this is ", files::DescriptionOf(*format), ", not a program"));
  }
  OPFORGE_RETURN_IF_ERROR(CheckOptions(file.options.extra, {}));
  const files::WeightSource source = [&](const files::Json& weights, const auto& types) {
    return files::ReadWeightFile(weights, types, file.path, file.options.mmap);
  };
  if (chosen == kTextFormat) return files::ReadText(file.bytes, name, source);
  return named(files::ReadJson(file.bytes, source));
}

// Changes whenever a regular file is replaced, and is zero for anything else.
std::tuple<ino_t, int64_t, int64_t> IdentityOf(const fs::path& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return {};
  return {info.st_ino, info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
}

}  // namespace

absl::Status Save(const Object& object, const fs::path& path, const SaveOptions& options) {
  const std::string_view chosen = options.format.empty() ? FormatByName(path) : options.format;
  const FileFormat* format = nullptr;
  if (chosen == kJsonFormat || chosen == kTextFormat) {
    OPFORGE_RETURN_IF_ERROR(CheckOptions(options.extra, {}));
  } else {
    OPFORGE_ASSIGN_OR_RETURN(format, GetFileFormat(chosen));
    if (format->write == nullptr) {
      return absl::UnimplementedError(
          absl::StrCat("opforge cannot write ", files::DescriptionOf(*format)));
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  OPFORGE_RETURN_IF_ERROR(format != nullptr ? format->write(object, options.extra, file)
                                            : WriteOwnFormat(object, chosen == kJsonFormat, file));
  return std::move(file).Commit();
}

absl::StatusOr<Object> Load(const fs::path& path, const LoadOptions& options) {
  // A save that comes between the reading of a program and of its weights removes those weights.
  for (int attempt = 1;; ++attempt) {
    const auto identity = IdentityOf(path);
    OPFORGE_ASSIGN_OR_RETURN(const Tensor contents, ContentsOf(path));
    absl::StatusOr<Object> object = Read({contents.bytes(), path, options}, path.native());
    if (object.ok()) return object;
    if (attempt == kMaxLoadAttempts || identity == IdentityOf(path)) {
      return WithoutErrno(object.status());
    }
  }
}

absl::StatusOr<Object> LoadContents(std::string_view contents, std::string_view name,
                                    const LoadOptions& options) {
  return Read({.bytes = contents, .options = options}, name);
}

absl::StatusOr<std::string> ReadFile(const fs::path& path) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor contents, ContentsOf(path));
  return std::string(contents.bytes());
}

absl::Status WriteFile(const fs::path& path, std::string_view contents) {
  OPFORGE_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  OPFORGE_RETURN_IF_ERROR(file.Write(contents));
  return std::move(file).Commit();
}

}  // namespace opforge
