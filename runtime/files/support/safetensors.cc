#include "opforge/files/support/safetensors.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/files/input_file.h"
#include "opforge/files/json/spelling.h"
#include "opforge/files/json/values.h"
#include "opforge/files/support/encoding.h"
#include "opforge/files/system.h"

namespace opforge::files {
namespace {

namespace fs = std::filesystem;

constexpr size_t kAlignment = 64;

constexpr std::pair<DType, std::string_view> kCodes[] = {
    {DType::kBool, "BOOL"},          {DType::kInt8, "I8"},
    {DType::kInt16, "I16"},          {DType::kInt32, "I32"},
    {DType::kInt64, "I64"},          {DType::kUInt8, "U8"},
    {DType::kUInt16, "U16"},         {DType::kUInt32, "U32"},
    {DType::kUInt64, "U64"},         {DType::kFloat16, "F16"},
    {DType::kBFloat16, "BF16"},      {DType::kFloat32, "F32"},
    {DType::kFloat64, "F64"},        {DType::kFloat8E4M3Fn, "F8_E4M3"},
    {DType::kFloat8E5M2, "F8_E5M2"},
};

// How the header describes a tensor. A dtype that not every reader of the format knows is stored as
// its bytes, along one more axis if there are several.
struct Stored {
  std::string_view code;
  std::vector<int64_t> shape;
};

Stored StoredAs(const TensorType& type) {
  Stored stored{"U8", {type.extents().begin(), type.extents().end()}};
  for (const auto& [dtype, code] : kCodes) {
    if (dtype == type.dtype()) return {code, std::move(stored.shape)};
  }
  if (SizeOf(type.dtype()) > 1) stored.shape.push_back(SizeOf(type.dtype()));
  return stored;
}

// A link to the program may have the weights beside it, as in a cache of downloads, or beside the
// file that it leads to, as after a save through it.
absl::StatusOr<InputFile> OpenBeside(const fs::path& program, std::string_view name, bool mmap) {
  absl::StatusOr<InputFile> file = InputFile::Open(program.parent_path() / name, mmap);
  if (ErrnoOf(file.status()) == ENOENT) {
    file = InputFile::Open(FollowLinks(program).parent_path() / name, mmap);
  }
  if (ErrnoOf(file.status()) != ENOENT) return file;
  return ValueError("it is missing, and must be kept in the same folder as the program");
}

absl::StatusOr<Tensor> ReadWeight(const InputFile& file, uint64_t start, const Json& entry,
                                  const Ref<TensorType>& type) {
  OPFORGE_ASSIGN_OR_RETURN(const int64_t size, ByteSizeOf(*type));
  const auto integers = [&](std::string_view key) {
    return ReadEach<int64_t>(entry[key], std::mem_fn(&Json::AsInt));
  };
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<int64_t> shape, integers("shape"));
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<int64_t> range, integers("data_offsets"));
  const Stored stored = StoredAs(*type);
  if (entry["dtype"].AsString().value_or("") != stored.code || shape != stored.shape ||
      range.size() != 2 || range[0] < 0 || range[1] < range[0] || range[1] - range[0] != size) {
    return ValueError("it is not stored as a ", ToString(type.get()));
  }
  return file.TensorAt(start + range[0], type);
}

absl::StatusOr<std::vector<Tensor>> ReadWeights(const InputFile& file, std::string_view save,
                                                const std::vector<Ref<TensorType>>& types) {
  uint64_t size = 0;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor size_bytes, file.BytesAt(0, sizeof(size)));
  std::memcpy(&size, size_bytes.data(), sizeof(size));
  if (size > kMaxJsonBytes) return ValueError("it is not in the safetensors format");
  OPFORGE_ASSIGN_OR_RETURN(const Tensor text, file.BytesAt(sizeof(size), size));
  OPFORGE_ASSIGN_OR_RETURN(const JsonDocument header, JsonDocument::Parse(text.bytes()));
  if (header.root()["__metadata__"]["opforge.save"].AsString().value_or("") != save) {
    return ValueError("it belongs to another save");
  }
  OPFORGE_ASSIGN_OR_RETURN(const auto members, header.root().AsObject());
  absl::flat_hash_map<std::string_view, Json> entries;
  for (const auto& [name, entry] : members) entries.emplace(name, entry);

  std::vector<Tensor> tensors;
  for (const Ref<TensorType>& type : types) {
    const std::string name = absl::StrCat(tensors.size());
    const auto at = entries.find(name);
    if (at == entries.end()) return ValueError("it has no tensor ", name);
    absl::StatusOr<Tensor> tensor = ReadWeight(file, sizeof(size) + size, at->second, type);
    if (!tensor.ok()) return Annotate(tensor.status(), absl::StrCat("tensor ", name, ": "));
    tensors.push_back(*std::move(tensor));
  }
  return tensors;
}

}  // namespace

absl::StatusOr<std::string> WriteWeightFile(std::span<const Tensor> tensors, OutputFile& file) {
  // As there may be no gaps, the tensors whose sizes keep the next one best aligned come first.
  std::vector<size_t> order(tensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) {
    return std::countr_zero(tensors[i].byte_size() | kAlignment);
  });

  const std::string save = RandomToken();
  std::string header(sizeof(uint64_t), '\0');
  absl::StrAppend(&header, R"({"__metadata__":{"opforge.save":")", save, "\"}");
  size_t offset = 0;
  for (const size_t i : order) {
    const Stored stored = StoredAs(*tensors[i].type());
    absl::StrAppend(&header, ",\"", i, R"(":{"dtype":")", stored.code, R"(","shape":)");
    AppendNumbers(stored.shape, header);
    const size_t end = offset + tensors[i].byte_size();
    absl::StrAppend(&header, R"(,"data_offsets":[)", std::exchange(offset, end), ",", end, "]}");
  }
  header += '}';
  header.resize((header.size() + kAlignment - 1) / kAlignment * kAlignment, ' ');
  const uint64_t size = header.size() - sizeof(uint64_t);
  std::memcpy(header.data(), &size, sizeof(size));

  OPFORGE_ASSIGN_OR_RETURN(const std::string name, file.StartWeights(".safetensors"));
  OPFORGE_RETURN_IF_ERROR(file.WriteWeights(header));
  for (const size_t i : order) OPFORGE_RETURN_IF_ERROR(file.WriteWeights(tensors[i].bytes()));
  return absl::StrCat(R"({"file":")", name, R"(","save":")", save, "\"}");
}

absl::StatusOr<std::vector<Tensor>> ReadWeightFile(const Json& weights,
                                                   const std::vector<Ref<TensorType>>& types,
                                                   const fs::path& program, bool mmap) {
  const std::string_view name = weights["file"].AsString().value_or("");
  const std::string_view save = weights["save"].AsString().value_or("");
  if (name.empty() || save.empty() || name.find('/') != std::string_view::npos) {
    return ValueError("weights: expected a save and the name of a file in the same folder");
  }
  const auto read = [&]() -> absl::StatusOr<std::vector<Tensor>> {
    if (program.empty()) return ValueError("it can only be found if the program is loaded by path");
    OPFORGE_ASSIGN_OR_RETURN(const InputFile file, OpenBeside(program, name, mmap));
    return ReadWeights(file, save, types);
  };
  absl::StatusOr<std::vector<Tensor>> tensors = read();
  if (tensors.ok()) return tensors;
  return Annotate(WithoutErrno(tensors.status()),
                  absl::StrCat("the weight file ", Quoted(name), ": "));
}

}  // namespace opforge::files
