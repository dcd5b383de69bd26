#include "opforge/core/tensor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>

#include "opforge/core/errors.h"
#include "opforge/core/hash.h"
#include "runtime/core/large_blocks.h"

// Defined only in a process that runs under AddressSanitizer, however this library was compiled.
extern "C" [[gnu::weak]] void __asan_init();

namespace opforge {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kChunk = 4096;

template <typename Bits>
void MakeNansAlike(char* bytes, size_t size, Bits largest_number) {
  constexpr auto kMagnitude = static_cast<Bits>(static_cast<Bits>(~Bits{0}) >> 1);
  for (size_t at = 0; at < size; at += sizeof(Bits)) {
    Bits bits = 0;
    std::memcpy(&bits, bytes + at, sizeof(Bits));
    if ((bits & kMagnitude) > largest_number) bits = kMagnitude;
    std::memcpy(bytes + at, &bits, sizeof(Bits));
  }
}

// The chunk of the tensor's bytes that starts at `start`, with one bit pattern for every NaN.
std::string_view CanonicalChunk(const Tensor& tensor, size_t start,
                                std::array<char, kChunk>& buffer) {
  const std::string_view chunk = tensor.bytes().substr(start, kChunk);
  const int bits = BitsOf(tensor.dtype());
  if (KindOf(tensor.dtype()) < DTypeKind::kFloat && bits >= 8) return chunk;
  char* copy = buffer.data();
  const size_t size = chunk.copy(copy, kChunk);
  switch (tensor.dtype()) {
    case DType::kFloat64:
    case DType::kComplex128:
      MakeNansAlike<uint64_t>(copy, size, 0x7FF0000000000000);
      break;
    case DType::kFloat32:
    case DType::kComplex64:
      MakeNansAlike<uint32_t>(copy, size, 0x7F800000);
      break;
    case DType::kFloat16:
    case DType::kBFloat16:
      MakeNansAlike<uint16_t>(copy, size, tensor.dtype() == DType::kFloat16 ? 0x7C00 : 0x7F80);
      break;
    case DType::kFloat8E4M3Fn:
    case DType::kFloat8E5M2:
      MakeNansAlike<uint8_t>(copy, size, tensor.dtype() == DType::kFloat8E5M2 ? 0x7C : 0x7E);
      break;
    default:
      // These have one NaN at most, but the spare bits of their bytes may hold anything.
      for (size_t i = 0; i < size; ++i) copy[i] = static_cast<char>(copy[i] & ((1 << bits) - 1));
  }
  return {copy, size};
}

absl::Status StringsAreNoBytes() { return ValueError("a tensor of strings is not made of bytes"); }

void FreeAligned(void* block) { ::operator delete(block, std::align_val_t{kAlignment}); }

}  // namespace

absl::StatusOr<int64_t> ByteSizeOf(const TensorType& type) {
  if (!type.is_static()) return ValueError("the size of ", ToString(&type), " is not known");
  // An empty tensor is held to the same bound, so that its strides cannot overflow either.
  int64_t bytes = SizeOf(type.dtype());
  bool empty = false;
  for (const int64_t extent : type.extents()) {
    empty = empty || extent == 0;
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes)) {
      return absl::ResourceExhaustedError(
          absl::StrCat(ToString(&type), " is too large: its size overflows 64 bits"));
    }
  }
  return empty ? 0 : bytes;
}

// Small tensors keep their elements behind the node, in the same allocation.
Tensor::Node* Tensor::NewNode(Ref<TensorType> type, size_t bytes, size_t inline_bytes) {
  size_t space = inline_bytes + kAlignment;
  auto* node = new (::operator new(sizeof(Node) + space)) Node;
  node->data = node + 1;
  std::align(kAlignment, inline_bytes, node->data, space);
  node->size = static_cast<int64_t>(bytes >> std::countr_zero<unsigned>(SizeOf(type->dtype())));
  node->dtype = type->dtype();
  node->type = std::move(type);
  return node;
}

