// Layouts such as "NCHW16c": the order of a tensor's axes, and how they are split into blocks.
//
// A capital letter names an axis. A size and a small letter make a block of the axis with that
// letter, so "NCHW16c" stores channel i at C = i // 16 and c = i % 16. Each letter appears once.

#ifndef OPFORGE_RULE_LAYOUT_H_
#define OPFORGE_RULE_LAYOUT_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace opforge {

struct LayoutAxis {
  // The capital letter, for a block too.
  char axis;
  // The size of a block, or 0 for the axis itself.
  int64_t block;
};

absl::StatusOr<std::vector<LayoutAxis>> ParseLayout(std::string_view layout);

}  // namespace opforge

#endif  // OPFORGE_RULE_LAYOUT_H_
