#include "ops/kernels/movement/relayout.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "opforge/core/dtype.h"
#include "opforge/core/errors.h"
#include "opforge/core/limits.h"
#include "opforge/core/tensor.h"
#include "opforge/rule/layout.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

bool IsNameCharacter(char character) { return absl::ascii_isalpha(character) || character == '_'; }

// Removes the longest prefix of `text` whose characters pass `test`, and returns it.
std::string_view TakeWhile(std::string_view& text, bool (*test)(char)) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

// One digit for each logical axis, as large as either layout needs.
Digits PlainDigits(const Digits& from, const Digits& to) {
  Digits plain;
  for (const Digit& digit : from) {
    if (std::ranges::find(plain, digit.name, &Digit::name) != plain.end()) continue;
    plain.push_back(
        {digit.name, std::max(LogicalSize(from, digit.name), LogicalSize(to, digit.name))});
  }
  return plain;
}

// How far a dense tensor moves for a step of `place` along a logical axis.
int64_t StrideOf(const Digits& digits, std::string_view name, int64_t place) {
  int64_t stride = 1;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    if (digit->name == name && digit->place <= place && place < digit->place * digit->size) {
      return stride * (place / digit->place);
    }
    stride *= digit->size;
  }
  return 0;
}

// Cuts the digits of both layouts finer until they match. That fails unless the blocks nest, as
// those of 4 and 16 do, and the logical axes have the same sizes.
std::optional<CopyAxes> MatchDigits(const Digits& from, const Digits& to) {
  CopyAxes axes;
  for (const Digit& whole : PlainDigits(from, to)) {
    if (LogicalSize(from, whole.name) != LogicalSize(to, whole.name)) return std::nullopt;
    Extents places = {whole.size};
    for (const Digits* side : {&from, &to}) {
      for (const Digit& digit : *side) {
        if (digit.name == whole.name) places.push_back(digit.place);
      }
    }
    std::ranges::sort(places);
    for (size_t i = 0; i + 1 < places.size(); ++i) {
      if (places[i + 1] % places[i] != 0) return std::nullopt;
      if (places[i + 1] == places[i]) continue;
      axes.push_back({places[i + 1] / places[i], StrideOf(from, whole.name, places[i]),
                      StrideOf(to, whole.name, places[i])});
    }
  }
  return axes;
}

// The strides at which a tensor with `digits` lies within one with `plain` digits.
Extents StridesWithin(const Digits& digits, const Digits& plain) {
  Extents strides;
  for (const Digit& digit : digits) strides.push_back(StrideOf(plain, digit.name, digit.place));
  return strides;
}

absl::StatusOr<Digits> BlockedDigits(std::string_view layout, std::span<const int64_t> shape) {
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<LayoutAxis> axes, ParseLayout(layout));
  Digits digits;
  for (size_t i = 0; i < axes.size(); ++i) {
    Digit digit{std::string(1, axes[i].axis), shape[i]};
    for (const auto [axis, block] : axes) {
      if (axis == axes[i].axis && axes[i].block == 0 && block != 0) digit.place = block;
    }
    digits.push_back(digit);
  }
  return digits;
}

}  // namespace

absl::Status Relayout(const Tensor& src, std::string_view src_layout, const Tensor& dst,
                      std::string_view dst_layout) {
  if (dst.size() == 0) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Digits from, BlockedDigits(src_layout, src.shape()));
  OPFORGE_ASSIGN_OR_RETURN(const Digits to, BlockedDigits(dst_layout, dst.shape()));
  return Rearrange(src, from, dst, to);
}

absl::StatusOr<Digits> ParseSizedDigits(std::string_view layout) {
  Digits digits;
  int64_t volume = 1;
  for (std::string_view rest = layout; !rest.empty();) {
    const std::string_view number = TakeWhile(rest, [](char c) { return absl::ascii_isdigit(c); });
    const std::string_view name = TakeWhile(rest, IsNameCharacter);
    int64_t size = 0;
    if (name.empty() || !absl::SimpleAtoi(number, &size) || size == 0) {
      return ValueError("the layout '", layout,
                        "' must give a positive size and a name for each axis, as '64i32j' does");
    }
    if (digits.size() == kMaxRank || __builtin_mul_overflow(volume, size, &volume)) {
      return ValueError("the layout '", layout, "' has too many axes or elements");
    }
    for (Digit& earlier : digits) {
      if (earlier.name == name) earlier.place *= size;
    }
    digits.push_back({std::string(name), size});
  }
  return digits;
}

int64_t LogicalSize(const Digits& digits, std::string_view name) {
  int64_t size = 1;
  for (const Digit& digit : digits) {
    if (digit.name == name) size *= digit.size;
  }
  return size;
}

absl::Status Rearrange(const Tensor& src, const Digits& from, const Tensor& dst, const Digits& to) {
  const int element_size = SizeOf(src.dtype());
  if (const std::optional<CopyAxes> axes = MatchDigits(from, to)) {
    CopyStrided(*axes, src.data(), dst.mutable_data(), element_size);
    return absl::OkStatus();
  }

  // Either layout is a strided view of a tensor without blocks, so go by way of one.
  const Digits plain = PlainDigits(from, to);
  Extents shape;
  for (const Digit& digit : plain) shape.push_back(digit.size);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor between, Tensor::Allocate(shape, src.dtype()));
  if (between.size() > src.size()) {
    FillZero(between.mutable_data(), static_cast<int64_t>(between.byte_size()));
  }
  CopyStrided(src.shape(), src.data(), DenseStrides(src.shape()), between.mutable_data(),
              StridesWithin(from, plain), element_size);
  CopyToDense(dst.shape(), between.data(), StridesWithin(to, plain), dst.mutable_data(),
              element_size);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
