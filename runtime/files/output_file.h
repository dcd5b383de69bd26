// OutputFile: a file that is written in pieces, and replaces the old one all at once.
//
//   OPFORGE_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create("net.npu"));
//   OPFORGE_ASSIGN_OR_RETURN(std::string name, file.StartWeights(".data"));
//   OPFORGE_RETURN_IF_ERROR(file.WriteWeights(tensor.bytes()));
//   OPFORGE_RETURN_IF_ERROR(file.Write(ProgramThatMentions(name)));
//   return std::move(file).Commit();
//
// Until Commit succeeds, the old file and its weights stay as they are, even after a crash. The new
// file keeps the old one's owner and permissions, and a symbolic link to it stays a link.

#ifndef OPFORGE_FILES_OUTPUT_FILE_H_
#define OPFORGE_FILES_OUTPUT_FILE_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace opforge {

class OutputFile {
 public:
  static absl::StatusOr<OutputFile> Create(const std::filesystem::path& path);

  OutputFile(OutputFile&&) noexcept;
  OutputFile& operator=(OutputFile&&) noexcept;
  // Discards all that was not committed.
  ~OutputFile();

  // Whether the path names a pipe, a device or an open descriptor such as /dev/stdout. These cannot
  // be replaced, so each piece goes straight to them, and they can have no weight file.
  bool is_stream() const;

  // A piece goes straight to the system: it is neither copied nor buffered.
  absl::Status Write(std::string_view piece);

  // Starts the one weight file, and returns its name: the file's own, a new random part, and
  // `suffix`. It lies beside the file, with links followed. The program must hold this name as it
  // is, because that is how a later save finds the weights that it makes stale.
  absl::StatusOr<std::string> StartWeights(std::string_view suffix);
  absl::Status WriteWeights(std::string_view piece);

  // Syncs the weights and the file, and renames the file last. Then it removes the weights of the
  // file that it replaced, unless a copy of that file in the same folder still needs them.
  absl::Status Commit() &&;

 private:
  struct State;

  explicit OutputFile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace opforge

#endif  // OPFORGE_FILES_OUTPUT_FILE_H_
