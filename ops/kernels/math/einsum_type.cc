#include "ops/kernels/math/einsum_type.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "opforge/core/dim.h"
#include "opforge/core/dim_math.h"
#include "opforge/core/errors.h"
#include "ops/kernels/math/einsum_equation.h"

namespace opforge::kernels {
namespace {

// Sets `size` to `merged`, which is what it and `other` come to.
absl::Status Merge(std::optional<Dim> merged, char letter, const Dim& other, Dim& size) {
  if (!merged) {
    const std::string_view label = letter == '.' ? "..." : std::string_view(&letter, 1);
    return ValueError("label ", label, " has sizes ", size, " and ", other);
  }
  size = *std::move(merged);
  return absl::OkStatus();
}

// Adds what one operand says to the size of each label.
absl::Status AddOperand(const EinsumEquation& equation, const std::vector<int>& labels,
                        std::span<const Dim> shape, std::vector<Dim>& sizes) {
  for (size_t axis = 0; axis < labels.size(); ++axis) {
    const char letter = equation.letters[labels[axis]];
    // The axes of a diagonal are not broadcast against each other.
    Dim size = shape[axis];
    for (size_t other = 0; other < labels.size(); ++other) {
      if (labels[other] != labels[axis]) continue;
      OPFORGE_RETURN_IF_ERROR(Merge(dims::Unify(size, shape[other]), letter, shape[other], size));
    }
    Dim& total = sizes[labels[axis]];
    OPFORGE_RETURN_IF_ERROR(Merge(dims::Broadcast(total, size), letter, size, total));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Type> ContractedType(std::string_view text,
                                    std::span<const TensorType* const> data) {
  std::vector<int> ranks;
  for (const TensorType* operand : data) {
    if (operand->dtype() != data[0]->dtype()) {
      return ValueError("data[", ranks.size(), "] has dtype ", operand->dtype(),
                        ", but data[0] has ", data[0]->dtype());
    }
    ranks.push_back(operand->rank());
  }
  OPFORGE_ASSIGN_OR_RETURN(const EinsumEquation equation, ParseEinsum(text, ranks));
  std::vector<Dim> sizes(equation.num_labels, 1);
  for (size_t i = 0; i < data.size(); ++i) {
    OPFORGE_RETURN_IF_ERROR(AddOperand(equation, equation.inputs[i], data[i]->shape(), sizes));
  }
  std::vector<Dim> shape;
  shape.reserve(equation.output.size());
  for (const int label : equation.output) shape.push_back(sizes[label]);
  return TensorType::Make(shape, data[0]->dtype());
}

}  // namespace opforge::kernels
