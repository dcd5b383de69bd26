#include "ops/onnx/files/tensor_reader.h"

#include <algorithm>
#include <cstring>
#include <system_error>
#include <vector>

#include "absl/strings/numbers.h"
#include "opforge/core/literals.h"
#include "opforge/interop/onnx_conventions.h"

namespace opforge::onnx {
namespace {

namespace fs = std::filesystem;

// A few bytes can describe a sparse tensor of any size, and programs hold dense ones.
constexpr int64_t kMaxSparseBytes = int64_t{1} << 31;

absl::Status WrongCount(const TensorType& type, size_t wanted, size_t count) {
  return ValueError(ToString(&type), " takes ", wanted, " stored values, not ", count);
}

// Takes the low `width` bytes of each number.
template <typename Number>
absl::StatusOr<Tensor> FromNumbers(std::span<const Number> numbers, Ref<TensorType> type) {
  const size_t width = std::min<size_t>(SizeOf(type->dtype()), sizeof(Number));
  OPFORGE_ASSIGN_OR_RETURN(const size_t bytes, ByteSizeOf(*type));
  if (numbers.size() != bytes / width) return WrongCount(*type, bytes / width, numbers.size());
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(std::move(type)));
  char* to = tensor.mutable_data<char>();
  for (Number number : numbers) {
    if (tensor.dtype() == DType::kBool) number = number != 0;
    std::memcpy(std::exchange(to, to + width), &number, width);
  }
  return tensor;
}

// Each dtype has its one field in which it may be listed number by number.
absl::StatusOr<Tensor> FromFields(const onnx_TensorProto* proto, Ref<TensorType> type) {
  switch (type->dtype()) {
    case DType::kFloat32:
    case DType::kComplex64:
      return FromNumbers(All(proto, onnx_TensorProto_float_data), std::move(type));
    case DType::kFloat64:
    case DType::kComplex128:
      return FromNumbers(All(proto, onnx_TensorProto_double_data), std::move(type));
    case DType::kInt64:
      return FromNumbers(All(proto, onnx_TensorProto_int64_data), std::move(type));
    case DType::kUInt32:
    case DType::kUInt64:
      return FromNumbers(All(proto, onnx_TensorProto_uint64_data), std::move(type));
    default:
      return FromNumbers(All(proto, onnx_TensorProto_int32_data), std::move(type));
  }
}

// The type itself or, for elements of fewer than 8 bits, that of the bytes that pack them.
absl::StatusOr<Ref<TensorType>> StoredType(const Ref<TensorType>& type) {
  if (BitsOf(type->dtype()) >= 8) return type;
  OPFORGE_ASSIGN_OR_RETURN(const int64_t count, ByteSizeOf(*type));
  return TensorType::Make({PackedSize(count, type->dtype())}, DType::kUInt8);
}

bool IsExternal(const onnx_TensorProto* proto) {
  return onnx_TensorProto_data_location(proto) == onnx_TensorProto_EXTERNAL;
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

absl::StatusOr<Ref<TensorType>> TypeOf(const onnx_TensorProto* proto) {
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, DTypeOfCode(onnx_TensorProto_data_type(proto)));
  return TensorType::Make(All(proto, onnx_TensorProto_dims), dtype);
}

absl::StatusOr<Tensor> TensorReader::Read(const onnx_TensorProto* proto) {
  if (proto == nullptr) return ValueError("a tensor is missing");
  if (const auto found = read_.find(proto); found != read_.end()) return found->second;
  absl::StatusOr<Tensor> tensor = Convert(proto);
  if (tensor.ok()) return read_[proto] = *std::move(tensor);
  const std::string_view name = View(onnx_TensorProto_name(proto));
  return Annotate(tensor.status(), absl::StrCat("the tensor ", StringLiteral(name), ": "));
}

absl::StatusOr<Tensor> TensorReader::Convert(const onnx_TensorProto* proto) {
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TypeOf(proto));
  if (onnx_TensorProto_has_segment(proto)) return ValueError("it is only a segment of a tensor");
  if (type->dtype() == DType::kString) {
    std::vector<std::string_view> strings;
    for (const upb_StringView text : All(proto, onnx_TensorProto_string_data)) {
      strings.push_back(View(text));
    }
    return Tensor::FromStrings(type->extents(), strings);
  }
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> stored, StoredType(type));
  Tensor tensor;
  if (IsExternal(proto)) {
    OPFORGE_ASSIGN_OR_RETURN(tensor, ReadExternal(proto, stored));
  } else if (const std::string_view raw = View(onnx_TensorProto_raw_data(proto)); !raw.empty()) {
    OPFORGE_ASSIGN_OR_RETURN(tensor, Tensor::FromBytes(stored, raw));
  } else if (BitsOf(type->dtype()) == 6) {
    return FromFields(proto, std::move(type));  // Of the narrow ones, only these are not packed.
  } else {
    OPFORGE_ASSIGN_OR_RETURN(tensor, FromFields(proto, stored));
  }
  if (stored == type) return tensor;
  return Unpack(tensor.data(), std::move(type));
}

