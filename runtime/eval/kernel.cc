#include "opforge/eval/kernel.h"

#include <algorithm>
#include <utility>

#include "opforge/core/errors.h"
#include "opforge/eval/seeds.h"
#include "opforge/ir/unify.h"

namespace opforge {
namespace {

bool Fits(const TypeNode& given, const TypeNode& wanted) {
  const auto* a = given.As<TensorType>();
  const auto* b = wanted.As<TensorType>();
  if (a == nullptr || b == nullptr) return UnifyTypes(Type(&given), Type(&wanted)).ok();
  const auto fits = [](const Dim& x, const Dim& y) { return x == y || !y.is_number(); };
  return a->dtype() == b->dtype() && std::ranges::equal(a->shape(), b->shape(), fits);
}

absl::Status NoSuchResult(size_t index, size_t count) {
  if (index < count) return ValueError("the kernel gives result ", index, ", which is left out");
  return ValueError("the kernel gives result ", index, ", but the rule gives only ", count);
}

absl::Status Misfit(std::string_view given, const TypeNode& wanted) {
  return ValueError("the kernel gives ", given, ", but the rule gives ", ToString(&wanted));
}

}  // namespace

DType Results::dtype(size_t index) const { return DTypeOfTensor(types_[index]).value(); }

absl::Status Results::Allocate(size_t index, std::span<const int64_t> shape) {
  if (!has(index)) return NoSuchResult(index, size());
  if (!DTypeOfTensor(types_[index])) return Misfit("a tensor", any_type(index));
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(shape, dtype(index)));
  return Set(index, std::move(tensor));
}

absl::Status Results::Set(size_t index, Datum datum) {
  if (!has(index)) return NoSuchResult(index, size());
  if (!datum.has_value()) return ValueError("the kernel gives no tensor for result ", index);
  if (!Fits(*datum.type(), any_type(index))) return Misfit(ToString(datum.type()), any_type(index));
  data_[index] = std::move(datum);
  return absl::OkStatus();
}

absl::Status Results::Share(size_t index, const Tensor& tensor) {
  if (!has(index)) return NoSuchResult(index, size());
  if (any_type(index).kind() != TypeKind::kTensor) return Set(index, tensor);
  OPFORGE_ASSIGN_OR_RETURN(data_[index], tensor.View(Ref<TensorType>(&type(index))));
  return absl::OkStatus();
}

uint64_t Results::seed() {
  if (!seed_) seed_ = NextSeed();
  return *seed_;
}

}  // namespace opforge
