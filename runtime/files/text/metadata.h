// The #[metadata] section of a text, which holds the tensors that the text refers to as
// meta[Constant][0]. The section of another tool's text is read by a TextDialect.

#ifndef OPFORGE_FILES_TEXT_METADATA_H_
#define OPFORGE_FILES_TEXT_METADATA_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/support/tensors.h"
#include "opforge/files/text/scanner.h"
#include "opforge/files/text_dialect.h"

namespace opforge::files {

// Where the section starts, or the size of `text` if it has none.
size_t FindMetadata(std::string_view text);

absl::Status AppendMetadata(const TensorTable& table, const WeightSink& sink, std::string& out);

struct MetaReference : TextDialect::Reference {
  // Reads meta[kind][index].
  static absl::StatusOr<MetaReference> Take(Scanner& scanner);

  Scanner::Place place = nullptr;
};

class Metadata {
 public:
  // Takes the JSON after the section's first line. Without this every reference is an error.
  absl::Status Read(std::string_view json, const WeightSource& source);
  bool is_present() const { return is_present_; }
  bool is_ours() const { return is_present_ && dialect_ == nullptr; }

  // Requires that the section is ours.
  absl::StatusOr<Tensor> TensorAt(Scanner& scanner, const MetaReference& reference) const;

  // What the member `read` of the dialect makes of the reference.
  template <typename T, typename... Extra>
  absl::StatusOr<T> Resolve(Scanner& scanner, const MetaReference& reference,
                            absl::StatusOr<T> (TextDialect::*read)(TextDialect::Reference,
                                                                   const Extra&...),
                            const Extra&... extra) {
    if (!is_present_ || is_ours()) return scanner.At(reference.place, NotFound(reference));
    return scanner.At(reference.place, (*dialect_.*read)(reference, extra...));
  }

  // Of the tool that wrote the section, or that may have written a text without one. It is null if
  // there is none, or if its op set is not loaded yet.
  TextDialect* dialect();

  // Why a reference that no dialect resolves stands for nothing.
  absl::Status NotFound(const MetaReference& reference) const;

 private:
  bool is_present_ = false;
  std::vector<Tensor> tensors_;
  std::unique_ptr<TextDialect> dialect_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_METADATA_H_
