#include "opforge/files/support/encoding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "opforge/core/errors.h"
#include "simdutf.h"

namespace opforge::files {
namespace {

static_assert(std::endian::native == std::endian::little, "files hold little-endian elements");

constexpr uint64_t kUsualNan = std::bit_cast<uint64_t>(std::numeric_limits<double>::quiet_NaN());
constexpr size_t kMaxQuoted = 80;

}  // namespace

absl::Status CheckUncompressed(std::string_view contents) {
  constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
      {"\x1F\x8B", "gzip"},  {"PK\x03\x04", "zip"},        {"BZh", "bzip2"},
      {"\xFD\x37zXZ", "xz"}, {"\x28\xB5\x2F\xFD", "zstd"},
  };
  for (const auto& [signature, name] : kSignatures) {
    if (contents.starts_with(signature)) {
      return ValueError("this is compressed with ", name, "; decompress it first");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> TextOf(std::string_view contents) {
  OPFORGE_RETURN_IF_ERROR(CheckUncompressed(contents));
  if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF") ||
      contents.substr(0, 2).find('\0') != std::string_view::npos) {
    return ValueError("this is UTF-16 or binary data; it must be text in UTF-8");
  }
  absl::ConsumePrefix(&contents, "\xEF\xBB\xBF");
  return contents;
}

bool IsBinary(std::string_view contents) {
  constexpr size_t kSample = 256;
  return std::ranges::any_of(contents.substr(0, kSample), [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
}

bool IsJson(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (!text.starts_with('{')) return text.starts_with('[');
  // A block starts with a brace too, but hardly with a string.
  text = absl::StripLeadingAsciiWhitespace(text.substr(1));
  return text.empty() || text.starts_with('"') || text.starts_with('}');
}

std::string Quoted(std::string_view text) {
  const std::string_view start = text.substr(0, kMaxQuoted);
  const bool is_utf8 = simdutf::validate_utf8(start.data(), start.size());
  return absl::StrCat("'", is_utf8 ? absl::Utf8SafeCHexEscape(start) : absl::CHexEscape(start),
                      text.size() > kMaxQuoted ? "...'" : "'");
}

void AppendBase64(std::string_view bytes, std::string& out) {
  // In pieces, so that what resize zeroes is still in the cache when it is overwritten.
  constexpr size_t kPiece = size_t{3} << 14;
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    const std::string_view piece = bytes.substr(done, kPiece);
    const size_t start = out.size();
    out.resize(start + Base64Size(piece.size()));
    simdutf::binary_to_base64(piece.data(), piece.size(), out.data() + start);
  }
}

absl::StatusOr<Tensor> DecodeBase64(std::string_view text) {
  const size_t size = simdutf::maximal_binary_length_from_base64(text.data(), text.size());
  OPFORGE_ASSIGN_OR_RETURN(Tensor buffer,
                           Tensor::Allocate({static_cast<int64_t>(size)}, DType::kUInt8));
  const simdutf::result result =
      simdutf::base64_to_binary(text.data(), text.size(), buffer.mutable_data<char>());
  // The decoder skips white space, which leaves fewer bytes than the length promised.
  if (result.error != simdutf::SUCCESS || result.count != size) {
    return ValueError(Quoted(text), " is not base64");
  }
  return buffer;
}

absl::StatusOr<Tensor> TensorWithin(const Tensor& buffer, std::string_view bytes,
                                    Ref<TensorType> type) {
  // An element would be taken for a pointer.
  if (type->dtype() == DType::kString) return ValueError("strings cannot be stored as raw bytes");
  OPFORGE_ASSIGN_OR_RETURN(const int64_t size, ByteSizeOf(*type));
  if (std::cmp_not_equal(size, bytes.size())) {
    return ValueError("a tensor of ", ToString(type.get()), " takes ", size, " bytes, but ",
                      bytes.size(), " are stored");
  }
  if (type->dtype() == DType::kBool &&
      std::ranges::any_of(bytes, [](uint8_t byte) { return byte > 1; })) {
    return ValueError("a bool tensor holds a byte other than 0 and 1");
  }
  const auto release = [](void* owner) { delete static_cast<Tensor*>(owner); };
  return Tensor::Borrow(std::move(type), bytes.data(), release, new Tensor(buffer));
}

void AppendExactFloat(double number, std::string& out) {
  const auto bits = std::bit_cast<uint64_t>(number);
  if (std::isnan(number) && bits != kUsualNan) {
    absl::StrAppend(&out, "nan(0x", absl::Hex(bits), ")");
  } else {
    AppendNumber(number, out);
  }
}

std::optional<double> ReadExactFloat(std::string_view text) {
  if (!absl::ConsumePrefix(&text, "nan(0x")) return ReadNumber<double>(text);
  uint64_t bits = 0;
  const char* end = text.data() + text.size();
  const char* stop = std::from_chars(text.data(), end, bits, 16).ptr;
  const auto number = std::bit_cast<double>(bits);
  if (std::string_view(stop, end) != ")" || !std::isnan(number)) return std::nullopt;
  return number;
}

}  // namespace opforge::files
