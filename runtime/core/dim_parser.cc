// Dim::Parse and Dim::Named.

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "opforge/core/dim.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/limits.h"
#include "opforge/core/literals.h"
#include "runtime/core/polynomial.h"

namespace opforge {
namespace {

constexpr auto kReserved = std::to_array<std::string_view>(
    {"False",   "None",  "True",     "and",      "as",   "assert", "async", "await",
     "break",   "class", "continue", "def",      "del",  "elif",   "else",  "except",
     "finally", "for",   "from",     "global",   "if",   "import", "in",    "is",
     "lambda",  "max",   "min",      "nonlocal", "not",  "or",     "pass",  "raise",
     "return",  "try",   "while",    "with",     "yield"});

class DimParser {
 public:
  explicit DimParser(std::string_view text) : rest_(text) {}

  absl::StatusOr<Dim> Whole() {
    OPFORGE_ASSIGN_OR_RETURN(Dim dim, Sum());
    if (!rest_.empty()) return Unexpected();
    return dim;
  }

 private:
  bool Take(std::string_view token) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return absl::ConsumePrefix(&rest_, token);
  }

  absl::Status Unexpected() const {
    if (rest_.empty()) return ValueError("it ends too early");
    if (rest_[0] == '/') return ValueError("divide with //");
    return ValueError("unexpected ", StringLiteral(rest_.substr(0, 20)));
  }

  absl::StatusOr<Dim> Sum() {
    absl::StatusOr<Dim> sum = Product();
    while (sum.ok()) {
      const bool plus = Take("+");
      if (!plus && !Take("-")) break;
      OPFORGE_ASSIGN_OR_RETURN(const Dim term, Product());
      sum = plus ? dims::Add(*sum, term) : dims::Sub(*sum, term);
    }
    return sum;
  }

  absl::StatusOr<Dim> Product() {
    absl::StatusOr<Dim> product = Factor();
    while (product.ok()) {
      auto* operation = dims::Mul;
      if (Take("//")) {
        operation = dims::FloorDiv;
      } else if (Take("%")) {
        operation = dims::Mod;
      } else if (!Take("*")) {
        break;
      }
      OPFORGE_ASSIGN_OR_RETURN(const Dim factor, Factor());
      product = operation(*product, factor);
    }
    return product;
  }

  absl::StatusOr<Dim> Factor() {
    // Printing spends up to three levels on each level of the dim: `-((...) // 2)`.
    if (++depth_ > 4 * kMaxDimDepth) return DimTooLargeError();
    absl::StatusOr<Dim> factor = Operand();
    --depth_;
    return factor;
  }

  absl::StatusOr<Dim> Operand() {
    if (Take("?")) return Dim::Unknown();
    int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error == std::errc::result_out_of_range) return DimOverflowError();
    if (error == std::errc()) {
      rest_.remove_prefix(end - rest_.data());
      return Dim(number);
    }
    if (Take("-")) {
      OPFORGE_ASSIGN_OR_RETURN(const Dim negated, Factor());
      return dims::Sub(0, negated);
    }
    if (Take("(")) {
      OPFORGE_ASSIGN_OR_RETURN(Dim inner, Sum());
      if (!Take(")")) return Unexpected();
      return inner;
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, IsNameCharacter));
    if (word.empty()) return Unexpected();
    rest_.remove_prefix(word.size());
    if (word == "None") return Dim::Unknown();
    if ((word == "min" || word == "max") && Take("(")) return Extreme(word == "min");
    return Dim::Named(word);
  }

  absl::StatusOr<Dim> Extreme(bool least) {
    absl::StatusOr<Dim> result = Sum();
    while (result.ok() && Take(",")) {
      OPFORGE_ASSIGN_OR_RETURN(const Dim next, Sum());
      result = least ? dims::Min(*result, next) : dims::Max(*result, next);
    }
    if (result.ok() && !Take(")")) return Unexpected();
    return result;
  }

  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

absl::StatusOr<Dim> Dim::Named(std::string_view name) {
  if (!IsIdentifier(name) || std::ranges::find(kReserved, name) != kReserved.end()) {
    return ValueError(StringLiteral(name), " cannot name a size: it must be an identifier other ",
                      "than min, max and Python's keywords");
  }
  return Atom::Name(std::string(name));
}

absl::StatusOr<Dim> Dim::Parse(std::string_view text) {
  absl::StatusOr<Dim> dim = DimParser(text).Whole();
  if (dim.ok()) return dim;
  return Annotate(dim.status(),
                  absl::StrCat(StringLiteral(text.substr(0, 200)), " is not a dimension: "));
}

}  // namespace opforge
