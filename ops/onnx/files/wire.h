// ONNX's protobuf messages, as upb holds them, with the few helpers that make them pleasant in C++.
//
//   Arena arena;
//   OPFORGE_ASSIGN_OR_RETURN(onnx_ModelProto* model, arena.Decode<onnx_ModelProto>(bytes));
//   for (const onnx_NodeProto* node : All(onnx_ModelProto_graph(model), onnx_GraphProto_node)) ...
//
// What a program has no place for, such as a node's doc_string, is kept as a *remainder*: the bytes
// of the message without the fields that the program does hold. The writer starts from these, so
// even fields of a later ONNX come back.

#ifndef OPFORGE_OPS_ONNX_FILES_WIRE_H_
#define OPFORGE_OPS_ONNX_FILES_WIRE_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "onnx-ml.upb.h"
#include "opforge/core/errors.h"
#include "opforge/core/value.h"
#include "upb/message/copy.h"

namespace opforge::onnx {

// The name of the set, and the first opset that it describes.
inline constexpr std::string_view kSetName = "onnx";
inline constexpr int64_t kFirstOpset = 7;

// The keys under which the reader leaves things for the writer. In a module's attributes:
inline constexpr char kModelKey[] = "onnx.model";        // The remainder, with local functions.
inline constexpr char kUnusedKey[] = "onnx.unused";      // The local functions that nothing calls.
inline constexpr char kExternalKey[] = "onnx.external";  // Whether it had external data.
// In a function's attributes:
inline constexpr char kGraphKey[] = "onnx.graph";  // The remainder, with inputs and outputs.
inline constexpr char kSizesKey[] = "onnx.sizes";  // How the file spells each renamed size.
inline constexpr char kCallKey[] = "onnx.call";    // The node that calls this local function.
// In the metadata of a label:
inline constexpr char kNodeKey[] = "onnx.node";          // The remainder.
inline constexpr char kTensorKey[] = "onnx.tensor";      // The remainder of a constant's tensor.
inline constexpr char kConstantKey[] = "onnx.constant";  // The attribute of a Constant node.
inline constexpr char kSparseKey[] = "onnx.sparse";      // Whether the constant was sparse.
inline constexpr char kInputsKey[] = "onnx.inputs";      // Their number, if the last is empty.

inline std::string_view View(upb_StringView text) { return {text.data, text.size}; }
inline upb_StringView Upb(std::string_view text) { return {text.data(), text.size()}; }

// A repeated field of `message`, which may be null.
template <typename Message, typename Item>
std::span<const Item> All(const Message* message, const Item* (*field)(const Message*, size_t*)) {
  size_t size = 0;
  const Item* items = message != nullptr ? field(message, &size) : nullptr;
  return {items, size};
}

// The entry of a DictAttrs if it is a T, else null.
template <typename T>
const T* Entry(const Attrs& attrs, std::string_view key) {
  if (!attrs) return nullptr;
  const auto found = DictOf(attrs).find(key);
  return found != DictOf(attrs).end() ? found->second.As<T>() : nullptr;
}

// "ai.onnx" is another spelling of the default domain.
inline std::string_view DomainOf(upb_StringView domain) {
  return View(domain) == "ai.onnx" ? "" : View(domain);
}

template <typename Message>
const upb_MiniTable* TableOf();
#define OPFORGE_ONNX_TABLE(Name)                       \
  template <>                                          \
  inline const upb_MiniTable* TableOf<onnx_##Name>() { \
    return &onnx__##Name##_msg_init;                   \
  }
OPFORGE_ONNX_TABLE(AttributeProto)
OPFORGE_ONNX_TABLE(FunctionProto)
OPFORGE_ONNX_TABLE(GraphProto)
OPFORGE_ONNX_TABLE(ModelProto)
OPFORGE_ONNX_TABLE(NodeProto)
OPFORGE_ONNX_TABLE(TensorProto)
OPFORGE_ONNX_TABLE(ValueInfoProto)
#undef OPFORGE_ONNX_TABLE

// Owns messages. Running out of memory throws std::bad_alloc, so no message is ever null.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { upb_Arena_Free(arena_); }

  operator upb_Arena*() const { return arena_; }  // NOLINT(google-explicit-constructor)

  // A copy that lasts as long as the arena.
  std::string_view Keep(std::string_view text);

  template <typename Message>
  Message* New() {
    return reinterpret_cast<Message*>(upb_Message_New(TableOf<Message>(), arena_));
  }

  // Its fields can be set and cleared, but its lists and inner messages are the original's.
  template <typename Message>
  Message* ShallowCopy(const Message* message) {
    return reinterpret_cast<Message*>(upb_Message_ShallowClone(
        reinterpret_cast<const upb_Message*>(message), TableOf<Message>(), arena_));
  }

  // The message's strings point into `bytes`.
  template <typename Message>
  absl::StatusOr<Message*> Decode(std::string_view bytes) {
    auto* message = New<Message>();
    OPFORGE_RETURN_IF_ERROR(Merge(bytes, message, TableOf<Message>()));
    return message;
  }

  // The remainder that `attrs` holds under `key`, or else an empty message.
  template <typename Message>
  absl::StatusOr<Message*> Restore(const Attrs& attrs, std::string_view key) {
    const auto* bytes = Entry<Bytes>(attrs, key);
    return bytes != nullptr ? Decode<Message>(Keep(bytes->data)) : New<Message>();
  }

  template <typename Message>
  absl::StatusOr<std::string_view> Encode(const Message* message) {
    return Encode(message, TableOf<Message>());
  }

  // Sets `entries[key]` to the bytes of `message`.
  template <typename Message>
  absl::Status Store(const Message* message, const char* key, Value::Map& entries) {
    OPFORGE_ASSIGN_OR_RETURN(const std::string_view bytes, Encode(message));
    entries[key] = Bytes{std::string(bytes)};
    return absl::OkStatus();
  }

 private:
  absl::Status Merge(std::string_view bytes, void* message, const upb_MiniTable* table);
  absl::StatusOr<std::string_view> Encode(const void* message, const upb_MiniTable* table);

  upb_Arena* arena_;
};

template <typename Message>
bool HasUnknownFields(const Message* message) {
  return upb_Message_HasUnknown(reinterpret_cast<const upb_Message*>(message));
}

// Appends to a repeated field of messages, given its accessor and the function that resizes it.
template <typename Message, typename Item>
void Append(Message* message, const Item* const* (*field)(const Message*, size_t*),
            Item** (*resize)(Message*, size_t, upb_Arena*), const Item* item, Arena& arena) {
  const size_t size = All(message, field).size();
  resize(message, size + 1, arena)[size] = const_cast<Item*>(item);
}

// A DictAttrs, or null for no entries.
absl::StatusOr<Attrs> FreezeEntries(Value::Map entries);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_WIRE_H_
