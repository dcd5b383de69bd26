#include "ops/relay/files/ndarray.h"

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/core/limits.h"
#include "opforge/files/relay.h"
#include "opforge/files/support/encoding.h"

namespace opforge {
namespace files {
namespace {

constexpr uint64_t kNdArrayMagic = 0xDD5E40F096B4A13F;

// Followed by the shape, the size of the elements in bytes, and the elements.
struct Header {
  uint64_t magic = kNdArrayMagic;
  uint64_t reserved = 0;
  int32_t device_type = 1;  // The CPU.
  int32_t device_id = 0;
  int32_t rank = 0;
  uint8_t code = 0;
  uint8_t bits = 0;
  uint16_t lanes = 1;
};
static_assert(sizeof(Header) == 32);

// TVM's code and bits. They predate DLPack's own for bool and float8, and differ from them.
std::pair<uint8_t, uint8_t> CodeOf(DType dtype) {
  const auto bits = static_cast<uint8_t>(BitsOf(dtype));
  if (dtype == DType::kBool) return {1, 1};
  if (dtype == DType::kBFloat16) return {4, bits};
  if (dtype == DType::kFloat8E4M3Fn) return {6, bits};
  if (dtype == DType::kFloat8E5M2) return {7, bits};
  if (KindOf(dtype) == DTypeKind::kFloat) return {2, bits};
  return {KindOf(dtype) == DTypeKind::kUInt ? 1 : 0, bits};
}

absl::StatusOr<DType> DTypeOf(const Header& header) {
  for (int i = 0; i < kNumDTypes && header.lanes == 1; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (HasArithmetic(dtype) && CodeOf(dtype) == std::pair(header.code, header.bits)) return dtype;
  }
  return absl::UnimplementedError(absl::StrCat("opforge has no dtype with type code ",
                                               int{header.code}, ", ", int{header.bits},
                                               " bits and ", header.lanes, " lanes"));
}

// These take from the front of `bytes`.

absl::StatusOr<std::string_view> TakeBytes(std::string_view& bytes, uint64_t size) {
  if (size > bytes.size()) {
    return ValueError("the data is truncated: ", size, " bytes are needed where ", bytes.size(),
                      " remain");
  }
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <typename T>
absl::StatusOr<T> Take(std::string_view& bytes) {
  OPFORGE_ASSIGN_OR_RETURN(const std::string_view taken, TakeBytes(bytes, sizeof(T)));
  T value;
  std::memcpy(&value, taken.data(), sizeof(T));
  return value;
}

absl::StatusOr<std::string_view> TakeSized(std::string_view& bytes) {
  OPFORGE_ASSIGN_OR_RETURN(const uint64_t size, Take<uint64_t>(bytes));
  return TakeBytes(bytes, size);
}

struct NdArray {
  Ref<TensorType> type;
  std::string_view elements;
};

absl::StatusOr<NdArray> TakeNdArray(std::string_view& bytes) {
  OPFORGE_ASSIGN_OR_RETURN(const Header header, Take<Header>(bytes));
  if (header.magic != kNdArrayMagic) return ValueError("a tensor does not start as TVM's do");
  OPFORGE_ASSIGN_OR_RETURN(const DType dtype, DTypeOf(header));
  if (header.rank < 0 || header.rank > kMaxRank) {
    return ValueError("a tensor has ", header.rank, " dimensions; it may have 0 to ", kMaxRank);
  }
  std::vector<int64_t> shape(header.rank);
  for (int64_t& extent : shape) {
    OPFORGE_ASSIGN_OR_RETURN(extent, Take<int64_t>(bytes));
  }
  NdArray array;
  OPFORGE_ASSIGN_OR_RETURN(array.type, TensorType::Make(shape, dtype));
  OPFORGE_ASSIGN_OR_RETURN(array.elements, TakeSized(bytes));
  return array;
}

absl::StatusOr<Tensor> TakeTensor(std::string_view& bytes) {
  OPFORGE_ASSIGN_OR_RETURN(NdArray array, TakeNdArray(bytes));
  return Tensor::FromBytes(std::move(array.type), array.elements);
}

}  // namespace

absl::StatusOr<Tensor> DecodeNdArray(std::string_view base64) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, DecodeBase64(base64));
  std::string_view bytes = buffer.bytes();
  OPFORGE_ASSIGN_OR_RETURN(NdArray array, TakeNdArray(bytes));
  if (!bytes.empty()) return ValueError(bytes.size(), " bytes follow the elements of a tensor");
  return TensorWithin(buffer, array.elements, std::move(array.type));
}

}  // namespace files

absl::StatusOr<RelayParams> FromRelayParams(std::string_view bytes) {
  using files::Take;
  OPFORGE_RETURN_IF_ERROR(files::CheckUncompressed(bytes));
  if (!bytes.starts_with(files::kParamsMagic)) {
    return ValueError("this is not a Relay parameter file: it starts with ",
                      files::Quoted(bytes.substr(0, 8)));
  }
  OPFORGE_RETURN_IF_ERROR(files::TakeBytes(bytes, 2 * sizeof(uint64_t)).status());

  // Nothing is reserved by a count, so a false one only runs into the end of the data.
  OPFORGE_ASSIGN_OR_RETURN(const uint64_t num_names, Take<uint64_t>(bytes));
  std::vector<std::string_view> names;
  while (names.size() < num_names) {
    OPFORGE_ASSIGN_OR_RETURN(names.emplace_back(), files::TakeSized(bytes));
  }
  OPFORGE_ASSIGN_OR_RETURN(const uint64_t num_tensors, Take<uint64_t>(bytes));
  if (num_tensors != num_names) {
    return ValueError("the file has ", num_names, " names but ", num_tensors, " tensors");
  }

  RelayParams params;
  for (const std::string_view name : names) {
    absl::StatusOr<Tensor> tensor = files::TakeTensor(bytes);
    if (!tensor.ok()) {
      return Annotate(tensor.status(), absl::StrCat("parameter ", files::Quoted(name), ": "));
    }
    if (!params.emplace(name, *std::move(tensor)).second) {
      return ValueError("the parameter ", files::Quoted(name), " is given twice");
    }
  }
  if (!bytes.empty()) return ValueError(bytes.size(), " bytes follow the last parameter");
  return params;
}

}  // namespace opforge
