// The equation of an einsum, as numbered labels.
//
//   ParseEinsum("ij,jk", {2, 2});  // inputs {{0, 1}, {1, 2}}, output {0, 2}

#ifndef OPFORGE_OPS_KERNELS_MATH_EINSUM_EQUATION_H_
#define OPFORGE_OPS_KERNELS_MATH_EINSUM_EQUATION_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace opforge::kernels {

// Labels count from 0. Each axis that `...` stands for has a label of its own.
struct EinsumEquation {
  // The label of each axis of each operand. One that an operand repeats selects a diagonal.
  std::vector<std::vector<int>> inputs;
  // Distinct labels, each of which some operand has.
  std::vector<int> output;
  int num_labels = 0;
  // For each label its letter, or '.'.
  std::string letters;
};

// `ranks` has the rank of each operand. Spaces are ignored.
absl::StatusOr<EinsumEquation> ParseEinsum(std::string_view equation, std::span<const int> ranks);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_EINSUM_EQUATION_H_
