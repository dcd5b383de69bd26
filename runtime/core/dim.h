// Dim: the extent of one dimension. It is a number, unknown, or an expression over named sizes.
//
//   Dim three = 3;
//   Dim any = Dim::Unknown();
//   OPFORGE_ASSIGN_OR_RETURN(Dim half, Dim::Parse("(n + 1) // 2"));
//
// Expressions are kept in a normal form, so == tells whether two dims are written alike after
// simplification; it holds between two unknowns too. "opforge/core/dim_math.h" has the arithmetic,
// and the comparisons that may be undecided.

#ifndef OPFORGE_CORE_DIM_H_
#define OPFORGE_CORE_DIM_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "opforge/core/status_fwd.h"

namespace opforge {

// The outcome of comparing dims.
enum class Truth : uint8_t { kFalse, kUndecided, kTrue };

class Dim {
 public:
  // A number from here up is its own bits, so a shape of numbers reads as an array of int64_t.
  // Lower bits stand for unknown, or point to a shared expression.
  static constexpr int64_t kMinInline = INT64_MIN / 2;
  static constexpr int64_t kUnknownBits = INT64_MIN;

  constexpr Dim() = default;
  Dim(int64_t number)  // NOLINT(google-explicit-constructor)
      : bits_(number >= kMinInline ? number : Box(number)) {}

  static Dim Unknown() { return AdoptBits(kUnknownBits); }

  // A named size, which stands for any number from 0 up. The name must be an identifier other than
  // `min`, `max` and Python's keywords.
  static absl::StatusOr<Dim> Named(std::string_view name);

  // Reads Python syntax: numbers, names, `None` or `?` for unknown, + - * // %, min and max.
  static absl::StatusOr<Dim> Parse(std::string_view text);

  Dim(const Dim& other) : bits_(other.bits_) {
    if (is_shared()) Retain(bits_);
  }
  Dim(Dim&& other) noexcept : bits_(std::exchange(other.bits_, 0)) {}
  Dim& operator=(const Dim& other) { return *this = Dim(other); }
  Dim& operator=(Dim&& other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Dim() {
    if (is_shared()) Release(bits_);
  }

  bool is_number() const { return bits_ >= kMinInline || (is_shared() && IsBoxedNumber(bits_)); }
  bool is_unknown() const { return bits_ == kUnknownBits; }
  bool is_symbolic() const { return is_shared() && !IsBoxedNumber(bits_); }

  // Requires is_number().
  int64_t number() const { return bits_ >= kMinInline ? bits_ : Unbox(bits_); }

  // The name if this is one named size, such as `n` but not `n + 1`; otherwise empty.
  std::string_view name() const;

  // Python syntax, which Parse reads back as an equal dim. Unknown is "None".
  std::string ToString() const;
  uint64_t Hash() const { return is_shared() ? SharedHash(bits_) : static_cast<uint64_t>(bits_); }

  friend bool operator==(const Dim& a, const Dim& b) {
    return a.bits_ == b.bits_ || (a.is_shared() && b.is_shared() && SharedEqual(a.bits_, b.bits_));
  }

  // For code that borrows dims without counting references. Bits stay valid while some Dim holds
  // them, and FromBits makes another owner.
  int64_t bits() const { return bits_; }
  static Dim FromBits(int64_t bits) {
    Dim dim = AdoptBits(bits);
    if (dim.is_shared()) Retain(bits);
    return dim;
  }

  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Dim& dim) {
    sink.Append(dim.ToString());
  }

 private:
  friend class Polynomial;

  static Dim AdoptBits(int64_t bits) {
    Dim dim;
    dim.bits_ = bits;
    return dim;
  }
  bool is_shared() const { return bits_ < kMinInline && bits_ != kUnknownBits; }

  static int64_t Box(int64_t number);
  static int64_t Unbox(int64_t bits);
  static bool IsBoxedNumber(int64_t bits);
  static uint64_t SharedHash(int64_t bits);
  static bool SharedEqual(int64_t a, int64_t b);
  static void Retain(int64_t bits);
  static void Release(int64_t bits);

  int64_t bits_ = 0;
};

}  // namespace opforge

#endif  // OPFORGE_CORE_DIM_H_
