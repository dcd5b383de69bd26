#include "opforge/files/text/syntax.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "absl/strings/str_format.h"
#include "opforge/core/errors.h"
#include "opforge/core/literals.h"
#include "opforge/core/narrow_float.h"
#include "opforge/files/support/encoding.h"

namespace opforge::files {
namespace {

constexpr std::pair<std::string_view, DType> kSuffixes[] = {
    {"f", DType::kFloat32},   {"f16", DType::kFloat16}, {"f32", DType::kFloat32},
    {"f64", DType::kFloat64}, {"i8", DType::kInt8},     {"i16", DType::kInt16},
    {"i32", DType::kInt32},   {"i64", DType::kInt64},   {"u8", DType::kUInt8},
    {"u16", DType::kUInt16},  {"u32", DType::kUInt32},  {"u64", DType::kUInt64},
};

constexpr std::string_view kKeywords[] = {
    "False",  "Optional", "Sequence", "Tensor",   "True", kAgain, "attributes", "def", "else",
    "extern", "fn",       kFree,      "free_var", "if",   "let",  "meta",       "ref", "type",
};

// Null if a finite number is too large.
std::optional<uint16_t> ToHalf(std::optional<float> number) {
  if (!number) return std::nullopt;
  const uint16_t bits = Float16::FromFloat(*number);
  if (std::isfinite(*number) && std::isinf(Float16::ToFloat(bits))) return std::nullopt;
  return bits;
}

template <typename T>
bool Store(std::optional<T> number, const Tensor& tensor) {
  if (number) *tensor.mutable_data<T>() = *number;
  return number.has_value();
}

bool StoreDigits(std::string_view digits, const Tensor& tensor) {
  switch (tensor.dtype()) {
    case DType::kFloat16:
      return Store(ToHalf(ReadNumber<float>(digits)), tensor);
    case DType::kFloat32:
      return Store(ReadNumber<float>(digits), tensor);
    case DType::kFloat64:
      return Store(ReadNumber<double>(digits), tensor);
    case DType::kUInt64:
      return Store(ReadNumber<uint64_t>(digits), tensor);
    default:
      break;
  }
  const std::optional<int64_t> number = ReadNumber<int64_t>(digits);
  if (!number) return false;
  const int bits = BitsOf(tensor.dtype());
  const bool is_signed = KindOf(tensor.dtype()) == DTypeKind::kInt;
  const int64_t excess = *number >> (is_signed ? bits - 1 : bits);
  std::memcpy(tensor.mutable_data(), &*number, tensor.byte_size());
  return excess == 0 || (is_signed && excess == -1);
}

bool IsInteger(std::string_view digits) {
  return digits.find_first_not_of("-0123456789") == std::string_view::npos;
}

}  // namespace

bool IsPlainWord(std::string_view text) {
  return !text.empty() && text.size() <= kMaxBareName && IsWordStart(text[0]) &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isascii(c) && IsWordChar(c); });
}

bool IsPlainName(std::string_view text) {
  return IsPlainWord(text) && text.find('.') == std::string_view::npos;
}

bool IsReserved(std::string_view word) {
  return std::ranges::count(kKeywords, word) != 0 || Literal::Split(word).has_value();
}

void AppendQuoted(std::string_view bytes, std::string& out) {
  const bool is_utf8 = IsUtf8(bytes);
  out += '"';
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    const bool by_slash = c == '*' && (out.back() == '/' || bytes.substr(i + 1).starts_with('/'));
    if (c == '"' || c == '\\' || c == '\n') {
      out += '\\';
      out += c == '\n' ? 'n' : c;
    } else if (by_slash || absl::ascii_iscntrl(c) || (!is_utf8 && !absl::ascii_isascii(c))) {
      absl::StrAppendFormat(&out, "\\x%02X", static_cast<uint8_t>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

std::optional<Literal> Literal::Split(std::string_view token) {
  const size_t start = token.starts_with('-') ? 1 : 0;
  const std::string_view word = token.substr(start, 3);
  size_t end = start + 3;
  if (token.starts_with("nan(")) {
    end = token.size();
  } else if (word != "inf" && word != "nan") {
    if (word.empty() || !absl::ascii_isdigit(word[0])) return std::nullopt;
    end = std::min(token.find_first_not_of("0123456789.eE+-"), token.size());
  }
  Literal literal{token.substr(0, end), std::nullopt};
  if (end == token.size()) return literal;
  for (const auto& [suffix, dtype] : kSuffixes) {
    if (token.substr(end) == suffix) literal.dtype = dtype;
  }
  return literal.dtype ? std::optional(literal) : std::nullopt;
}

absl::StatusOr<Value> Literal::ToValue() const {
  if (dtype ? KindOf(*dtype) != DTypeKind::kFloat : IsInteger(digits)) {
    if (const std::optional<int64_t> number = ReadNumber<int64_t>(digits)) return *number;
    return ValueError(Quoted(digits), " is not an integer of 64 bits");
  }
  if (const std::optional<double> number = ReadExactFloat(digits)) return *number;
  return ValueError(Quoted(digits), " is not a float of 64 bits");
}

absl::StatusOr<Tensor> Literal::ToTensor() const {
  const DType integer = ReadNumber<int32_t>(digits) ? DType::kInt32 : DType::kInt64;
  const DType chosen = dtype.value_or(IsInteger(digits) ? integer : DType::kFloat32);
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(TensorType::Scalar(chosen)));
  if (!StoreDigits(digits, tensor)) return ValueError(chosen, " cannot hold ", Quoted(digits));
  return tensor;
}

bool HasLiteral(const Tensor& tensor) {
  if (tensor.rank() != 0) return false;
  // "nan" stands for one NaN only. The others are stored by their bits.
  const auto is_usual = []<typename T>(const T* number) {
    using Bits = std::array<char, sizeof(T)>;
    return !std::isnan(*number) ||
           std::bit_cast<Bits>(*number) == std::bit_cast<Bits>(std::numeric_limits<T>::quiet_NaN());
  };
  switch (tensor.dtype()) {
    case DType::kBool:
    case DType::kInt16:
    case DType::kInt32:
    case DType::kInt64:
      return true;
    case DType::kFloat16:
      return *tensor.data<uint16_t>() == Float16::FromFloat(NAN) ||
             !std::isnan(Float16::ToFloat(*tensor.data<uint16_t>()));
    case DType::kFloat32:
      return is_usual(tensor.data<float>());
    case DType::kFloat64:
      return is_usual(tensor.data<double>());
    default:
      return false;
  }
}

void AppendLiteral(const Tensor& tensor, std::string& out) {
  const auto append = [&](auto number, std::string_view suffix) {
    AppendNumber(number, out);
    out += suffix;
  };
  switch (tensor.dtype()) {
    case DType::kInt16:
      return append(*tensor.data<int16_t>(), "i16");
    case DType::kInt32:
      return append(*tensor.data<int32_t>(), "");
    case DType::kInt64:
      return append(*tensor.data<int64_t>(), "i64");
    case DType::kFloat16:
      return append(Float16::ToFloat(*tensor.data<uint16_t>()), "f16");
    case DType::kFloat32:
      return append(*tensor.data<float>(), "f");
    case DType::kFloat64:
      return append(*tensor.data<double>(), "f64");
    default:
      out += *tensor.data<bool>() ? "True" : "False";
  }
}

}  // namespace opforge::files
