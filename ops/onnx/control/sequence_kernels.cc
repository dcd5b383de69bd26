// The kernels of sequences and optionals.

#include <algorithm>
#include <utility>
#include <vector>

#include "onnx/control/optional.decl.h"
#include "onnx/control/sequence.decl.h"
#include "opforge/core/errors.h"
#include "opforge/eval/kernel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/onnx/control/pieces.h"

namespace opforge::onnx::kernels {
namespace {

using opforge::kernels::IntegersOf;

absl::Status SetSequence(std::vector<Datum> items, Results& results) {
  const Type& element = results.any_type(0).As<SequenceType>()->element();
  OPFORGE_ASSIGN_OR_RETURN(Datum sequence, Datum::Sequence(std::move(items), element));
  return results.Set(0, std::move(sequence));
}

// The index that `position` gives among the items. With `past_end`, the place after them counts.
absl::StatusOr<int64_t> IndexIn(const Datum& sequence, const Tensor* position, bool past_end) {
  const int64_t size = std::ssize(sequence.items());
  const int64_t last = past_end ? size : size - 1;
  const int64_t index = position != nullptr ? IntegersOf(*position)[0] : last;
  if (index >= -size && index <= last) return index < 0 ? index + size : index;
  return ValueError("a sequence of ", size, " items has no position ", index);
}

}  // namespace

absl::Status SequenceEmpty(const SequenceEmptyAttrs&, Results& results) {
  return SetSequence({}, results);
}

absl::Status SequenceConstruct(std::span<const Tensor> inputs, Results& results) {
  return SetSequence({inputs.begin(), inputs.end()}, results);
}

absl::Status SequenceInsert(const Datum& sequence, const Tensor& tensor, const Tensor* position,
                            Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const int64_t index, IndexIn(sequence, position, true));
  std::vector<Datum> items(sequence.items().begin(), sequence.items().end());
  items.insert(items.begin() + index, tensor);
  return SetSequence(std::move(items), results);
}

absl::Status SequenceErase(const Datum& sequence, const Tensor* position, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const int64_t index, IndexIn(sequence, position, false));
  std::vector<Datum> items(sequence.items().begin(), sequence.items().end());
  items.erase(items.begin() + index);
  return SetSequence(std::move(items), results);
}

absl::Status SequenceAt(const Datum& sequence, const Tensor& position, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(const int64_t index, IndexIn(sequence, &position, false));
  return results.Set(0, sequence.items()[index]);
}

absl::Status SequenceLength(const Datum& sequence, Results& results) {
  *results[0].mutable_data<int64_t>() = std::ssize(sequence.items());
  return absl::OkStatus();
}

absl::Status SplitToSequence(const Tensor& input, const Tensor* split,
                             const SplitToSequenceAttrs& attrs, Results& results) {
  const int64_t extent = input.dim(static_cast<int>(attrs.axis));
  opforge::kernels::Extents sizes;
  const bool is_listed = split != nullptr && split->rank() == 1;
  if (is_listed) {
    sizes = IntegersOf(*split);
  } else {
    const int64_t size = split != nullptr ? IntegersOf(*split)[0] : 1;
    for (int64_t left = extent; left > 0; left -= sizes.back())
      sizes.push_back(std::min(size, left));
  }
  // The rule checks only as many sizes as can be known elements.
  int64_t left = extent;
  for (const int64_t size : sizes) left = size < 0 || left < size ? -1 : left - size;
  if (left != 0) return ValueError("the sizes in split do not make up ", extent);
  OPFORGE_ASSIGN_OR_RETURN(std::vector<Datum> items,
                           Pieces(input, attrs.axis, sizes, attrs.keepdims || is_listed));
  return SetSequence(std::move(items), results);
}

absl::Status ConcatFromSequence(const Datum& sequence, const ConcatFromSequenceAttrs& attrs,
                                Results& results) {
  if (sequence.items().empty()) return ValueError("the sequence is empty");
  OPFORGE_ASSIGN_OR_RETURN(Tensor whole, Joined(sequence.items(), attrs.axis, attrs.new_axis));
  return results.Set(0, std::move(whole));
}

absl::Status MakeOptional(const Datum* input, const OptionalAttrs&, Results& results) {
  const Type& element = results.any_type(0).As<OptionalType>()->element();
  OPFORGE_ASSIGN_OR_RETURN(Datum optional, Datum::Optional(input ? *input : Datum(), element));
  return results.Set(0, std::move(optional));
}

absl::Status OptionalHasElement(const Datum* input, Results& results) {
  *results[0].mutable_data<bool>() = input && !(input->is_optional() && input->items().empty());
  return absl::OkStatus();
}

absl::Status OptionalGetElement(const Datum& input, Results& results) {
  if (!input.is_optional()) return results.Set(0, input);
  if (input.items().empty()) return ValueError("the optional is empty");
  return results.Set(0, input.items()[0]);
}

}  // namespace opforge::onnx::kernels
