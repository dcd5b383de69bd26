// Value: anything that a field, an op attribute or a function attribute can hold.
//
//   Value value = Value::List{1, 2.5, "three"};
//   if (const auto* list = value.As<Value::List>()) ...
//
// Every integer is an int64_t, every float a double, and an enum its choice as a string.

#ifndef OPFORGE_CORE_VALUE_H_
#define OPFORGE_CORE_VALUE_H_

#include <any>
#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "opforge/core/attrs.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/dim.h"
#include "opforge/core/dtype.h"
#include "opforge/core/index_map.h"
#include "opforge/core/tensor.h"

namespace opforge {

struct Bytes {
  std::string data;
  friend bool operator==(const Bytes&, const Bytes&) = default;
};

class Value {
 public:
  using None = std::monostate;
  using List = std::vector<Value>;
  using Map = std::map<std::string, Value, std::less<>>;
  // std::any is for op attributes alone, such as functions: it cannot be compared or saved.
  using Variant = std::variant<None, bool, int64_t, double, std::string, Bytes, DType, Dim, Tensor,
                               IndexMap, Attrs, List, Map, std::any>;

  template <typename T>
  static constexpr bool kIsPlain =
      std::same_as<T, None> || std::same_as<T, bool> || std::same_as<T, int64_t> ||
      std::same_as<T, double> || std::same_as<T, std::string> || std::same_as<T, Bytes> ||
      std::same_as<T, DType> || std::same_as<T, Dim> || std::same_as<T, Tensor> ||
      std::same_as<T, IndexMap> || std::same_as<T, Attrs> || std::same_as<T, List> ||
      std::same_as<T, Map>;

  // Out of line, as the variant's own are slow to compile.
  Value();
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  // NOLINTBEGIN(google-explicit-constructor)
  template <typename T>
    requires kIsPlain<T>
  Value(T value) : variant_(std::in_place_type<T>, std::move(value)) {}
  template <std::same_as<int> T>
  Value(T value) : Value(int64_t{value}) {}
  Value(const char* text) : Value(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  // Holds any copyable object: as itself if it is one of the plain types, else in a std::any.
  template <typename T>
  static Value Of(T object) {
    if constexpr (std::is_convertible_v<T, Value>) {
      return object;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<double>(object);
    } else {
      Value value;
      value.variant_.template emplace<std::any>(std::move(object));
      return value;
    }
  }

  // What it holds if that is a T, else null.
  template <typename T>
  const T* As() const {
    static_assert(kIsPlain<T> || !(std::is_same_v<T, int> || std::is_floating_point_v<T>),
                  "a Value holds numbers as int64_t and double");
    if constexpr (kIsPlain<T>) {
      return std::get_if<T>(&variant_);
    } else {
      return std::any_cast<T>(std::get_if<std::any>(&variant_));
    }
  }

  bool is_none() const { return As<None>() != nullptr; }
  const Variant& variant() const { return variant_; }

  // Python syntax.
  std::string ToString() const;

  // Values of different kinds differ, even 1 and 1.0. Floats are as in Attrs.
  friend bool operator==(const Value& a, const Value& b);
  uint64_t Hash() const;

 private:
  Variant variant_;
};

// Attrs with any keys, as functions and modules have. Its type key is "DictAttrs", and its one
// field is "dict". Freezing refuses opaque objects, and nesting past kMaxValueDepth.
struct DictAttrs : AttrsNode<DictAttrs> {
  static const AttrsType kAttrsType;

  Value::Map dict;
};

// The entries of a DictAttrs. Any other attrs, and null, have none.
const Value::Map& DictOf(const Attrs& attrs);

}  // namespace opforge

#endif  // OPFORGE_CORE_VALUE_H_
