// Kernels that write at places given by tensors of indices.

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/addressing.h"
#include "ops/kernels/movement/combine.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/movement/indexed.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/create.decl.h"
#include "relay/transform/scatter.decl.h"

namespace opforge::relay::kernels {
namespace {

// The two ops name their ways of combining alike, but only one has a mean.
template <typename Choice>
Combiner CombinerOf(Choice choice) {
  if (choice == Choice::kAdd) return Combiner::kAdd;
  if (choice == Choice::kMul) return Combiner::kMultiply;
  if (choice == Choice::kMin) return Combiner::kMin;
  return choice == Choice::kMax ? Combiner::kMax : Combiner::kMean;
}

template <typename Choice>
absl::Status Write(const Addressing& addressing, const Tensor& data, const Tensor& updates,
                   Choice choice, const Tensor& result) {
  CopyElements(data, result);
  if (choice == Choice::kUpdate) {
    return ScatterRuns(addressing, updates.data(), result.mutable_data(), ElementSize(data));
  }
  return CombineRuns(addressing, CombinerOf(choice), updates, result);
}

absl::Status Densify(const Tensor& indices, const Tensor& values, const Tensor& default_value,
                     const Tensor& result) {
  FillWith(Element(default_value, result.dtype()), result);
  const int64_t count = indices.rank() == 0 ? 1 : indices.dim(0);
  if (count == 0) return absl::OkStatus();
  const Extents strides = DenseStrides(result.shape());
  // A scalar has one place, so all but the last value are overwritten however many there are.
  const int64_t skipped = result.rank() == 0 ? count - 1 : 0;
  Addressing addressing{.sizes = {count - skipped}, .strides = {0}};
  for (int axis = 0; axis < result.rank(); ++axis) {
    addressing.indices.push_back(
        {At(indices, axis), indices.dtype(), {result.rank()}, result.dim(axis), strides[axis]});
  }
  if (values.rank() == 1) {
    return ScatterRuns(addressing, At(values, skipped), result.mutable_data(), ElementSize(result));
  }
  return ForEachAddress(addressing, [&](int64_t /*first*/, int64_t points, const int64_t* offsets) {
    DispatchElement(result.dtype(), [&]<typename Word>() {
      const Word value = *values.data<Word>();
      for (int64_t i = 0; i < points; ++i) result.mutable_data<Word>()[offsets[i]] = value;
    });
  });
}

}  // namespace

absl::Status ScatterElements(const Tensor& data, const Tensor& indices, const Tensor& updates,
                             const ScatterElementsAttrs& attrs, Results& results) {
  return Write(AlongAxis(data, indices, AxisIndex(attrs.axis, data.rank())), data, updates,
               attrs.reduction, results[0]);
}

absl::Status ScatterND(const Tensor& data, const Tensor& indices, const Tensor& updates,
                       const ScatterNDAttrs& attrs, Results& results) {
  return Write(ByTuples(data, indices, 0), data, updates, attrs.mode, results[0]);
}

absl::Status SparseToDense(const Tensor& sparse_indices, const Tensor& sparse_values,
                           const Tensor& default_value, const SparseToDenseAttrs& /*attrs*/,
                           Results& results) {
  return Densify(sparse_indices, sparse_values, default_value, results[0]);
}

absl::Status DynSparseToDense(const Tensor& sparse_indices, const Tensor& sparse_values,
                              const Tensor& default_value, const Tensor& /*output_shape*/,
                              Results& results) {
  return Densify(sparse_indices, sparse_values, default_value, results[0]);
}

}  // namespace opforge::relay::kernels
