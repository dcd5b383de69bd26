#include "opforge/rule/messages.h"

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "opforge/core/errors.h"
#include "opforge/core/index_map.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"
#include "opforge/rule/run.h"

namespace opforge::rule {
namespace {

// The message of an error shows only the start of a long list.
constexpr Int kItemsInErrors = 100;

class Writer {
 public:
  explicit Writer(Int most_items) : most_items_(most_items) {}

  std::string Fill(std::string_view pattern, std::initializer_list<Item> items) && {
    for (const Item& item : items) {
      const size_t at = pattern.find("{}");
      text_ += pattern.substr(0, at);
      Write(item, false);
      pattern.remove_prefix(at + 2);
    }
    return std::move(text_ += pattern);
  }

  std::string Quoted(const Item& item) && {
    Write(item, true);
    return std::move(text_);
  }

 private:
  void Write(const Item& item, bool quoted) {
    // Lists may hold one list many times over, so their text can be far longer than they are.
    if (std::ssize(text_) > kMaxListLength) {
      throw Failure{ValueError("a text is longer than the ", kMaxListLength, " bytes allowed"),
                    true};
    }
    if (!item.is_sequence()) {
      text_ += Scalar(item, quoted);
      return;
    }
    const bool is_tuple = item.kind == Item::Kind::kTuple;
    text_ += is_tuple ? '(' : '[';
    for (Int i = 0; i < item.number && i < most_items_; ++i) {
      if (i != 0) text_ += ", ";
      Write(item[i], true);
    }
    if (item.number > most_items_) text_ += ", ...";
    text_ += is_tuple ? (item.number == 1 ? ",)" : ")") : "]";
  }

  static std::string Scalar(const Item& item, bool quoted) {
    switch (item.kind) {
      case Item::Kind::kBool:
        return item.number != 0 ? "True" : "False";
      case Item::Kind::kTruth: {
        const auto truth = static_cast<Truth>(item.number);
        return Certainly(truth) ? "True" : (Possibly(truth) ? "undecided" : "False");
      }
      case Item::Kind::kInt:
        return absl::StrCat(item.number);
      case Item::Kind::kFloat:
        return FloatLiteral(item.real);
      case Item::Kind::kDim:
        return Owned(Dim(item.number)).ToString();
      case Item::Kind::kStr:
        return quoted ? SingleQuoted(item.text()) : std::string(item.text());
      case Item::Kind::kDType:
        return std::string(opforge::NameOf(static_cast<DType>(item.number)));
      case Item::Kind::kTensor:
        return ToString(TypeOf(item.tensor()));
      case Item::Kind::kIndexMap:
        return static_cast<const IndexMap*>(item.data)->ToString();
      case Item::Kind::kStruct:
        return ReadValue(StructOf(*item.struct_type), item.data).ToString();
      default:
        return "None";
    }
  }

  // Python prefers single quotes, unless only double ones need no escapes.
  static std::string SingleQuoted(std::string_view text) {
    const bool doubled = absl::StrContains(text, '\'') && !absl::StrContains(text, '"');
    const std::string_view quote = doubled ? "\"" : "'";
    const std::string escaped = absl::StrReplaceAll(text, {{"\\", "\\\\"},
                                                           {"\n", "\\n"},
                                                           {"\r", "\\r"},
                                                           {"\t", "\\t"},
                                                           {quote, absl::StrCat("\\", quote)}});
    return absl::StrCat(quote, escaped, quote);
  }

  Int most_items_;
  std::string text_;
};

}  // namespace

Item::Item(const Scaled& value)
    : Item(value.is_number ? Item(value.number)
                           : Item(Format("({}) / ({})", {value.numerator, value.denominator}))) {}

Item Item::operator[](Int index) const {
  if (kind == Kind::kInts) return static_cast<const Int*>(data)[index];
  if (kind == Kind::kDims) return static_cast<const Dim*>(data)[index];
  return static_cast<const Item*>(data)[index];
}

Str Format(const char* pattern, std::initializer_list<Item> items) {
  return CopyText(Writer(kMaxListLength).Fill(pattern, items));
}

Str Repr(Item item) { return CopyText(Writer(kMaxListLength).Quoted(item)); }

Str Fixed(double number, Int decimals) {
  if (std::isnan(number)) return "nan"_s;
  return CopyText(absl::StrFormat("%.*f", static_cast<int>(decimals), number));
}

void Fail(const char* message) { Fail(message, {}); }

void Fail(const char* pattern, std::initializer_list<Item> items) {
  throw Failure{ValueError(Writer(kItemsInErrors).Fill(pattern, items)), false};
}

void Fault(const char* pattern, std::initializer_list<Item> items) {
  throw Failure{ValueError(Writer(kItemsInErrors).Fill(pattern, items)), true};
}

}  // namespace opforge::rule
