#include "ops/kernels/nn/staging.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/core/type.h"
#include "opforge/eval/parallel.h"
#include "opforge/rule/layout.h"
#include "ops/kernels/movement/relayout.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/nn/window.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {
namespace {

absl::StatusOr<Tensor> AllocatePlain(const Tensor& stored, const LayoutOrder& order) {
  Extents shape(order.plain.size(), 1);
  OPFORGE_ASSIGN_OR_RETURN(const std::vector<LayoutAxis> axes, ParseLayout(order.stored));
  for (size_t i = 0; i < axes.size(); ++i) {
    shape[order.plain.find(axes[i].axis)] *= stored.shape()[i];
  }
  return Tensor::Allocate(shape, stored.dtype());
}

}  // namespace

LayoutOrder ChannelsAtEitherEnd(std::string_view stored, int rank) {
  const bool is_last = stored == "NWC" || stored == "NHWC" || stored == "NDHWC";
  return {stored, is_last ? stored : ChannelsFirst(rank)};
}

absl::StatusOr<Tensor> Stage(const Tensor& tensor, DType dtype, const LayoutOrder& order) {
  if (order.stored == order.plain) return CastTensor(tensor, dtype);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor plain, AllocatePlain(tensor, order));
  OPFORGE_RETURN_IF_ERROR(Relayout(tensor, order.stored, plain, order.plain));
  return CastTensor(plain, dtype);
}

absl::StatusOr<Tensor> StageIfGiven(const Tensor* tensor, DType dtype, const LayoutOrder& order) {
  return tensor == nullptr ? Tensor() : Stage(*tensor, dtype, order);
}

absl::StatusOr<Tensor> StageOrFill(const Tensor* tensor, DType dtype, int64_t size,
                                   double fallback) {
  if (tensor != nullptr) return Stage(*tensor, dtype);
  OPFORGE_ASSIGN_OR_RETURN(Tensor filled, Tensor::Allocate({size}, dtype));
  FillWith(Element(&fallback, DType::kFloat64, dtype), filled);
  return filled;
}

absl::StatusOr<Tensor> ReadIndicesBelow(std::string_view name, const Tensor& indices, int64_t end) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor read, ReadIndices(indices));
  for (int64_t i = 0; i < read.size(); ++i) {
    const int64_t index = read.data<int64_t>()[i];
    if (index < 0 || index >= end) {
      return ValueError(name, "[", i, "] is ", index, ", but must be at least 0 and below ", end);
    }
  }
  return read;
}

absl::Status Produce(const Tensor& result, DType dtype, const LayoutOrder& order,
                     absl::FunctionRef<absl::Status(const Tensor&)> compute) {
  if (result.size() == 0) return absl::OkStatus();
  if (order.stored != order.plain) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor plain, AllocatePlain(result, order));
    OPFORGE_RETURN_IF_ERROR(Produce(plain, dtype, {}, compute));
    return Relayout(plain, order.plain, result, order.stored);
  }
  OPFORGE_ASSIGN_OR_RETURN(const Tensor out, ScratchFor(result, dtype));
  OPFORGE_RETURN_IF_ERROR(compute(out));
  CastInto(out, result);
  return absl::OkStatus();
}

template <typename T>
void InPieces(const Tensor& data, int64_t size, int64_t cost, const Tensor& result,
              absl::FunctionRef<void(const Piece<T>&)> compute) {
  constexpr DType kDType = DTypeOf<T>();
  const int64_t total = data.size();
  ParallelFor(CeilDiv(total, size), GrainFor(size * cost / 2), [&](int64_t begin, int64_t end) {
    alignas(64) std::array<T, kMostPiece> in;
    alignas(64) std::array<T, kMostPiece> out;
    for (int64_t first = begin * size; first < end * size; first += size) {
      Piece<T> piece = {first, std::min(size, total - first), in.data(), out.data()};
      if (data.dtype() == kDType) {
        piece.in = data.data<T>() + first;
      } else {
        Convert(At(data, first), data.dtype(), in.data(), kDType, piece.count);
      }
      if (result.dtype() == kDType) piece.out = result.mutable_data<T>() + first;
      compute(piece);
      if (result.dtype() == kDType) continue;
      Convert(out.data(), kDType, MutableAt(result, first), result.dtype(), piece.count);
    }
  });
}

template void InPieces(const Tensor&, int64_t, int64_t, const Tensor&,
                       absl::FunctionRef<void(const Piece<float>&)>);
template void InPieces(const Tensor&, int64_t, int64_t, const Tensor&,
                       absl::FunctionRef<void(const Piece<double>&)>);

DType RealDType(DType dtype) {
  return KindOf(ComputeDType(dtype)) == DTypeKind::kFloat ? ComputeDType(dtype) : DType::kFloat64;
}

DType OrderedDType(DType dtype) {
  if (KindOf(dtype) == DTypeKind::kFloat) return RealDType(dtype);
  return dtype == DType::kUInt64 ? dtype : DType::kInt64;
}

absl::StatusOr<int64_t> CountElements(std::initializer_list<int64_t> extents) {
  OPFORGE_ASSIGN_OR_RETURN(const Ref<TensorType> type,
                           TensorType::Make(std::span(extents), DType::kInt64));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t bytes, ByteSizeOf(*type));
  return bytes / SizeOf(DType::kInt64);
}

absl::StatusOr<Tensor> Reshaped(const Tensor& tensor, std::span<const int64_t> shape) {
  OPFORGE_ASSIGN_OR_RETURN(Ref<TensorType> type, TensorType::Make(shape, tensor.dtype()));
  return tensor.View(std::move(type));
}

absl::StatusOr<Tensor> ScalarOf(double value, DType dtype) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor scalar, Tensor::Allocate(TensorType::Scalar(dtype)));
  Convert(&value, DType::kFloat64, scalar.mutable_data(), dtype, 1);
  return scalar;
}

}  // namespace opforge::kernels
