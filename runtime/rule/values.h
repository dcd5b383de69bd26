// The values of the rule language. Each is trivially copyable, and valid until its run ends.
//
// Dim, Tensor, Tuple and IntOrList borrow from the runtime's classes of the same names, which code
// in this namespace spells with `opforge::`.

#ifndef OPFORGE_RULE_VALUES_H_
#define OPFORGE_RULE_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "opforge/core/dim.h"

namespace opforge::rule {

using Int = int64_t;

// The limits of one run. docs/limits.md lists them for users.
inline constexpr Int kMaxListLength = Int{1} << 22;
inline constexpr Int kMaxRunBytes = Int{1} << 28;
inline constexpr Int kMaxSteps = Int{1} << 27;

// Memory for `count` items, which lasts as long as the run.
void* Allocate(Int count, Int item_size);

// Counts the turns of a loop against kMaxSteps before it starts, and returns `count`.
Int Steps(Int count);

struct None {};

template <typename T>
struct List {
  const T* begin() const { return data; }
  const T* end() const { return data + size; }

  const T* data;
  Int size;
};

// UTF-8 text, or the content of a `bytes`.
struct Str {
  friend bool operator==(Str a, Str b) {
    return a.size == b.size && __builtin_memcmp(a.data, b.data, a.size) == 0;
  }

  const char* data = "";
  Int size = 0;
};

constexpr Str operator""_s(const char* text, size_t size) { return {text, static_cast<Int>(size)}; }

inline std::string_view View(Str text) { return {text.data, static_cast<size_t>(text.size)}; }
inline Str Borrow(std::string_view text) { return {text.data(), static_cast<Int>(text.size())}; }

// The bits of an opforge::Dim that something else keeps alive, so a shape is read in place.
struct [[gnu::may_alias]] Dim {
  Dim() = default;
  constexpr explicit Dim(Int from_bits) : bits(from_bits) {}

  // True for all but the most negative numbers, which no shape holds.
  bool is_plain() const { return bits >= opforge::Dim::kMinInline; }

  Int bits;
};

inline constexpr Dim kUnknown{opforge::Dim::kUnknownBits};

// A float computed from dims. While a dim in it has no number, it is kept as a fraction, which is
// unknown if floats would not compute it exactly. A number that is an integer by its origin has
// that as its numerator.
struct Scaled {
  bool is_number;
  double number;
  Dim numerator;
  Dim denominator;
};

// A tensor or a tuple: an input, a type that the rule made, or in a body an expression.
struct Operand;
using Tensor = Operand*;

struct IntOrList {
  bool is_int;
  Int number;
  List<Int> list;
};

inline IntOrList ToIntOrList(Int number) { return {true, number, {}}; }
inline IntOrList ToIntOrList(List<Int> list) { return {false, 0, list}; }
inline bool IsInt(IntOrList value) { return value.is_int; }
inline Int AsInt(IntOrList value) { return value.number; }
inline List<Int> AsList(IntOrList value) { return value.list; }

template <typename T>
struct Optional {
  T value;
  bool present;
};

template <typename T>
Optional<T> Some(T value) {
  return {value, true};
}
template <typename T>
bool IsNone(Optional<T> optional) {
  return !optional.present;
}

[[noreturn]] void UnexpectedNone();

// The checker has seen a test of the value. But expect() can change what has_type() says, so even
// the same expression may give None the second time.
template <typename T>
T Unwrap(Optional<T> optional) {
  if (!optional.present) UnexpectedNone();
  return optional.value;
}

template <typename... Items>
struct Tuple {};

template <typename First, typename... Rest>
struct Tuple<First, Rest...> {
  Tuple() = default;
  explicit Tuple(First head, Rest... tail) : first(head), rest(tail...) {}

  First first;
  Tuple<Rest...> rest;
};

template <int kIndex, typename... Items>
auto Get(const Tuple<Items...>& tuple) {
  if constexpr (kIndex == 0) {
    return tuple.first;
  } else {
    return Get<kIndex - 1>(tuple.rest);
  }
}

// The outcome of a comparison. One that is undecided may also point to what was compared, so only
// kFalse and kTrue can be tested for.
enum class Truth : uintptr_t { kFalse, kUndecided, kTrue };

namespace raw {
Truth AndUndecided(Truth a, Truth b);
Truth OrUndecided(Truth a, Truth b);
Truth NotUndecided(Truth truth);
void AssumeUndecided(Truth truth);
}  // namespace raw

inline Truth ToTruth(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }
inline bool Certainly(Truth truth) { return truth == Truth::kTrue; }
inline bool Possibly(Truth truth) { return truth != Truth::kFalse; }

inline Truth And(Truth a, Truth b) {
  if (Certainly(b) || !Possibly(a)) return a;
  return Certainly(a) || !Possibly(b) ? b : raw::AndUndecided(a, b);
}
inline Truth Or(Truth a, Truth b) {
  if (Certainly(a) || !Possibly(b)) return a;
  return Certainly(b) || !Possibly(a) ? b : raw::OrUndecided(a, b);
}
inline Truth operator!(Truth truth) {
  if (Certainly(truth)) return Truth::kFalse;
  return Possibly(truth) ? raw::NotUndecided(truth) : Truth::kTrue;
}

// Whether it may hold. If it is undecided, it becomes a condition of the call.
inline bool Assume(Truth truth) {
  if (truth > Truth::kTrue) raw::AssumeUndecided(truth);
  return Possibly(truth);
}

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_VALUES_H_
