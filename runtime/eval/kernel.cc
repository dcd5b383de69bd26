#include "opforge/eval/kernel.h"

#include <algorithm>
#include <utility>

#include "opforge/core/errors.h"

namespace opforge {
namespace {

absl::Status CheckFit(const TensorType& given, const TensorType& wanted) {
  const auto fits = [](const Dim& a, const Dim& b) { return a == b || !b.is_number(); };
  if (given.dtype() == wanted.dtype() && std::ranges::equal(given.shape(), wanted.shape(), fits)) {
    return absl::OkStatus();
  }
  return ValueError("the kernel gives ", ToString(&given), ", but the rule gives ",
                    ToString(&wanted));
}

absl::Status NoSuchResult(size_t index, size_t count) {
  return ValueError("the kernel gives result ", index, ", but the rule gives only ", count);
}

}  // namespace

absl::Status Results::Allocate(size_t index, std::span<const int64_t> shape) {
  if (index >= size()) return NoSuchResult(index, size());
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(shape, type(index).dtype()));
  return Set(index, std::move(tensor));
}

absl::Status Results::Set(size_t index, Tensor tensor) {
  if (index >= size()) return NoSuchResult(index, size());
  if (!tensor) return ValueError("the kernel gives no tensor for result ", index);
  OPFORGE_RETURN_IF_ERROR(CheckFit(*tensor.type(), type(index)));
  tensors_[index] = std::move(tensor);
  return absl::OkStatus();
}

absl::Status Results::Share(size_t index, const Tensor& tensor) {
  if (index >= size()) return NoSuchResult(index, size());
  OPFORGE_ASSIGN_OR_RETURN(tensors_[index], tensor.View(Ref<TensorType>(types_[index])));
  return absl::OkStatus();
}

}  // namespace opforge
