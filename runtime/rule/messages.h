// Values as text, and the errors that end a run.
//
//   if (Rank(image) != 4) Fail("image must have 4 dimensions, not {}", {Rank(image)});

#ifndef OPFORGE_RULE_MESSAGES_H_
#define OPFORGE_RULE_MESSAGES_H_

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "opforge/core/descriptor.h"
#include "opforge/core/dtype.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

// Any value of a rule, with its type: a part of a message, or an argument of a call in a body.
// Each constructor sets only what its kind needs, which keeps the code of a failure short.
struct Item {
  enum class Kind : uint8_t {
    kNone,
    kBool,
    kTruth,
    kInt,
    kFloat,
    kDim,
    kStr,
    kDType,
    kTensor,
    kIndexMap,
    kStruct,
    kInts,
    kDims,
    kList,
    kTuple,
  };

  // NOLINTBEGIN(google-explicit-constructor)
  Item(None) : kind(Kind::kNone) {}
  Item(bool value) : kind(Kind::kBool), number(value ? 1 : 0) {}
  Item(Truth value) : kind(Kind::kTruth), number(static_cast<Int>(value)) {}
  Item(int value) : kind(Kind::kInt), number(value) {}
  Item(Int value) : kind(Kind::kInt), number(value) {}
  Item(double value) : kind(Kind::kFloat), real(value) {}
  Item(Dim value) : kind(Kind::kDim), number(value.bits) {}
  Item(Str value) : kind(Kind::kStr), number(value.size), data(value.data) {}
  Item(DType value) : kind(Kind::kDType), number(static_cast<Int>(value)) {}
  Item(Tensor value) : kind(Kind::kTensor), data(value) {}
  Item(const IndexMap* value) : kind(Kind::kIndexMap), data(value) {}
  Item(List<Int> value) : kind(Kind::kInts), number(value.size), data(value.data) {}
  Item(List<Dim> value) : kind(Kind::kDims), number(value.size), data(value.data) {}
  Item(IntOrList value) : Item(value.is_int ? Item(value.number) : Item(value.list)) {}
  Item(const Scaled& value);

  template <typename Struct>
    requires std::is_base_of_v<AttrsNode<Struct>, Struct>
  Item(const Struct* value) : kind(Kind::kStruct), struct_type(&Struct::kAttrsType), data(value) {}
  template <typename T>
  Item(Optional<T> value) : Item(value.present ? Item(value.value) : Item(None{})) {}
  template <typename T>
  Item(List<T> value)
      : Item(Kind::kList, Converted<Item>(value, [](const T& item) { return Item(item); })) {}
  template <typename... Items>
  Item(const Tuple<Items...>& value) : Item(Kind::kTuple, Collect(value, {})) {}
  // NOLINTEND(google-explicit-constructor)

  std::string_view text() const { return View({static_cast<const char*>(data), number}); }
  Tensor tensor() const { return static_cast<Tensor>(const_cast<void*>(data)); }

  // For a list or tuple of any kind, of which `number` is the length.
  bool is_sequence() const { return kind >= Kind::kInts; }
  Item operator[](Int index) const;

  Kind kind;
  union {
    Int number;
    double real;
    const AttrsType* struct_type;
  };
  const void* data;

 private:
  Item(Kind of, List<Item> items) : kind(of), number(items.size), data(items.data) {}

  template <typename... Items>
  static List<Item> Collect(const Tuple<Items...>& tuple, List<Item> before) {
    if constexpr (sizeof...(Items) == 0) {
      return before;
    } else {
      return Collect(tuple.rest, Concat(before, MakeList<Item>({tuple.first})));
    }
  }
};

// `pattern` with each "{}" replaced by an item, written as Python would.
Str Format(const char* pattern, std::initializer_list<Item> items = {});
Str Repr(Item item);
Str Fixed(double number, Int decimals);

// Ends the run with a message that the rule's author wrote for its users.
[[noreturn]] void Fail(const char* message);
[[noreturn]] void Fail(const char* pattern, std::initializer_list<Item> items);

// Ends the run with a helper's message, to which the line of the rule is added.
[[noreturn]] void Fault(const char* pattern, std::initializer_list<Item> items = {});

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_MESSAGES_H_
