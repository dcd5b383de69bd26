// What lets each loop be written for one layout and a few dtypes, yet serve them all.
//
//   const DType dtype = RealDType(data.dtype());
//   const LayoutOrder order = {attrs.layout, "NCHW"};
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
#include "ops/kernels/movement/elements.h"  // IWYU pragma: export
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/matmul.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {

// The layout that a tensor has, and the one without blocks in which a loop wants it.
struct LayoutOrder {
  bool channels_last() const { return plain.ends_with('C'); }

  std::string_view stored;
  std::string_view plain;
};

// For a loop that takes images of `rank` spatial axes with their channels first or last.
LayoutOrder ChannelsAtEitherEnd(std::string_view stored, int rank);

// The extents of the spatial axes of images in the plain layout.
inline std::span<const int64_t> SpatialExtents(const Tensor& images, const LayoutOrder& order) {
  return images.shape().subspan(order.channels_last() ? 1 : 2, images.rank() - 2);
}

// Returns an input in the plain layout and in `dtype`.
absl::StatusOr<Tensor> Stage(const Tensor& tensor, DType dtype, const LayoutOrder& order = {});

// Like Stage, but gives a null tensor for an input that was left out.
absl::StatusOr<Tensor> StageIfGiven(const Tensor* tensor, DType dtype,
                                    const LayoutOrder& order = {});

// Like Stage, but gives `size` copies of `fallback` for an input that was left out.
absl::StatusOr<Tensor> StageOrFill(const Tensor* tensor, DType dtype, int64_t size,
                                   double fallback);

// Like ReadIndices, but one that is negative or not below `end` is an error of the input `name`.
absl::StatusOr<Tensor> ReadIndicesBelow(std::string_view name, const Tensor& indices, int64_t end);

// Lets `compute` write the result in the plain layout and in `dtype`, unless it is empty.
absl::Status Produce(const Tensor& result, DType dtype, const LayoutOrder& order,
                     absl::FunctionRef<absl::Status(const Tensor&)> compute);

// `count` elements of an input and of a result, from element `first` on.
template <typename T>
struct Piece {
  int64_t first;
  int64_t count;
  const T* in;
  T* out;
};

inline constexpr int64_t kMostPiece = 8192;
// Elements that stay in the first-level cache from one step to the next.
inline constexpr int64_t kCachedPiece = 1024;

// Like Stage and Produce together, for a result with as many elements as `data`. It calls
// `compute`, on several threads, with pieces of `size` elements and a last one of the rest. They
// are converted to and from float or double within the cache, for which `size` may be at most
// kMostPiece. `cost` is the time that an element takes, in additions.
template <typename T>
void InPieces(const Tensor& data, int64_t size, int64_t cost, const Tensor& result,
              absl::FunctionRef<void(const Piece<T>&)> compute);

// The dtype for arithmetic with fractions: float32 for the floats that it holds, else float64.
DType RealDType(DType dtype);

// The dtype for sums, which holds every value: a RealDType, int64 or uint64. Convert narrow
// integers to it a piece at a time, as InBands does.
DType OrderedDType(DType dtype);
template <typename Body>
decltype(auto) DispatchOrdered(DType dtype, const Body& body) {
  if (dtype == DType::kInt64) return body.template operator()<int64_t>();
  if (dtype == DType::kUInt64) return body.template operator()<uint64_t>();
  return DispatchFloat(dtype, body);
}

// The product of `extents`, or an error if no tensor can be that large.
absl::StatusOr<int64_t> CountElements(std::initializer_list<int64_t> extents);

// The same elements, not copied, under another shape.
absl::StatusOr<Tensor> Reshaped(const Tensor& tensor, std::span<const int64_t> shape);

absl::StatusOr<Tensor> ScalarOf(double value, DType dtype);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_STAGING_H_
