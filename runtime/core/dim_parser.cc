// Reading dims, and their names.

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "opforge/core/dim.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/limits.h"
#include "opforge/core/literals.h"
#include "runtime/core/dim_rules.h"

namespace opforge {
namespace {

constexpr auto kReserved = std::to_array<std::string_view>(
    {"False",   "None",  "True",     "and",      "as",   "assert", "async", "await",
     "break",   "class", "continue", "def",      "del",  "elif",   "else",  "except",
     "finally", "for",   "from",     "global",   "if",   "import", "in",    "is",
     "lambda",  "max",   "min",      "nonlocal", "not",  "or",     "pass",  "raise",
     "return",  "try",   "while",    "with",     "yield"});

// A generated name is a prefix and a number. Files use the second prefix, so that what they name
// never meets a name that a call makes while they are read.
constexpr std::string_view kFreshPrefix = "_d";
constexpr std::string_view kSavedPrefix = "_s";
constexpr size_t kMaxDigits = 18;

std::atomic<int64_t> next_fresh_number = 0;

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

  // A sum is simplified as a whole, since a part of a tidy one need not be tidy.
  absl::StatusOr<Dim> Sum() {
    absl::StatusOr<Dim> sum = Product();
    while (sum.ok()) {
      const bool plus = Take("+");
      if (!plus && !Take("-")) break;
      OPFORGE_ASSIGN_OR_RETURN(const Dim term, Product());
      sum = AddMultiple(*sum, plus ? 1 : -1, term);
    }
    return sum.ok() ? Tidy(*sum) : sum;
  }

  absl::StatusOr<Dim> Product() {
    absl::StatusOr<Dim> product = Factor();
    while (product.ok()) {
      const bool divides = Take("//");
      const bool leaves = !divides && Take("%");
      if (!divides && !leaves && !Take("*")) break;
      OPFORGE_ASSIGN_OR_RETURN(const Dim factor, Factor());
      product = divides || leaves
                    ? (divides ? dims::FloorDiv : dims::Mod)(Tidy(*product), Tidy(factor))
                    : Multiply(*product, factor);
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
      return AddMultiple(0, -1, negated);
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
    std::vector<Dim> operands;
    do {
      if (operands.size() == kMaxDimSize) return DimTooLargeError();
      OPFORGE_ASSIGN_OR_RETURN(operands.emplace_back(), Sum());
    } while (Take(","));
    if (!Take(")")) return Unexpected();
    return ApplyOperation(least ? Atom::Kind::kMin : Atom::Kind::kMax, operands);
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
  // A name from another process, as in a pickled type, must not be made again in this one.
  if (IsGeneratedName(name) && name.starts_with(kFreshPrefix) &&
      name.size() <= kFreshPrefix.size() + kMaxDigits) {
    int64_t number = 0;
    std::from_chars(name.data() + kFreshPrefix.size(), name.data() + name.size(), number);
    int64_t next = next_fresh_number.load();
    while (next <= number && !next_fresh_number.compare_exchange_weak(next, number + 1)) {
    }
  }
  return Atom::Name(std::string(name));
}

bool IsGeneratedName(std::string_view name) {
  return (absl::ConsumePrefix(&name, kFreshPrefix) || absl::ConsumePrefix(&name, kSavedPrefix)) &&
         !name.empty() && name.size() <= kMaxDigits + 1 &&
         std::ranges::all_of(name, absl::ascii_isdigit);
}

Dim dims::NewName() { return Atom::Name(absl::StrCat(kFreshPrefix, next_fresh_number++)); }

Dim dims::SavedName(int64_t number) { return Atom::Name(absl::StrCat(kSavedPrefix, number)); }

absl::StatusOr<Dim> Dim::Parse(std::string_view text) {
  absl::StatusOr<Dim> dim = DimParser(text).Whole();
  if (dim.ok()) return dim;
  return Annotate(dim.status(),
                  absl::StrCat(StringLiteral(text.substr(0, 200)), " is not a dimension: "));
}

}  // namespace opforge
