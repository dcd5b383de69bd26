// The kernels that read or write where tensors of indices say, or that find indices.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "onnx/tensor/gather.decl.h"
#include "onnx/tensor/scatter.decl.h"
#include "opforge/core/errors.h"
#include "ops/kernels/math/elementwise.h"
#include "ops/kernels/movement/addressing.h"
#include "ops/kernels/movement/combine.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/distinct.h"
#include "ops/kernels/movement/positions.h"
#include "ops/kernels/movement/remap.h"
#include "ops/kernels/nn/staging.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

using Update = decltype(ScatterNDAttrs::reduction);

absl::Status ScatterMeans(const Addressing& addressing, const Tensor& updates,
                          const Tensor& result) {
  const bool is_float = KindOf(result.dtype()) == DTypeKind::kFloat;
  const DType dtype = is_float ? DType::kFloat64 : OrderedDType(result.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor sums, Tensor::Allocate(result.shape(), dtype));
  CastInto(result, sums);
  OPFORGE_RETURN_IF_ERROR(CombineRuns(addressing, Combiner::kAdd, updates, sums));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor counts, Tensor::Allocate(result.shape(), DType::kInt64));
  auto* count = counts.mutable_data<int64_t>();
  std::fill_n(count, counts.size(), 1);
  OPFORGE_RETURN_IF_ERROR(
      ForEachAddress(addressing, [&](int64_t /*first*/, int64_t points, const int64_t* offsets) {
        for (const int64_t offset : std::span(offsets, points)) {
          for (int64_t& taken : std::span(count + offset, addressing.run)) ++taken;
        }
      }));
  return MapBinary(is_float ? BinaryOp::kDivide : BinaryOp::kFloorDivide, sums, counts, result);
}

absl::Status Write(const Addressing& addressing, const Tensor& data, const Tensor& updates,
                   Update update, const Tensor& result) {
  CopyElements(data, result);
  switch (update) {
      // clang-format off
    case Update::kAdd: return CombineRuns(addressing, Combiner::kAdd, updates, result);
    case Update::kMul: return CombineRuns(addressing, Combiner::kMultiply, updates, result);
    case Update::kMax: return CombineRuns(addressing, Combiner::kMax, updates, result);
    case Update::kMin: return CombineRuns(addressing, Combiner::kMin, updates, result);
    case Update::kMean: return ScatterMeans(addressing, updates, result);
    case Update::kNone: break;
      // clang-format on
  }
  return ScatterRuns(addressing, updates.data(), result.mutable_data(), ElementSize(data));
}

struct Distinct {
  std::vector<int32_t> first;
  std::vector<int32_t> inverse;
  std::vector<int32_t> counts;
};

absl::StatusOr<Distinct> DistinctElements(const Tensor& data, bool sorted) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor values, Tensor::Allocate(data.type()));
  const std::vector<int32_t> zeros(data.size());
  Distinct found = {zeros, zeros, zeros};
  int32_t count = 0;
  OPFORGE_RETURN_IF_ERROR(FindDistinct(data, sorted,
                                       {values.mutable_data(), found.first.data(),
                                        found.inverse.data(), &count, found.counts.data()}));
  found.first.resize(count);
  found.counts.resize(count);
  return found;
}

absl::StatusOr<Tensor> AsIndices(const std::vector<int32_t>& numbers) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate({std::ssize(numbers)}, DType::kInt64));
  std::copy(numbers.begin(), numbers.end(), tensor.mutable_data<int64_t>());
  return tensor;
}

}  // namespace

absl::Status Gather(const Tensor& data, const Tensor& indices, const GatherAttrs& attrs,
                    Results& results) {
  return TakeSlices(data, SplitAt(data, attrs.axis), /*batch=*/1, indices, OutOfRange::kFromEnd,
                    results[0]);
}

absl::Status GatherElements(const Tensor& data, const Tensor& indices, const GatherAttrs& attrs,
                            Results& results) {
  return ReadAt(AlongAxis(data, indices, AxisIndex(attrs.axis, data.rank())), data, results[0]);
}

