// The kernels that combine or compare the elements along some axes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "onnx/math/cumulative.decl.h"
#include "onnx/math/reduce.decl.h"
#include "onnx/math/selection.decl.h"
#include "onnx/math/softmax.decl.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/math/reduce.h"
#include "ops/kernels/math/scan.h"
#include "ops/kernels/math/sort.h"
#include "ops/kernels/movement/copies.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/nn/rows.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

absl::Status ReduceOver(Reduction reduction, const Tensor& data, const Tensor* axes,
                        const ReduceAttrs& attrs, Results& results) {
  AxisSet listed = 0;
  for (const int64_t axis : axes != nullptr ? IntegersOf(*axes) : Extents()) {
    listed |= AxisBit(static_cast<int64_t>(AxisIndex(axis, data.rank())));
  }
  if (listed == 0 && attrs.noop_with_empty_axes) return results.Share(0, data);
  return Reduce(reduction, data, listed == 0 ? ~AxisSet{0} : listed, results[0]);
}

absl::Status FindAlong(Reduction reduction, const Tensor& data, const ArgReduceAttrs& attrs,
                       const Tensor& result) {
  const auto axis = static_cast<int>(AxisIndex(attrs.axis, data.rank()));
  if (result.size() > 0 && data.dim(axis) > std::numeric_limits<int32_t>::max()) {
    return ValueError("cannot search an axis of ", data.dim(axis), " elements");
  }
  OPFORGE_ASSIGN_OR_RETURN(const Tensor positions, ScratchFor(result, DType::kInt32));
  OPFORGE_RETURN_IF_ERROR(
      FindExtremes(reduction, data, AxisBit(axis), attrs.select_last_index, positions));
  CastInto(positions, result);
  return absl::OkStatus();
}

absl::Status Accumulate(Reduction reduction, const Tensor& x, int64_t axis,
                        const CumulativeAttrs& attrs, const Tensor& result) {
  if (!attrs.reverse) return Scan(reduction, x, axis, attrs.exclusive, result);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor totals, Tensor::Allocate(x.type()));
  OPFORGE_RETURN_IF_ERROR(Flip(x, axis, result));
  OPFORGE_RETURN_IF_ERROR(Scan(reduction, result, axis, attrs.exclusive, totals));
  return Flip(totals, axis, result);
}

// log(exp(a) + exp(b))
double AddExponentials(double a, double b) {
  if (a == b) return a + std::numbers::ln2;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

}  // namespace

#define OPFORGE_REDUCTION(Name)                                                               \
  absl::Status Reduce##Name(const Tensor& data, const Tensor* axes, const ReduceAttrs& attrs, \
                            Results& results) {                                               \
    return ReduceOver(Reduction::k##Name, data, axes, attrs, results);                        \
  }

OPFORGE_REDUCTION(Sum)
OPFORGE_REDUCTION(Prod)
OPFORGE_REDUCTION(Mean)
OPFORGE_REDUCTION(Max)
OPFORGE_REDUCTION(Min)

absl::Status ArgMax(const Tensor& data, const ArgReduceAttrs& attrs, Results& results) {
  return FindAlong(Reduction::kMax, data, attrs, results[0]);
}

absl::Status ArgMin(const Tensor& data, const ArgReduceAttrs& attrs, Results& results) {
  return FindAlong(Reduction::kMin, data, attrs, results[0]);
}

absl::Status CumSum(const Tensor& x, const Tensor& axis, const CumulativeAttrs& attrs,
                    Results& results) {
  return Accumulate(Reduction::kSum, x, ElementAs<int64_t>(axis), attrs, results[0]);
}

absl::Status CumProd(const Tensor& x, const Tensor& axis, const CumulativeAttrs& attrs,
                     Results& results) {
  return Accumulate(Reduction::kProd, x, ElementAs<int64_t>(axis), attrs, results[0]);
}

absl::Status LogCumSumExp(const Tensor& x, const LogCumSumExpAttrs& attrs, Results& results) {
  if (x.size() == 0) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor totals, ScratchFor(results[0], DType::kFloat64));
  CastInto(x, totals);
  const AxisSplit lines = SplitAt(x, attrs.axis);
  ParallelFor(lines.num_lines(), GrainFor(32 * lines.extent), [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line) {
      double* at = totals.mutable_data<double>() + lines.line_start(line);
      for (int64_t i = 1; i < lines.extent; ++i, at += lines.inner) {
        at[lines.inner] = AddExponentials(at[0], at[lines.inner]);
      }
    }
  });
  CastInto(totals, results[0]);
  return absl::OkStatus();
}

absl::Status Softmax(const Tensor& input, const SoftmaxAttrs& attrs, Results& results) {
  return SoftmaxRows(input, RowsAlong(input, attrs.axis), results[0]);
}

absl::Status LogSoftmax(const Tensor& input, const SoftmaxAttrs& attrs, Results& results) {
  return LogSoftmaxRows(input, RowsAlong(input, attrs.axis), results[0]);
}

absl::Status TopK(const Tensor& x, const Tensor& /*k*/, const TopKAttrs& attrs, Results& results) {
  return SortLines(x, attrs.axis, /*ascending=*/!attrs.largest, &results[0], &results[1]);
}

}  // namespace opforge::onnx::kernels
