#include "opforge/rule/layout.h"

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "opforge/core/errors.h"
#include "opforge/core/literals.h"
#include "opforge/rule/dims.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/run.h"
#include "opforge/rule/shapes.h"

namespace opforge {
namespace {

constexpr int kLetters = 26;

// A convolution reads several layouts for each call, so this takes no memory from the heap.
class Layout {
 public:
  absl::Status Read(std::string_view text) {
    uint32_t blocks = 0;
    for (const char* next = text.data(); next != text.data() + text.size(); ++next) {
      int64_t block = 0;
      if (absl::ascii_isdigit(*next)) {
        next = std::from_chars(next, text.data() + text.size(), block).ptr;
        if (block == 0) return Malformed(text, "a block's size must be from 1 to 2**63 - 1");
        if (next == text.data() + text.size() || !absl::ascii_islower(*next)) {
          return Malformed(text, "a small letter must follow a block's size");
        }
      } else if (!absl::ascii_isupper(*next)) {
        return Malformed(text, "it must be capital letters and blocks, as in NCHW16c");
      }
      const char axis = block == 0 ? *next : absl::ascii_toupper(*next);
      uint32_t& seen = block == 0 ? letters_ : blocks;
      const uint32_t bit = uint32_t{1} << (axis - 'A');
      if ((seen & bit) != 0) return Malformed(text, "a letter appears twice");
      seen |= bit;
      axes_[size_++] = {axis, block};
    }
    if ((blocks & ~letters_) != 0) return Malformed(text, "a block lacks its capital letter");
    return absl::OkStatus();
  }

  std::span<const LayoutAxis> axes() const { return {axes_.data(), size_}; }
  uint32_t letters() const { return letters_; }

 private:
  static absl::Status Malformed(std::string_view text, std::string_view reason) {
    return ValueError(StringLiteral(text), " is not a layout: ", reason);
  }

  std::array<LayoutAxis, 2 * kLetters> axes_;
  size_t size_ = 0;
  uint32_t letters_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<LayoutAxis>> ParseLayout(std::string_view layout) {
  Layout read;
  OPFORGE_RETURN_IF_ERROR(read.Read(layout));
  return std::vector<LayoutAxis>(read.axes().begin(), read.axes().end());
}

namespace rule {

List<Dim> Relayout(List<Dim> shape, Str from, Str to) {
  Layout source;
  Layout target;
  OrFault(source.Read(View(from)));
  const Int rank = std::ssize(source.axes());
  if (shape.size != rank)
    Fault("layout {} needs rank {}, but the shape is {}", {from, rank, shape});
  for (Int i = 0; i < rank; ++i) {
    const Int block = source.axes()[i].block;
    if (block != 0 && !Assume(Equal(shape.data[i], Dim(block)))) {
      Fault("layout {} needs {} as dimension {}, but the shape is {}", {from, block, i, shape});
    }
  }
  if (from == to && rank == std::popcount(source.letters())) return shape;
  OrFault(target.Read(View(to)));
  if (source.letters() != target.letters())
    Fault("layouts {} and {} have different axes", {from, to});

  std::array<Dim, kLetters> extents;
  for (Int i = 0; i < rank; ++i) {
    if (source.axes()[i].block == 0) extents[source.axes()[i].axis - 'A'] = shape.data[i];
  }
  for (const auto [axis, block] : source.axes()) {
    if (block != 0) extents[axis - 'A'] = Mul(extents[axis - 'A'], Dim(block));
  }
  for (const auto [axis, block] : target.axes()) {
    if (block != 0) extents[axis - 'A'] = CeilDiv(extents[axis - 'A'], Dim(block));
  }
  return Converted<Dim>(target.axes(), [&extents](const LayoutAxis& part) {
    return part.block != 0 ? Dim(part.block) : extents[part.axis - 'A'];
  });
}

}  // namespace rule
}  // namespace opforge