absl::StatusOr<Tensor> TensorReader::Read(const onnx_SparseTensorProto* proto) {
  if (proto == nullptr) return ValueError("a sparse tensor is missing");
  if (const auto found = read_.find(proto); found != read_.end()) return found->second;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor values, Read(onnx_SparseTensorProto_values(proto)));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor indices, Read(onnx_SparseTensorProto_indices(proto)));
  const std::span<const int64_t> shape = All(proto, onnx_SparseTensorProto_dims);
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TensorType::Make(shape, values.dtype()));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t bytes, ByteSizeOf(*type));
  if (bytes > kMaxSparseBytes - sparse_bytes_) {
    return ValueError("the sparse tensors take more than ", kMaxSparseBytes, " bytes when dense");
  }
  sparse_bytes_ += bytes;
  // An index is either a place in the flat tensor, or one coordinate for each axis.
  const int64_t flat[] = {bytes / SizeOf(values.dtype())};
  const std::span<const int64_t> extents = indices.rank() == 2 ? shape : flat;
  if (indices.dtype() != DType::kInt64 || indices.size() != values.size() * std::ssize(extents)) {
    return ValueError("a sparse tensor of ", values.size(), " values cannot have indices of type ",
                      ToString(indices.type().get()));
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor dense, Tensor::Allocate(std::move(type)));
  const size_t width = SizeOf(dense.dtype());
  if (dense.dtype() != DType::kString) std::memset(dense.mutable_data(), 0, dense.byte_size());
  const int64_t* index = indices.data<int64_t>();
  for (int64_t i = 0; i < values.size(); ++i) {
    int64_t place = 0;
    for (const int64_t extent : extents) {
      if (*index < 0 || *index >= extent)
        return ValueError("a sparse tensor has the index ", *index);
      place = place * extent + *index++;
    }
    std::memcpy(dense.mutable_data<char>() + place * width, values.data<char>() + i * width, width);
  }
  if (dense.dtype() == DType::kString) {
    OPFORGE_ASSIGN_OR_RETURN(dense, dense.Copy());
  }
  return read_[proto] = std::move(dense);
}

absl::StatusOr<Tensor> TensorReader::ReadExternal(const onnx_TensorProto* proto,
                                                  Ref<TensorType> stored) {
  OPFORGE_ASSIGN_OR_RETURN(const uint64_t bytes, ByteSizeOf(*stored));
  std::string location;
  uint64_t offset = 0;
  uint64_t length = 0;
  for (const auto* entry : All(proto, onnx_TensorProto_external_data)) {
    const std::string_view key = View(onnx_StringStringEntryProto_key(entry));
    const std::string_view value = View(onnx_StringStringEntryProto_value(entry));
    if (key == "location") location = value;
    if ((key == "offset" || key == "length") &&
        !absl::SimpleAtoi(value, key == "offset" ? &offset : &length)) {
      return ValueError("its external data has the ", key, " ", StringLiteral(value));
    }
  }
  if (length != 0 && length != bytes) {
    return ValueError(ToString(stored.get()), " takes ", bytes, " bytes, not ", length);
  }
  OPFORGE_ASSIGN_OR_RETURN(const InputFile* file, Open(location));
  return file->TensorAt(offset, std::move(stored));
}

// Hugging Face's cache keeps a model and its data side by side in one folder, and links to both
// from another. So either folder counts as the model's, and links are followed before judging.
absl::StatusOr<const InputFile*> TensorReader::Open(const std::string& location) {
  if (const auto found = files_.find(location); found != files_.end()) return &found->second;
  const std::string what = absl::StrCat("its external data ", StringLiteral(location));
  if (path_.empty()) return ValueError(what, " can only be found if the model is given as a path");
  absl::Status outside = ValueError(what, " is not within the model's folder");
  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == ".." ||
      location.find('\0') != std::string::npos) {
    return outside;
  }
  std::error_code error;
  const fs::path named = fs::canonical(fs::absolute(path_, error).parent_path(), error);
  const fs::path real = fs::canonical(path_, error).parent_path();
  if (named.empty() || real.empty()) return ValueError(what, " has no folder to be found in");
  const bool only_real = !fs::exists(named / relative, error) && fs::exists(real / relative, error);
  const fs::path target = fs::weakly_canonical((only_real ? real : named) / relative, error);
  if (!IsWithin(target, named) && !IsWithin(target, real)) return outside;
  OPFORGE_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(target, mmap_));
  return &files_.emplace(location, std::move(file)).first->second;
}

absl::Status TensorReader::Embed(const onnx_TensorProto* proto, Arena& arena) {
  if (proto == nullptr || !IsExternal(proto)) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Ref<TensorType> type, TypeOf(proto));
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> stored, StoredType(type));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor data, ReadExternal(proto, std::move(stored)));
  auto* const changed = const_cast<onnx_TensorProto*>(proto);
  onnx_TensorProto_set_raw_data(changed, Upb(arena.Keep(data.bytes())));
  onnx_TensorProto_clear_external_data(changed);
  onnx_TensorProto_clear_data_location(changed);
  return absl::OkStatus();
}

absl::Status TensorReader::Embed(const onnx_GraphProto* graph, Arena& arena) {
  for (const auto* tensor : All(graph, onnx_GraphProto_initializer)) {
    OPFORGE_RETURN_IF_ERROR(Embed(tensor, arena));
  }
  for (const auto* node : All(graph, onnx_GraphProto_node)) {
    OPFORGE_RETURN_IF_ERROR(Embed(node, arena));
  }
  return absl::OkStatus();
}

absl::Status TensorReader::Embed(const onnx_NodeProto* node, Arena& arena) {
  for (const auto* attribute : All(node, onnx_NodeProto_attribute)) {
    OPFORGE_RETURN_IF_ERROR(Embed(onnx_AttributeProto_t(attribute), arena));
    OPFORGE_RETURN_IF_ERROR(Embed(onnx_AttributeProto_g(attribute), arena));
    for (const auto* tensor : All(attribute, onnx_AttributeProto_tensors)) {
      OPFORGE_RETURN_IF_ERROR(Embed(tensor, arena));
    }
    for (const auto* graph : All(attribute, onnx_AttributeProto_graphs)) {
      OPFORGE_RETURN_IF_ERROR(Embed(graph, arena));
    }
  }
  return absl::OkStatus();
}

}  // namespace opforge::onnx