void Tensor::RefuseElementType(DType dtype, const char* function) {
  // Both GCC and Clang end the function's name with "T = float]".
  std::string_view name = function;
  name.remove_prefix(name.find("T = ") + 4);
  throw std::logic_error(absl::StrCat("a tensor of ", dtype, " was read as ",
                                      name.substr(0, name.find_first_of(";]"))));
}

void Tensor::Node::Destroy(const Node* node) {
  if (node->deleter != nullptr) node->deleter(node->context);
  node->~Node();
  ::operator delete(const_cast<Node*>(node));
}

absl::StatusOr<Tensor> Tensor::Allocate(Ref<TensorType> type) {
  OPFORGE_ASSIGN_OR_RETURN(const size_t bytes, ByteSizeOf(*type));
  void* block = nullptr;
  if (bytes >= kMinLargeBlock) {
    block = AllocateLargeBlock(bytes);
    if (block == nullptr) {
      return absl::ResourceExhaustedError(absl::StrCat(
          ToString(type.get()), " is too large to allocate: it takes ", bytes, " bytes"));
    }
  }
  Deleter deleter = FreeLargeBlock;
  if (&__asan_init != nullptr) {
    // A block of just this size, so that the sanitizer sees the first byte past either end.
    if (block != nullptr) FreeLargeBlock(block);
    block = ::operator new(bytes, std::align_val_t{kAlignment});
    deleter = FreeAligned;
  }
  Node* node = NewNode(std::move(type), bytes, block == nullptr ? bytes : 0);
  node->owned = true;
  if (block != nullptr) {
    node->data = node->context = block;
    node->deleter = deleter;
  }
  if (node->dtype == DType::kString) {
    std::uninitialized_value_construct_n(static_cast<std::string_view*>(node->data), node->size);
  }
  return Tensor(Ref<Node>::Adopt(node));
}

absl::StatusOr<Tensor> Tensor::Allocate(std::span<const int64_t> shape, DType dtype) {
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TensorType::Make(shape, dtype));
  return Allocate(std::move(type));
}

absl::StatusOr<Tensor> Tensor::Allocate(std::initializer_list<int64_t> shape, DType dtype) {
  return Allocate(std::span<const int64_t>(shape), dtype);
}

absl::StatusOr<Tensor> Tensor::FromBytes(Ref<TensorType> type, std::string_view bytes) {
  if (type->dtype() == DType::kString) return StringsAreNoBytes();
  OPFORGE_ASSIGN_OR_RETURN(const size_t wanted, ByteSizeOf(*type));
  if (bytes.size() != wanted) {
    return ValueError(ToString(type.get()), " takes ", wanted, " bytes, not ", bytes.size());
  }
  if (type->dtype() == DType::kBool &&
      bytes.find_first_not_of(std::string_view("\0\1", 2)) != std::string_view::npos) {
    return ValueError("a bool must be stored as 0 or 1");
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Allocate(std::move(type)));
  bytes.copy(tensor.mutable_data<char>(), bytes.size());
  return tensor;
}

absl::StatusOr<Tensor> Tensor::FromStrings(std::span<const int64_t> shape,
                                           std::span<const std::string_view> strings) {
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TensorType::Make(shape, DType::kString));
  OPFORGE_ASSIGN_OR_RETURN(const size_t views, ByteSizeOf(*type));
  if (views != strings.size_bytes()) {
    return ValueError(strings.size(), " strings do not fill ", ToString(type.get()));
  }
  size_t bytes = views;
  for (const std::string_view text : strings) bytes += text.size();
  // The characters follow their views, in one block.
  OPFORGE_ASSIGN_OR_RETURN(Tensor block, Allocate({static_cast<int64_t>(bytes)}, DType::kUInt8));
  auto* view = static_cast<std::string_view*>(block.mutable_data());
  char* next = block.mutable_data<char>() + views;
  for (const std::string_view text : strings) {
    std::construct_at(view++, next, text.size());
    next += text.copy(next, text.size());
  }
  Node* node = NewNode(std::move(type), views, 0);
  node->data = block.mutable_data();
  node->base = std::move(block.node_);
  return Tensor(Ref<Node>::Adopt(node));
}