absl::Status GatherNd(const Tensor& data, const Tensor& indices, const GatherNDAttrs& attrs,
                      Results& results) {
  return ReadAt(ByTuples(data, indices, attrs.batch_dims, TupleAxis::kLast), data, results[0]);
}

absl::Status ScatterElements(const Tensor& data, const Tensor& indices, const Tensor& updates,
                             const ScatterElementsAttrs& attrs, Results& results) {
  return Write(AlongAxis(data, indices, AxisIndex(attrs.axis, data.rank())), data, updates,
               attrs.reduction, results[0]);
}

absl::Status ScatterNd(const Tensor& data, const Tensor& indices, const Tensor& updates,
                       const ScatterNDAttrs& attrs, Results& results) {
  return Write(ByTuples(data, indices, /*batch_dims=*/0, TupleAxis::kLast), data, updates,
               attrs.reduction, results[0]);
}

absl::Status TensorScatter(const Tensor& /*past_cache*/, const Tensor& update,
                           const Tensor* write_indices, const TensorScatterAttrs& attrs,
                           Results& results) {
  if (update.size() == 0) return absl::OkStatus();
  const Tensor& cache = results[0];
  const int64_t room = SplitAt(cache, attrs.axis).extent;
  const int64_t steps = SplitAt(update, attrs.axis).extent;
  const int64_t inner = SplitAt(update, attrs.axis).inner;
  const int64_t rows = SplitAt(update, attrs.axis).outer / update.dim(0);
  Extents starts =
      write_indices != nullptr ? IntegersOf(*write_indices) : Extents(update.dim(0), 0);
  for (int64_t& start : starts) {
    if (attrs.mode == TensorScatterAttrs::Mode::kCircular) {
      start = SourceOf(start, room, Outside::kWrap);
    } else if (start < 0 || start > room - steps) {
      return ValueError(steps, " steps at index ", start, " do not fit a cache of ", room);
    }
  }
  for (int64_t item = 0; item < update.dim(0); ++item) {
    const auto copy = [&](int64_t from, int64_t to, int64_t count) {
      CopyStrided({{rows, steps * inner, room * inner}, {count * inner, 1, 1}},
                  At(update, (item * rows * steps + from) * inner),
                  MutableAt(cache, (item * rows * room + to) * inner), ElementSize(cache));
    };
    const int64_t fitting = std::min(steps, room - starts[item]);
    copy(0, starts[item], fitting);
    copy(fitting, 0, steps - fitting);
  }
  return absl::OkStatus();
}

absl::Status NonZero(const Tensor& x, Results& results) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor rows, NonzeroCoordinates(x));
  OPFORGE_ASSIGN_OR_RETURN(rows, CastTensor(rows, DType::kInt64));
  OPFORGE_RETURN_IF_ERROR(results.Allocate(0, Extents{rows.dim(1), rows.dim(0)}));
  return PermuteAxes(rows, {}, results[0]);
}

absl::Status Unique(const Tensor& x, const UniqueAttrs& attrs, Results& results) {
  const AxisSplit parts = attrs.axis ? SplitAt(x, *attrs.axis) : AxisSplit{.extent = x.size()};
  Tensor keys = x;
  if (attrs.axis) {
    OPFORGE_ASSIGN_OR_RETURN(keys, NumberSlices(x, parts));
  }
  OPFORGE_ASSIGN_OR_RETURN(const Distinct found, DistinctElements(keys, attrs.sorted));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor first, AsIndices(found.first));
  Extents shape = attrs.axis ? Extents(x.shape().begin(), x.shape().end()) : Extents{0};
  shape[AxisIndex(attrs.axis.value_or(0), x.rank())] = first.size();
  OPFORGE_RETURN_IF_ERROR(results.Allocate(0, shape));
  const std::vector<int32_t>* const lists[] = {&found.first, &found.inverse, &found.counts};
  for (size_t i = 1; i < results.size(); ++i) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor list, AsIndices(*lists[i - 1]));
    OPFORGE_RETURN_IF_ERROR(results.Set(i, list));
  }
  return TakeSlices(x, parts, /*batch=*/1, first, OutOfRange::kFromEnd, results[0]);
}

}  // namespace opforge::onnx::kernels
