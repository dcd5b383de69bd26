#include "ops/relay/files/graph.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"
#include "ops/relay/files/history.h"
#include "ops/relay/files/ndarray.h"

namespace opforge::files {
namespace {

constexpr RelayGraph::Id kNull = 0;

// What a file may grow to as its shared strings, lists and maps are copied to their users.
constexpr size_t kMaxGrowth = 32;
constexpr size_t kFreeGrowthBytes = size_t{16} << 20;

// A shared node is read once for each use, which must not take long.
bool IsCompact(const Json& node) {
  constexpr size_t kMaxMembers = 1000, kMaxLiteral = 4096;
  const auto members = node.AsObject().value_or(std::span<const JsonMember>());
  const auto fields = node["attrs"].AsObject().value_or(std::span<const JsonMember>());
  return members.size() + fields.size() <= kMaxMembers &&
         std::ranges::all_of(fields, [](const JsonMember& field) {
           return field.value.AsString().value_or("").size() <= kMaxLiteral;
         });
}

// The minor number of the last release before or at `version`: 11 for "0.11.1" and "0.12.dev0".
int ReleaseOf(std::string_view version) {
  int minor = 0;
  if (!absl::ConsumePrefix(&version, "0.") ||
      std::from_chars(version.data(), version.data() + version.size(), minor).ec != std::errc()) {
    return kNewestRelease;
  }
  return minor > 0 && absl::StrContains(version, "dev") ? minor - 1 : minor;
}

absl::Status CheckHeader(const Json& file, std::string_view version) {
  if (!file["format"].is_null()) {
    return ValueError("this is opforge's JSON, not Relay's: read it with from_json");
  }
  if (file["nodes"].is_null() || file["root"].is_null()) {
    return ValueError("this is not what tvm.ir.save_json writes, which has nodes and a root");
  }
  if (ReleaseOf(version) < kOldestRelease) {
    return absl::UnimplementedError(
        absl::StrCat("the file is from TVM ", Quoted(version), "; opforge reads 0.7 to 0.19"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RelayGraph> RelayGraph::Make(const JsonDocument& document) {
  const Json& file = document.root();
  const std::string_view version = file["attrs"]["tvm_version"].AsString().value_or("");
  OPFORGE_RETURN_IF_ERROR(CheckHeader(file, version));
  RelayGraph graph;
  graph.release_ = ReleaseOf(version);
  OPFORGE_ASSIGN_OR_RETURN(graph.nodes_, file.ArrayAt("nodes"));
  OPFORGE_ASSIGN_OR_RETURN(graph.arrays_, file.ArrayAt("b64ndarrays"));
  graph.tensors_.resize(graph.arrays_.size());
  graph.kinds_.reserve(graph.nodes_.size());
  for (const Json& node : graph.nodes_) {
    const absl::StatusOr<std::string_view> kind = node["type_key"].AsString();
    if (!kind.ok()) return ValueError("node ", graph.kinds_.size(), " has no type_key");
    if (!IsCompact(node))
      return ValueError("node ", graph.kinds_.size(), " is too large for one of Relay's");
    graph.kinds_.push_back(*kind);
  }
  if (graph.size() == 0 || !graph.is_null(kNull)) return ValueError("node 0 must be null");
  OPFORGE_ASSIGN_OR_RETURN(const int64_t root, file["root"].AsInt());
  OPFORGE_ASSIGN_OR_RETURN(graph.root_, graph.CheckedId(root));
  graph.budget_ = kFreeGrowthBytes + kMaxGrowth * document.size();
  return graph;
}

absl::Status RelayGraph::Charge(size_t bytes) {
  if (bytes > budget_) {
    return ValueError("the file shares values so much that it grows past ", kMaxGrowth,
                      " times its size");
  }
  budget_ -= bytes;
  return absl::OkStatus();
}

absl::Status RelayGraph::Expect(Id id, std::string_view wanted) const {
  if (kind(id) == wanted) return absl::OkStatus();
  return ValueError("node ", id, " must be a ", wanted, ", not ",
                    is_null(id) ? "null" : Quoted(kind(id)));
}

absl::StatusOr<RelayGraph::Id> RelayGraph::CheckedId(int64_t index) const {
  if (index >= 0 && index < size()) return static_cast<Id>(index);
  return ValueError("index ", index, " is out of range: the file has ", size(), " nodes");
}

absl::StatusOr<RelayGraph::Id> RelayGraph::IdOf(std::string_view index) const {
  if (const std::optional<int64_t> number = ReadNumber<int64_t>(index)) return CheckedId(*number);
  return ValueError("expected the index of a node, found ", Quoted(index));
}

absl::StatusOr<std::span<const JsonMember>> RelayGraph::Fields(Id id) const {
  const Json& fields = nodes_[id]["attrs"];
  if (fields.is_null()) return std::span<const JsonMember>();
  return fields.AsObject();
}

absl::StatusOr<std::string_view> RelayGraph::Literal(Id id, std::string_view field) const {
  const Json& value = nodes_[id]["attrs"][field];
  if (value.is_null()) return ValueError("node ", id, ", a ", Quoted(kind(id)), ", lacks ", field);
  return value.AsString();
}

absl::StatusOr<int64_t> RelayGraph::Integer(Id id, std::string_view field) const {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, Literal(id, field));
  if (const std::optional<int64_t> number = ReadNumber<int64_t>(text)) return *number;
  return ValueError("the ", field, " of node ", id, " must be an integer, not ", Quoted(text));
}

absl::StatusOr<RelayGraph::Id> RelayGraph::Child(Id id, std::string_view field) const {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view index, Literal(id, field));
  return IdOf(index);
}

absl::StatusOr<RelayGraph::Id> RelayGraph::ChildOrNull(Id id, std::string_view field) const {
  const Json& value = nodes_[id]["attrs"][field];
  if (value.is_null()) return kNull;
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view index, value.AsString());
  return IdOf(index);
}

absl::StatusOr<std::string> RelayGraph::Text(Id id) {
  const Json& encoded = nodes_[id]["repr_b64"];
  const Json& plain = nodes_[id]["repr_str"];
  if (encoded.is_null() && plain.is_null()) return std::string();
  OPFORGE_ASSIGN_OR_RETURN(const auto text, (encoded.is_null() ? plain : encoded).AsString());
  OPFORGE_RETURN_IF_ERROR(Charge(text.size()));
  if (encoded.is_null()) return std::string(text);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor decoded, DecodeBase64(text));
  // The bytes follow their own count.
  uint64_t count = 0;
  if (decoded.bytes().copy(reinterpret_cast<char*>(&count), sizeof(count)) < sizeof(count) ||
      count != decoded.byte_size() - sizeof(count)) {
    return ValueError("the string of node ", id, " is not as long as it says");
  }
  return std::string(decoded.bytes().substr(sizeof(uint64_t)));
}

absl::StatusOr<std::string> RelayGraph::TextAt(Id id, std::string_view field) {
  OPFORGE_ASSIGN_OR_RETURN(const Id text, Child(id, field));
  OPFORGE_RETURN_IF_ERROR(Expect(text, "runtime.String"));
  return Text(text);
}

absl::StatusOr<std::vector<RelayGraph::Id>> RelayGraph::DataOf(Id id, std::string_view kind) {
  if (is_null(id)) return std::vector<Id>();
  OPFORGE_RETURN_IF_ERROR(Expect(id, kind));
  OPFORGE_ASSIGN_OR_RETURN(const auto data, nodes_[id].ArrayAt("data"));
  OPFORGE_RETURN_IF_ERROR(Charge(data.size() * sizeof(void*)));
  std::vector<Id> ids(data.size());
  for (size_t i = 0; i < data.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(const int64_t index, data[i].AsInt());
    OPFORGE_ASSIGN_OR_RETURN(ids[i], CheckedId(index));
  }
  return ids;
}

absl::StatusOr<std::vector<RelayGraph::Id>> RelayGraph::Items(Id array) {
  return DataOf(array, "Array");
}

absl::StatusOr<std::vector<RelayGraph::Id>> RelayGraph::ItemsAt(Id id, std::string_view field) {
  OPFORGE_ASSIGN_OR_RETURN(const Id array, Child(id, field));
  return Items(array);
}

absl::StatusOr<std::vector<std::pair<std::string, RelayGraph::Id>>> RelayGraph::Entries(Id map) {
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<Id> data, DataOf(map, "Map"));
  OPFORGE_ASSIGN_OR_RETURN(const auto keys, nodes_[map].ArrayAt("keys"));
  if (keys.empty() ? data.size() % 2 != 0 : data.size() != keys.size()) {
    return ValueError("the keys and values of node ", map, " do not pair up");
  }
  std::vector<std::pair<std::string, Id>> entries;
  for (const Json& key : keys) {
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view name, key.AsString());
    OPFORGE_RETURN_IF_ERROR(Charge(name.size()));
    entries.emplace_back(name, data[entries.size()]);
  }
  for (size_t i = 0; keys.empty() && i < data.size(); i += 2) {
    OPFORGE_ASSIGN_OR_RETURN(std::string name, TextAt(data[i], "name_hint"));
    entries.emplace_back(std::move(name), data[i + 1]);
  }
  return entries;
}

absl::StatusOr<Tensor> RelayGraph::TensorOf(Id id) {
  if (kind(id) == "runtime.NDArray") {
    OPFORGE_ASSIGN_OR_RETURN(const std::string text, Text(id));
    return DecodeNdArray(text);
  }
  OPFORGE_ASSIGN_OR_RETURN(const int64_t index, Integer(id, "data"));
  if (static_cast<size_t>(index) >= arrays_.size()) {
    return ValueError("index ", index, " is out of range: the file has ", arrays_.size(),
                      " tensors");
  }
  if (!tensors_[index]) {
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view text, arrays_[index].AsString());
    OPFORGE_ASSIGN_OR_RETURN(tensors_[index], DecodeNdArray(text));
  }
  return tensors_[index];
}

}  // namespace opforge::files
