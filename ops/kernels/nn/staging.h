// What lets each loop be written for one layout and a few dtypes, yet serve them all.
//
//   const DType dtype = RealDType(data.dtype());
//   const Order order = {attrs.layout, "NCHW"};
//   return Produce(result, dtype, order, [&](const Tensor& out) -> absl::Status {
//     OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype, order));
//     return DispatchFloat(dtype, [&]<typename T>() { return Compute<T>(in, out); });
//   });
//
// Nothing is copied where the layout and the dtype are already right.

#ifndef OPFORGE_OPS_KERNELS_NN_STAGING_H_
#define OPFORGE_OPS_KERNELS_NN_STAGING_H_

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/matmul.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::nn {

// The layout that a tensor has, and the one without blocks in which a loop wants it.
struct Order {
  std::string_view stored;
  std::string_view plain;
};

// Returns an input in the plain layout and in `dtype`.
absl::StatusOr<Tensor> Stage(const Tensor& tensor, DType dtype, const Order& order = {});

// Lets `compute` write the result in the plain layout and in `dtype`, unless it is empty.
absl::Status Produce(const Tensor& result, DType dtype, const Order& order,
                     absl::FunctionRef<absl::Status(const Tensor&)> compute);

// The dtype for arithmetic with fractions: float32 for the floats that it holds, else float64.
DType RealDType(DType dtype);
using kernels::DispatchFloat;

// The dtype for sums of products, which wrap around: a RealDType, int32 or int64.
using kernels::DispatchProduct;
using kernels::ProductDType;

// The dtype for comparisons and means, which holds every value: a RealDType, int64 or uint64.
DType OrderedDType(DType dtype);
template <typename Body>
decltype(auto) DispatchOrdered(DType dtype, const Body& body) {
  if (dtype == DType::kInt64) return body.template operator()<int64_t>();
  if (dtype == DType::kUInt64) return body.template operator()<uint64_t>();
  return DispatchFloat(dtype, body);
}

inline constexpr kernels::Plus kPlus;
inline constexpr kernels::Larger kLarger;

template <typename T>
T MultiplyAdd(T a, T b, T sum) {
  return kPlus(kernels::Times()(a, b), sum);
}

// A tensor seen as [outer, extent, inner] around one axis. All are 0 for an empty tensor.
struct AxisSplit {
  int64_t outer = 0;
  int64_t extent = 0;
  int64_t inner = 0;
};
// A negative `axis` counts from the end.
AxisSplit SplitAt(const Tensor& tensor, int64_t axis);

// The grain of a ParallelFor whose items each take about `work` simple operations.
inline int64_t GrainFor(int64_t work) {
  constexpr int64_t kWorkPerThread = 1 << 15;
  return kWorkPerThread / std::max<int64_t>(work, 1) + 1;
}

// The product of `extents`, or an error if no tensor can be that large.
absl::StatusOr<int64_t> CountElements(std::initializer_list<int64_t> extents);

// The same elements, not copied, under another shape.
absl::StatusOr<Tensor> Reshape(const Tensor& tensor, std::span<const int64_t> shape);

absl::StatusOr<Tensor> ScalarOf(double value, DType dtype);

// Never fails. It returns a status so that a kernel can end with it.
absl::Status FillZeros(const Tensor& result);

}  // namespace opforge::nn

#endif  // OPFORGE_OPS_KERNELS_NN_STAGING_H_
