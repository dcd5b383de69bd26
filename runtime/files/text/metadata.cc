#include "opforge/files/text/metadata.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "opforge/files/json/program.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/support/other_formats.h"

namespace opforge::files {

size_t FindMetadata(std::string_view text) {
  for (size_t at = 0; (at = text.find(kMetadataLine, at)) != std::string_view::npos; ++at) {
    const std::string_view before = text.substr(0, at);
    const size_t last = before.find_last_not_of(" \t");
    if (last != std::string_view::npos && (before[last] == '\n' || before[last] == '\r')) return at;
  }
  return text.size();
}

absl::Status AppendMetadata(const TensorTable& table, const WeightSink& sink, std::string& out) {
  absl::StrAppend(&out, kMetadataLine, "\n");
  const size_t start = out.size();
  out += JsonHeader();
  return table.Finish(sink, start, out);
}

absl::StatusOr<MetaReference> MetaReference::Take(Scanner& scanner) {
  MetaReference reference;
  reference.place = scanner.here();
  scanner.TakeWord();
  OPFORGE_RETURN_IF_ERROR(scanner.Expect('['));
  reference.kind = scanner.TakeWord();
  OPFORGE_RETURN_IF_ERROR(scanner.Expect(']'));
  OPFORGE_RETURN_IF_ERROR(scanner.Expect('['));
  OPFORGE_ASSIGN_OR_RETURN(reference.index, scanner.TakeIndex());
  OPFORGE_RETURN_IF_ERROR(scanner.Expect(']'));
  return reference;
}

absl::Status Metadata::Read(std::string_view json, const WeightSource& source) {
  is_present_ = true;
  const FileFormat* format = OtherFormatOf(json);
  if (format != nullptr && format->text_dialect != nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(dialect_, format->text_dialect(json));
    return absl::OkStatus();
  }
  OPFORGE_ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(json));
  OPFORGE_RETURN_IF_ERROR(CheckJsonHeader(document.root()));
  OPFORGE_RETURN_IF_ERROR(document.root().CheckKeys({"format", "version", "weights", "tensors"}));
  OPFORGE_ASSIGN_OR_RETURN(tensors_, ReadTensors(document.root(), source));
  return absl::OkStatus();
}

absl::StatusOr<Tensor> Metadata::TensorAt(Scanner& scanner, const MetaReference& reference) const {
  if (reference.kind == kConstantKind && std::cmp_less(reference.index, tensors_.size())) {
    return tensors_[reference.index];
  }
  return scanner.At(reference.place, NotFound(reference));
}

TextDialect* Metadata::dialect() {
  if (!is_present_ && dialect_ == nullptr) {
    const FileFormat* format =
        FindLoadedFileFormat([](const FileFormat& other) { return other.text_dialect != nullptr; });
    if (format != nullptr) dialect_ = format->text_dialect("").value_or(nullptr);
  }
  return dialect_.get();
}

absl::Status Metadata::NotFound(const MetaReference& reference) const {
  if (!is_present_) {
    return ValueError("the text has no #[metadata] section: it is truncated, or was printed ",
                      "without one (TVM needs astext(show_meta_data=True))");
  }
  return ValueError("the metadata holds only ", tensors_.size(), " of ", Quoted(kConstantKind),
                    ", so this is out of range or out of place");
}

}  // namespace opforge::files
