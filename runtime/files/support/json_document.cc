#include "opforge/files/support/json_document.h"

#include <algorithm>
#include <cstring>
#include <memory_resource>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/core/literals.h"
#include "opforge/core/tensor.h"
#include "opforge/files/support/encoding.h"
#include "simdjson.h"

namespace opforge::files {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

absl::StatusOr<std::span<const Json>> Json::AsArray(size_t min_size, size_t max_size) const {
  if (kind_ == Kind::kArray && size_ >= min_size && size_ <= max_size) return AsArray();
  if (min_size == max_size) return IsNot(absl::StrCat("an array of length ", min_size));
  return IsNot(absl::StrCat("an array of length ", min_size, " to ", max_size));
}

absl::StatusOr<std::span<const JsonMember>> Json::AsObject() const {
  if (kind_ != Kind::kObject) return IsNot("an object");
  return std::span(members_, size_);
}

const Json& Json::operator[](std::string_view key) const {
  static constexpr Json kMissing;
  if (kind_ != Kind::kObject) return kMissing;
  for (const JsonMember& member : std::span(members_, size_)) {
    if (member.key == key) return member.value;
  }
  return kMissing;
}

absl::StatusOr<std::span<const Json>> Json::ArrayAt(std::string_view key) const {
  const Json& value = (*this)[key];
  if (value.is_null()) return std::span<const Json>();
  auto items = value.AsArray();
  if (!items.ok()) return Annotate(items.status(), absl::StrCat(key, ": "));
  return items;
}

absl::Status Json::CheckKeys(std::initializer_list<std::string_view> allowed) const {
  OPFORGE_ASSIGN_OR_RETURN(const auto members, AsObject());
  for (const JsonMember& member : members) {
    if (std::ranges::find(allowed, member.key) == allowed.end()) {
      return ValueError("unknown key ", Quoted(member.key));
    }
    if (&(*this)[member.key] != &member.value) {
      return ValueError("the key ", Quoted(member.key), " is given twice");
    }
  }
  return absl::OkStatus();
}

absl::Status Json::IsNot(std::string_view wanted) const {
  const auto found = [&](const auto&... pieces) {
    return ValueError("expected ", wanted, ", found ", pieces...);
  };
  switch (kind_) {
    case Kind::kNull:
      return found("nothing");
    case Kind::kBool:
      return found(boolean() ? "true" : "false");
    case Kind::kInt:
      return found(integer_);
    case Kind::kFloat:
      return found(FloatLiteral(real_));
    case Kind::kString:
      return found(Quoted({string_, size_}));
    case Kind::kArray:
      return found("an array of length ", size_);
    case Kind::kObject:
      break;
  }
  return found("an object");
}

// Owns all that the values point into, and builds them. simdjson checks only what is visited, so
// everything is.
class JsonDocument::Storage {
 public:
  absl::Status Parse(std::string_view text, Json& root) {
    if (text.size() > simdjson::SIMDJSON_MAXSIZE_BYTES) {
      return ValueError("JSON of 4 GiB or more cannot be read");
    }
    size_ = text.size();
    const size_t capacity = size_ + simdjson::SIMDJSON_PADDING;
    OPFORGE_ASSIGN_OR_RETURN(padded_,
                             Tensor::Allocate({static_cast<int64_t>(capacity)}, DType::kUInt8));
    char* const copy = padded_.mutable_data<char>();
    std::fill_n(std::ranges::copy(text, copy).out, simdjson::SIMDJSON_PADDING, ' ');

    ondemand::document document;
    if (const error_code error = parser_.iterate(copy, size_, capacity).get(document)) {
      return Invalid(error, "");
    }
    ondemand::value value;
    error_code error = document.get_value().get(value);
    if (!error) error = Read(value, 1, root);
    if (!error && !document.at_end()) error = simdjson::TRAILING_CONTENT;
    if (!error) return absl::OkStatus();

    const char* at = nullptr;
    if (error == simdjson::INCOMPLETE_ARRAY_OR_OBJECT || document.current_location().get(at)) {
      return Invalid(error, "");
    }
    constexpr size_t kShown = 16;
    const std::string_view before = text.substr(0, at - copy);
    return Invalid(error, absl::StrCat(" at line ", std::ranges::count(before, '\n') + 1,
                                       ", column ", before.size() - before.rfind('\n'), ", near ",
                                       Quoted(text.substr(before.size(), kShown))));
  }

  size_t size() const { return size_; }

 private:
  static absl::Status Invalid(error_code error, std::string_view place) {
    const auto because = [&](const auto&... reason) {
      return ValueError("invalid JSON", place, ": ", reason...);
    };
    switch (error) {
      case simdjson::MEMALLOC:
        return absl::ResourceExhaustedError("there is not enough memory to read this JSON");
      case simdjson::EMPTY:
        return because("it is empty");
      case simdjson::UNCLOSED_STRING:
      case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
        return because("it is truncated, or has other text after its end");
      case simdjson::SCALAR_DOCUMENT_AS_VALUE:
        return because("it must start with '{'");
      case simdjson::TAPE_ERROR:
        return because("this cannot stand here; JSON has no comments, NaN or trailing commas");
      case simdjson::DEPTH_ERROR:
        return because("it nests more than ", kMaxJsonDepth, " deep");
      case simdjson::BIGINT_ERROR:
        return because("an integer does not fit in 64 bits");
      default: {
        // The library's messages start with the name of the error's code.
        const std::string_view message = simdjson::error_message(error);
        return because(message.substr(message.find(' ') + 1));
      }
    }
  }

