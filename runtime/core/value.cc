#include "opforge/core/value.h"

#include "absl/functional/overload.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "opforge/core/hash.h"
#include "opforge/core/literals.h"

namespace opforge {
namespace {

constexpr ValueType kDictType = {ValueKind::kDict, sizeof(Value::Map)};
constexpr Field kDictFields[] = {{.name = "dict", .doc = "The entries.", .type = &kDictType}};

}  // namespace

constinit const AttrsType DictAttrs::kAttrsType = {
    .type_key = "DictAttrs",
    .doc = "Attributes with any keys, as functions and modules have.",
    .fields = kDictFields,
    .size = sizeof(DictAttrs),
    .trivial = false,
    .construct = Construct<DictAttrs>,
};

const Value::Map& DictOf(const Attrs& attrs) {
  static const auto* const empty = new Value::Map;
  const auto* dict = attrs.As<DictAttrs>();
  return dict != nullptr ? dict->dict : *empty;
}

Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

std::string Value::ToString() const {
  using Text = std::string;
  return std::visit(
      absl::Overload{
          [](None) -> Text { return "None"; },
          [](bool flag) -> Text { return flag ? "True" : "False"; },
          [](int64_t number) { return absl::StrCat(number); },
          [](double number) { return FloatLiteral(number); },
          [](const Text& text) { return StringLiteral(text); },
          [](const Bytes& bytes) { return absl::StrCat("b\"", absl::CEscape(bytes.data), "\""); },
          [](DType dtype) { return StringLiteral(NameOf(dtype)); },
          [](const Dim& dim) {
            if (dim.is_unknown()) return Text("UNKNOWN");
            return dim.is_number() ? dim.ToString() : StringLiteral(dim.ToString());
          },
          [](const Tensor& tensor) {
            return absl::StrCat("<", opforge::ToString(tensor ? tensor.type().get() : nullptr),
                                ">");
          },
          [](const IndexMap& map) { return StringLiteral(map.ToString()); },
          [](const Attrs& attrs) { return attrs.ToString(); },
          [](const List& list) {
            const auto item = [](Text* out, const Value& value) { out->append(value.ToString()); };
            return absl::StrCat("[", absl::StrJoin(list, ", ", item), "]");
          },
          [](const Map& map) {
            const auto entry = [](Text* out, const Map::value_type& pair) {
              absl::StrAppend(out, StringLiteral(pair.first), ": ", pair.second.ToString());
            };
            return absl::StrCat("{", absl::StrJoin(map, ", ", entry), "}");
          },
          [](const std::any&) -> Text { return "<object>"; },
      },
      variant_);
}

bool operator==(const Value& a, const Value& b) {
  if (a.variant_.index() != b.variant_.index()) return false;
  return std::visit(
      [&]<typename T>(const T& left) {
        if constexpr (std::is_same_v<T, std::any>) {
          return &a == &b;
        } else if constexpr (std::is_same_v<T, double>) {
          return FloatBits(left) == FloatBits(*b.As<T>());
        } else {
          return left == *b.As<T>();
        }
      },
      a.variant_);
}

uint64_t Value::Hash() const {
  const uint64_t content =
      std::visit(absl::Overload{
                     [](None) { return uint64_t{0}; },
                     [](bool flag) { return static_cast<uint64_t>(flag); },
                     [](int64_t number) { return static_cast<uint64_t>(number); },
                     [](double number) { return FloatBits(number); },
                     [](const std::string& text) { return HashBytes(text); },
                     [](const Bytes& bytes) { return HashBytes(bytes.data); },
                     [](DType dtype) { return static_cast<uint64_t>(dtype); },
                     [](const Dim& dim) { return dim.Hash(); },
                     [](const Tensor& tensor) { return tensor.Hash(); },
                     [](const IndexMap& map) { return HashBytes(map.ToString()); },
                     [](const Attrs& attrs) { return attrs.Hash(); },
                     [](const List& list) {
                       uint64_t hash = 0;
                       for (const Value& item : list) hash = HashMix(hash, item.Hash());
                       return hash;
                     },
                     [](const Map& map) {
                       uint64_t hash = 0;
                       for (const auto& [key, item] : map) {
                         hash = HashMix(HashMix(hash, HashBytes(key)), item.Hash());
                       }
                       return hash;
                     },
                     [](const std::any&) { return uint64_t{0}; },
                 },
                 variant_);
  return HashMix(variant_.index(), content);
}

}  // namespace opforge
