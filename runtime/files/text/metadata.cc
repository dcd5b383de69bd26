#include "opforge/files/text/metadata.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "opforge/files/relay/ndarray.h"
#include "opforge/files/support/encoding.h"

namespace opforge::files {

size_t FindMetadata(std::string_view text) {
  for (size_t at = 0; (at = text.find(kMetadataLine, at)) != std::string_view::npos; ++at) {
    const std::string_view before = text.substr(0, at);
    const size_t last = before.find_last_not_of(" \t");
    if (last != std::string_view::npos && (before[last] == '\n' || before[last] == '\r')) return at;
  }
  return text.size();
}

void AppendMetadata(const TensorTable& table, std::string& out) {
  constexpr size_t kFirstConstant = 3;
  const std::vector<Tensor>& tensors = table.tensors();
  out.reserve(out.size() + table.SizeAsText() + 512);
  absl::StrAppend(&out, kMetadataLine, R"(
{"root": 1, "nodes": [
  {"type_key": ""},
  {"type_key": "Map", "keys": ["relay.Constant"], "data": [2]},
  {"type_key": "Array", "data": [)");
  for (size_t i = 0; i < tensors.size(); ++i) {
    absl::StrAppend(&out, i == 0 ? "" : ", ", kFirstConstant + i);
  }
  out += "]}";
  for (size_t i = 0; i < tensors.size(); ++i) {
    absl::StrAppend(&out, ",\n", R"(  {"type_key": "relay.Constant", "attrs": {"data": ")", i,
                    R"(", "_checked_type_": "0", "span": "0", "virtual_device_": "0"}})");
  }
  out += "\n], \"b64ndarrays\": [";
  for (size_t i = 0; i < tensors.size(); ++i) {
    out += i == 0 ? "\n  \"" : ",\n  \"";
    AppendEncodedNdArray(tensors[i], out);
    out += '"';
  }
  out += "\n], \"attrs\": {\"tvm_version\": \"0.19.0\"}}\n";
}

absl::StatusOr<MetaReference> MetaReference::Take(Scanner& scanner) {
  MetaReference reference{.place = scanner.here(), .kind = "", .index = 0};
  scanner.TakeWord();
  OPFORGE_RETURN_IF_ERROR(scanner.Expect('['));
  reference.kind = scanner.TakeWord();
  OPFORGE_RETURN_IF_ERROR(scanner.Expect(']'));
  OPFORGE_RETURN_IF_ERROR(scanner.Expect('['));
  OPFORGE_ASSIGN_OR_RETURN(reference.index, scanner.TakeIndex());
  OPFORGE_RETURN_IF_ERROR(scanner.Expect(']'));
  return reference;
}

absl::Status Metadata::Read(std::string_view json) {
  OPFORGE_ASSIGN_OR_RETURN(document_, JsonDocument::Parse(json));
  OPFORGE_ASSIGN_OR_RETURN(RelayGraph parsed, RelayGraph::Make(*document_));
  RelayGraph& graph = reader_.emplace(std::move(parsed)).graph();
  OPFORGE_ASSIGN_OR_RETURN(const auto entries, graph.Entries(graph.root()));
  for (const auto& [kind, list] : entries) {
    OPFORGE_ASSIGN_OR_RETURN(nodes_[kind], graph.Items(list));
  }
  return absl::OkStatus();
}

absl::StatusOr<RelayGraph::Id> Metadata::Find(const MetaReference& reference) const {
  if (!reader_) {
    return ValueError("the text has no #[metadata] section: it is truncated, or was printed ",
                      "without one (TVM needs astext(show_meta_data=True))");
  }
  const auto at = nodes_.find(reference.kind);
  const size_t count = at != nodes_.end() ? at->second.size() : 0;
  if (std::cmp_less(reference.index, count)) return at->second[reference.index];
  return ValueError("index ", reference.index, " is out of range: the metadata has ", count, " of ",
                    Quoted(reference.kind));
}

}  // namespace opforge::files
