#include "ops/kernels/nn/staging.h"

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "opforge/core/errors.h"
#include "opforge/core/type.h"
#include "ops/kernels/movement/extents.h"
#include "ops/kernels/movement/relayout.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/support/convert.h"

namespace opforge::nn {
namespace {

absl::StatusOr<Tensor> AllocatePlain(const Tensor& stored, const Order& order) {
  kernels::Extents shape(order.plain.size(), 1);
  int axis = 0;
  for (const char letter : order.stored) {
    if (absl::ascii_isdigit(letter)) continue;
    shape[order.plain.find(absl::ascii_toupper(letter))] *= stored.dim(axis++);
  }
  return Tensor::Allocate(shape, stored.dtype());
}

}  // namespace

absl::StatusOr<Tensor> Stage(const Tensor& tensor, DType dtype, const Order& order) {
  if (order.stored == order.plain) return kernels::CastTensor(tensor, dtype);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor plain, AllocatePlain(tensor, order));
  OPFORGE_RETURN_IF_ERROR(kernels::Relayout(tensor, order.stored, plain, order.plain));
  return kernels::CastTensor(plain, dtype);
}

absl::Status Produce(const Tensor& result, DType dtype, const Order& order,
                     absl::FunctionRef<absl::Status(const Tensor&)> compute) {
  if (result.size() == 0) return absl::OkStatus();
  if (order.stored != order.plain) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor plain, AllocatePlain(result, order));
    OPFORGE_RETURN_IF_ERROR(Produce(plain, dtype, {}, compute));
    return kernels::Relayout(plain, order.plain, result, order.stored);
  }
  OPFORGE_ASSIGN_OR_RETURN(const Tensor out, kernels::ScratchFor(result, dtype));
  OPFORGE_RETURN_IF_ERROR(compute(out));
  kernels::CastInto(out, result);
  return absl::OkStatus();
}

DType RealDType(DType dtype) {
  return KindOf(dtype) == DTypeKind::kFloat ? kernels::ComputeDType(dtype) : DType::kFloat64;
}

DType OrderedDType(DType dtype) {
  if (KindOf(dtype) == DTypeKind::kFloat) return RealDType(dtype);
  return dtype == DType::kUInt64 ? dtype : DType::kInt64;
}

AxisSplit SplitAt(const Tensor& tensor, int64_t axis) {
  if (tensor.size() == 0) return {};
  const auto at = static_cast<size_t>(axis < 0 ? axis + tensor.rank() : axis);
  return {.outer = kernels::Volume(tensor.shape().first(at)),
          .extent = tensor.shape()[at],
          .inner = kernels::Volume(tensor.shape().subspan(at + 1))};
}

absl::StatusOr<int64_t> CountElements(std::initializer_list<int64_t> extents) {
  OPFORGE_ASSIGN_OR_RETURN(const Ref<TensorType> type,
                           TensorType::Make(std::span(extents), DType::kInt64));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t bytes, ByteSizeOf(*type));
  return bytes / SizeOf(DType::kInt64);
}

absl::StatusOr<Tensor> Reshape(const Tensor& tensor, std::span<const int64_t> shape) {
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TensorType::Make(shape, tensor.dtype()));
  return tensor.View(std::move(type));
}

absl::StatusOr<Tensor> ScalarOf(double value, DType dtype) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor scalar, Tensor::Allocate(TensorType::Scalar(dtype)));
  kernels::Convert(&value, DType::kFloat64, scalar.mutable_data(), dtype, 1);
  return scalar;
}

absl::Status FillZeros(const Tensor& result) {
  kernels::FillZero(result.mutable_data(), static_cast<int64_t>(result.byte_size()));
  return absl::OkStatus();
}

}  // namespace opforge::nn