  error_code Read(ondemand::value value, int depth, Json& out) {
    ondemand::json_type type{};
    if (const error_code error = value.type().get(type)) return error;
    switch (type) {
      case ondemand::json_type::array:
        return depth > kMaxJsonDepth ? simdjson::DEPTH_ERROR : ReadArray(value, depth, out);
      case ondemand::json_type::object:
        return depth > kMaxJsonDepth ? simdjson::DEPTH_ERROR : ReadObject(value, depth, out);
      case ondemand::json_type::string:
        return ReadString(value, out);
      case ondemand::json_type::number:
        return ReadNumber(value, out);
      case ondemand::json_type::boolean: {
        bool boolean = false;
        if (value.get_bool().get(boolean)) return simdjson::TAPE_ERROR;
        out.kind_ = Json::Kind::kBool;
        out.integer_ = boolean ? 1 : 0;
        return simdjson::SUCCESS;
      }
      default: {
        bool is_null = false;
        return value.is_null().get(is_null) || !is_null ? simdjson::TAPE_ERROR : simdjson::SUCCESS;
      }
    }
  }

  static error_code ReadNumber(ondemand::value& value, Json& out) {
    ondemand::number_type type{};
    if (const error_code error = value.get_number_type().get(type)) return error;
    if (type == ondemand::number_type::floating_point_number) {
      out.kind_ = Json::Kind::kFloat;
      out.real_ = 0;
      return value.get_double().get(out.real_);
    }
    if (type != ondemand::number_type::signed_integer) return simdjson::BIGINT_ERROR;
    out.kind_ = Json::Kind::kInt;
    return value.get_int64().get(out.integer_);
  }

  // A string without escapes stays where it is. The first pass has checked its characters.
  static error_code ReadString(ondemand::value& value, Json& out) {
    std::string_view text = absl::StripTrailingAsciiWhitespace(value.raw_json_token());
    if (text.find('\\') != std::string_view::npos) {
      if (const error_code error = value.get_string().get(text)) return error;
    } else {
      if (const error_code error = value.get_raw_json_string().error()) return error;
      text = text.substr(1, text.size() - 2);
    }
    out.kind_ = Json::Kind::kString;
    out.size_ = static_cast<uint32_t>(text.size());
    out.string_ = text.data();
    return simdjson::SUCCESS;
  }

  error_code ReadArray(ondemand::value& value, int depth, Json& out) {
    ondemand::array array;
    if (const error_code error = value.get_array().get(array)) return error;
    const size_t start = items_.size();
    for (auto element : array) {
      Json item;
      if (element.error()) return element.error();
      if (const error_code error = Read(element.value_unsafe(), depth + 1, item)) return error;
      items_.push_back(item);
    }
    out.kind_ = Json::Kind::kArray;
    out.size_ = static_cast<uint32_t>(items_.size() - start);
    out.items_ = Keep(items_, start);
    return simdjson::SUCCESS;
  }

  error_code ReadObject(ondemand::value& value, int depth, Json& out) {
    ondemand::object object;
    if (const error_code error = value.get_object().get(object)) return error;
    const size_t start = members_.size();
    for (auto element : object) {
      ondemand::field field;
      JsonMember member;
      if (const error_code error = std::move(element).get(field)) return error;
      if (const error_code error = field.unescaped_key().get(member.key)) return error;
      if (const error_code error = Read(field.value(), depth + 1, member.value)) return error;
      members_.push_back(member);
    }
    out.kind_ = Json::Kind::kObject;
    out.size_ = static_cast<uint32_t>(members_.size() - start);
    out.members_ = Keep(members_, start);
    return simdjson::SUCCESS;
  }

  // Moves the end of `pending` to where it can stay.
  template <typename T>
  const T* Keep(std::vector<T>& pending, size_t start) {
    T* kept = std::pmr::polymorphic_allocator<T>(&arena_).allocate(pending.size() - start);
    std::uninitialized_copy(pending.begin() + start, pending.end(), kept);
    pending.resize(start);
    return kept;
  }

  size_t size_ = 0;
  // The text, and the bytes past its end that simdjson may read.
  Tensor padded_;
  // Holds the keys, and the strings that had escapes.
  ondemand::parser parser_;
  std::pmr::monotonic_buffer_resource arena_;
  // The contents of the arrays and objects that are still open.
  std::vector<Json> items_;
  std::vector<JsonMember> members_;
};

JsonDocument::JsonDocument(std::unique_ptr<Storage> storage) : storage_(std::move(storage)) {}
JsonDocument::JsonDocument(JsonDocument&&) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&&) noexcept = default;
JsonDocument::~JsonDocument() = default;

size_t JsonDocument::size() const { return storage_->size(); }

absl::StatusOr<JsonDocument> JsonDocument::Parse(std::string_view text) {
  OPFORGE_ASSIGN_OR_RETURN(text, TextOf(text));
  JsonDocument document(std::make_unique<Storage>());
  OPFORGE_RETURN_IF_ERROR(document.storage_->Parse(text, document.root_));
  return document;
}

}  // namespace opforge::files
