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
    if (!error) error = Read(value, root);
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

  // An array or an object that is being read.
  struct Open {
    bool is_object = false;
    ondemand::array_iterator item = {}, end_of_items = {};
    ondemand::object_iterator member = {}, end_of_members = {};
    // Where its entries start, in `items_` or `members_`.
    size_t start = 0;
  };

  // It does not recurse, so the deepest JSON needs no more of the thread's stack than a flat one.
  error_code Read(ondemand::value value, Json& out) {
    std::vector<Open> open;
    while (true) {
      const size_t depth = open.size();
      out = Json();
      if (const error_code error = Start(value, open, out)) return error;
      if (open.size() > kMaxJsonDepth) return simdjson::DEPTH_ERROR;
      // While `out` is a whole value, it goes to its container, which may then be whole too.
      for (bool is_whole = open.size() == depth;; is_whole = true) {
        if (open.empty()) return simdjson::SUCCESS;
        if (is_whole) Add(out, open.back());
        if (HasMore(open.back())) break;
        out = Close(open.back());
        open.pop_back();
      }
      if (const error_code error = Next(open.back(), value)) return error;
    }
  }

  // Reads a scalar into `out`, or opens a container.
  error_code Start(ondemand::value& value, std::vector<Open>& open, Json& out) const {
    ondemand::json_type type{};
    if (const error_code error = value.type().get(type)) return error;
    switch (type) {
      case ondemand::json_type::array: {
        Open& top = open.emplace_back(Open{.start = items_.size()});
        ondemand::array array;
        if (const error_code error = value.get_array().get(array)) return error;
        if (const error_code error = array.begin().get(top.item)) return error;
        return array.end().get(top.end_of_items);
      }
      case ondemand::json_type::object: {
        Open& top = open.emplace_back(Open{.is_object = true, .start = members_.size()});
        ondemand::object object;
        if (const error_code error = value.get_object().get(object)) return error;
        if (const error_code error = object.begin().get(top.member)) return error;
        return object.end().get(top.end_of_members);
      }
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

  static bool HasMore(const Open& open) {
    return open.is_object ? open.member != open.end_of_members : open.item != open.end_of_items;
  }

  error_code Next(Open& open, ondemand::value& value) {
    if (!open.is_object) return (*open.item).get(value);
    ondemand::field field;
    if (const error_code error = (*open.member).get(field)) return error;
    const error_code error = field.unescaped_key().get(members_.emplace_back().key);
    value = field.value();
    return error;
  }

  void Add(const Json& value, Open& open) {
    if (open.is_object) {
      members_.back().value = value;
      ++open.member;
    } else {
      items_.push_back(value);
      ++open.item;
    }
  }

  Json Close(const Open& open) {
    Json out;
    if (open.is_object) {
      out.kind_ = Json::Kind::kObject;
      out.size_ = static_cast<uint32_t>(members_.size() - open.start);
      out.members_ = Keep(members_, open.start);
    } else {
      out.kind_ = Json::Kind::kArray;
      out.size_ = static_cast<uint32_t>(items_.size() - open.start);
      out.items_ = Keep(items_, open.start);
    }
    return out;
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
