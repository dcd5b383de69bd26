// Condition: something that named sizes must satisfy, such as `seq <= 512`.
//
//   Condition fits = {Comparison::AtMost(seq, 512)};
//   Condition stretches = {Comparison::Equal(n, 1), Comparison::Equal(n, 8)};
//   stretches.ToString();  // "n == 1 or n == 8"
//
// "opforge/core/facts.h" decides conditions and simplifies them.

#ifndef OPFORGE_CORE_CONDITION_H_
#define OPFORGE_CORE_CONDITION_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "opforge/core/dim.h"

namespace opforge {

// A dim compared with zero. One whose value is unknown says nothing.
struct Comparison {
  enum class Relation : uint8_t { kNotNegative, kZero, kNotZero };

  // As it is printed: `op` is one of ==, !=, <=, >= and >.
  struct Sides {
    Dim left;
    std::string_view op;
    Dim right;
  };

  static Comparison Equal(const Dim& a, const Dim& b);
  static Comparison AtMost(const Dim& a, const Dim& b);
  static Comparison Less(const Dim& a, const Dim& b);

  Comparison operator!() const;
  Sides ToSides() const;
  uint64_t Hash() const;
  friend bool operator==(const Comparison&, const Comparison&) = default;

  Dim value;
  Relation relation;
};

// Holds where at least one of its alternatives does.
struct Condition {
  Condition() = default;
  Condition(std::initializer_list<Comparison> any_of) : alternatives(any_of) {}

  // `text == dim`, for showing a size that has no name, such as `mask.shape[1]`.
  static Condition Describing(std::string text, const Dim& dim);

  // Python syntax.
  std::string ToString() const;
  uint64_t Hash() const;
  friend bool operator==(const Condition&, const Condition&) = default;

  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Condition& condition) {
    sink.Append(condition.ToString());
  }

  std::vector<Comparison> alternatives;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_CONDITION_H_
