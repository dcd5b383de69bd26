// Conversion between dtypes, with the meaning that the op `cast` documents.
//
// A kernel that is written for float and double serves the narrow floats like this:
//
//   const DType dtype = ComputeDType(data.dtype());
//   OPFORGE_ASSIGN_OR_RETURN(Tensor input, CastTensor(data, dtype));
//   OPFORGE_ASSIGN_OR_RETURN(Tensor output, ScratchFor(results[0], dtype));
//   DispatchFloat(dtype, [&]<typename T>() { Run(input.data<T>(), output.mutable_data<T>()); });
//   CastInto(output, results[0]);
//
// When the dtype is already right, none of these steps allocates or copies.
//
// Every real dtype converts to every other. Those without arithmetic are encoded as in
// "opforge/core/storage_dtypes.h". To convert a complex number or a string throws.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_CONVERT_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_CONVERT_H_

#include <cstdint>

#include "opforge/core/errors.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/support/dispatch.h"

namespace opforge::kernels {

// Converts `count` elements on the calling thread. The two ranges must not overlap.
void Convert(const void* source, DType from, void* target, DType to, int64_t count);

// Converts the elements of `source` into `target`, which has as many. Does nothing if they are
// the same tensor.
void CastInto(const Tensor& source, const Tensor& target);

// The least and the greatest finite number of a real dtype, rounded to double.
struct FiniteRange {
  double lowest;
  double highest;
};
FiniteRange RangeOf(DType dtype);

// Like CastInto for tensors of one shape, but whatever is beyond the range of `target` becomes its
// nearest end. A NaN is converted as usual.
void SaturateInto(const Tensor& source, const Tensor& target);

// `tensor` itself if it has `dtype`, otherwise a converted copy.
absl::StatusOr<Tensor> CastTensor(const Tensor& tensor, DType dtype);

// `result` itself if it has `dtype`, otherwise an uninitialised tensor of its shape.
absl::StatusOr<Tensor> ScratchFor(const Tensor& result, DType dtype);

// The elements as int64. One that is too large becomes the largest int64, so that it stays out of
// every range and cannot pass for a negative index.
absl::StatusOr<Tensor> ReadIndices(const Tensor& indices);

// One element, converted to T.
template <typename T>
T ElementAs(const Tensor& tensor, int64_t index = 0) {
  T value;
  Convert(tensor.data<char>() + index * SizeOf(tensor.dtype()), tensor.dtype(), &value,
          DTypeOf<T>(), 1);
  return value;
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_CONVERT_H_