absl::StatusOr<Tensor> Tensor::Borrow(Ref<TensorType> type, const void* data, Deleter deleter,
                                      void* context) {
  const absl::StatusOr<int64_t> bytes = ByteSizeOf(*type);
  const bool aligned = (reinterpret_cast<uintptr_t>(data) & (SizeOf(type->dtype()) - 1)) == 0;
  Node* node = NewNode(std::move(type), bytes.value_or(0), 0);
  node->deleter = deleter;
  node->context = context;
  Tensor tensor(Ref<Node>::Adopt(node));
  if (!bytes.ok()) return bytes.status();
  if (*bytes == 0) return tensor;
  if (data == nullptr || !aligned) return ValueError("the elements are null or not aligned");
  node->data = const_cast<void*>(data);
  return tensor;
}

absl::StatusOr<Tensor> Tensor::Adopt(Ref<TensorType> type, void* data, Deleter deleter,
                                     void* context) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Borrow(std::move(type), data, deleter, context));
  const_cast<Node&>(*tensor.node_).owned = true;
  return tensor;
}

absl::StatusOr<Tensor> Tensor::View(Ref<TensorType> type) const {
  OPFORGE_ASSIGN_OR_RETURN(const size_t bytes, ByteSizeOf(*type));
  if (bytes != byte_size()) {
    return ValueError("cannot view ", ToString(this->type().get()), " as ", ToString(type.get()));
  }
  if ((dtype() == DType::kString) != (type->dtype() == DType::kString)) return StringsAreNoBytes();
  if (reinterpret_cast<uintptr_t>(data()) % SizeOf(type->dtype()) != 0) {
    return FromBytes(std::move(type), this->bytes());
  }
  Node* node = NewNode(std::move(type), bytes, 0);
  node->data = node_->data;
  node->base = node_->base ? node_->base : node_;
  return Tensor(Ref<Node>::Adopt(node));
}

absl::StatusOr<Tensor> Tensor::Copy() const {
  if (dtype() == DType::kString) return FromStrings(shape(), strings());
  OPFORGE_ASSIGN_OR_RETURN(Tensor copy, Allocate(type()));
  std::memcpy(copy.mutable_data(), data(), byte_size());
  return copy;
}

bool Tensor::is_exclusive() const {
  const Node& owner = node_->base ? *node_->base : *node_;
  return node_->IsUnique() && owner.IsUnique() && owner.owned;
}

bool operator==(const Tensor& a, const Tensor& b) {
  if (a.node_ == b.node_) return true;
  if (!a || !b || !TypesEqual(a.type().get(), b.type().get())) return false;
  if (a.dtype() == DType::kString) return std::ranges::equal(a.strings(), b.strings());
  if (a.bytes() == b.bytes()) return true;
  std::array<char, kChunk> left;
  std::array<char, kChunk> right;
  for (size_t start = 0; start < a.byte_size(); start += kChunk) {
    if (CanonicalChunk(a, start, left) != CanonicalChunk(b, start, right)) return false;
  }
  return true;
}

uint64_t Tensor::Hash() const {
  if (!node_) return 0;
  uint64_t hash = HashType(type().get());
  if (dtype() == DType::kString) {
    for (const std::string_view text : strings()) hash = HashMix(hash, HashBytes(text));
    return hash;
  }
  std::array<char, kChunk> buffer;
  for (size_t start = 0; start < byte_size(); start += kChunk) {
    hash = HashMix(hash, HashBytes(CanonicalChunk(*this, start, buffer)));
  }
  return hash;
}

}  // namespace opforge
