// JsonDocument: a parsed JSON text, as a tree whose accessors give errors that can be shown.
//
// It stands in for simdjson's DOM, which reserves fourteen times the size of its input and copies
// every string, where most of a large file here is a few strings of base64.

#ifndef OPFORGE_FILES_SUPPORT_JSON_DOCUMENT_H_
#define OPFORGE_FILES_SUPPORT_JSON_DOCUMENT_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace opforge::files {

inline constexpr int kMaxJsonDepth = 1000;
// What simdjson can read, less one for the line end in front of a text's metadata.
inline constexpr size_t kMaxJsonBytes = (size_t{1} << 32) - 2;

struct JsonMember;

// A view of one value. It is valid as long as its document.
class Json {
 public:
  enum class Kind : uint8_t { kNull, kBool, kInt, kFloat, kString, kArray, kObject };

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }

  // Each requires a value of its kind.
  bool boolean() const { return integer_ != 0; }
  int64_t integer() const { return integer_; }
  double real() const { return real_; }

  absl::StatusOr<int64_t> AsInt() const {
    if (kind_ != Kind::kInt) return IsNot("an integer");
    return integer_;
  }
  absl::StatusOr<std::string_view> AsString() const {
    if (kind_ != Kind::kString) return IsNot("a string");
    return std::string_view(string_, size_);
  }
  absl::StatusOr<std::span<const Json>> AsArray() const {
    if (kind_ != Kind::kArray) return IsNot("an array");
    return std::span(items_, size_);
  }
  absl::StatusOr<std::span<const Json>> AsArray(size_t min_size, size_t max_size) const;
  absl::StatusOr<std::span<const JsonMember>> AsObject() const;

  // The value of a member. It is null if there is none, or if this is no object.
  const Json& operator[](std::string_view key) const;

  // As operator[] and AsArray, but a missing member counts as an empty array.
  absl::StatusOr<std::span<const Json>> ArrayAt(std::string_view key) const;

  // Fails unless this is an object whose keys are distinct and among `allowed`.
  absl::Status CheckKeys(std::initializer_list<std::string_view> allowed) const;

  // "expected `wanted`, found ...".
  absl::Status IsNot(std::string_view wanted) const;

 private:
  friend class JsonDocument;

  Kind kind_ = Kind::kNull;
  uint32_t size_ = 0;
  union {
    int64_t integer_ = 0;
    double real_;
    const char* string_;
    const Json* items_;
    const JsonMember* members_;
  };
};

struct JsonMember {
  std::string_view key;
  Json value;
};

class JsonDocument {
 public:
  // `text` need not outlive the document. A byte-order mark is skipped.
  static absl::StatusOr<JsonDocument> Parse(std::string_view text);

  JsonDocument(JsonDocument&&) noexcept;
  JsonDocument& operator=(JsonDocument&&) noexcept;
  ~JsonDocument();

  const Json& root() const { return root_; }
  // Of the text, in bytes.
  size_t size() const;

 private:
  class Storage;

  explicit JsonDocument(std::unique_ptr<Storage> storage);

  std::unique_ptr<Storage> storage_;
  Json root_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_JSON_DOCUMENT_H_
