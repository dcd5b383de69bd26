#include "ops/onnx/files/wire.h"

#include <climits>
#include <cstdlib>
#include <new>
#include <utility>

namespace opforge::onnx {
namespace {

// upb's generated setters do not check for null, and its frames have nothing to unwind.
void* AllocateOrThrow(upb_alloc*, void* block, size_t, size_t size, size_t*) {
  if (size == 0) {
    std::free(block);
    return nullptr;
  }
  void* const grown = std::realloc(block, size);
  if (grown == nullptr) throw std::bad_alloc();
  return grown;
}

upb_alloc throwing_allocator = {AllocateOrThrow};

}  // namespace

Arena::Arena() : arena_(upb_Arena_Init(nullptr, 0, &throwing_allocator)) {}

std::string_view Arena::Keep(std::string_view text) {
  char* const copy = static_cast<char*>(upb_Arena_Malloc(arena_, text.size()));
  return {copy, text.copy(copy, text.size())};
}

absl::Status Arena::Merge(std::string_view bytes, void* message, const upb_MiniTable* table) {
  if (bytes.size() > INT_MAX) {
    return ValueError("an ONNX file has at most ", INT_MAX, " bytes, not ", bytes.size(),
                      "; larger weights go in external data");
  }
  switch (upb_Decode(bytes.data(), bytes.size(), static_cast<upb_Message*>(message), table, nullptr,
                     kUpb_DecodeOption_AliasString, arena_)) {
    case kUpb_DecodeStatus_Ok:
      return absl::OkStatus();
    case kUpb_DecodeStatus_MaxDepthExceeded:
      return ValueError("its messages nest more than the 100 levels that protobuf allows");
    default:
      return ValueError("it is not a whole ONNX model: it is truncated or damaged");
  }
}

absl::StatusOr<std::string_view> Arena::Encode(const void* message, const upb_MiniTable* table) {
  char* bytes = nullptr;
  size_t size = 0;
  if (upb_Encode(static_cast<const upb_Message*>(message), table, 0, arena_, &bytes, &size) !=
      kUpb_EncodeStatus_Ok) {
    return ValueError("its subgraphs nest more deeply than protobuf allows");
  }
  return std::string_view(bytes, size);
}

absl::StatusOr<Attrs> FreezeEntries(Value::Map entries) {
  if (entries.empty()) return Attrs();
  return Attrs::Freeze(DictAttrs{.dict = std::move(entries)});
}

}  // namespace opforge::onnx
