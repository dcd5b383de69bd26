// Small steps that the kernels of several files take.

#ifndef OPS_KERNELS_TRANSFORM_COMMON_H_
#define OPS_KERNELS_TRANSFORM_COMMON_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/extents.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"

namespace opforge::relay::kernels {

using ::opforge::kernels::Convert;
using ::opforge::kernels::CopyAxes;
using ::opforge::kernels::CopyBytes;
using ::opforge::kernels::CopyStrided;
using ::opforge::kernels::CopyToDense;
using ::opforge::kernels::DenseStrides;
using ::opforge::kernels::DispatchSize;
using ::opforge::kernels::ElementAs;
using ::opforge::kernels::Extents;
using ::opforge::kernels::StretchedStrides;
using ::opforge::kernels::Volume;

// An axis that the rule has accepted, counted from the front.
inline size_t AxisIndex(int64_t axis, int rank) { return axis < 0 ? axis + rank : axis; }

inline int ElementSize(const Tensor& tensor) { return SizeOf(tensor.dtype()); }

// The element at a row-major position.
inline const std::byte* At(const Tensor& tensor, int64_t position) {
  return tensor.data<std::byte>() + position * ElementSize(tensor);
}
inline std::byte* MutableAt(const Tensor& tensor, int64_t position) {
  return tensor.mutable_data<std::byte>() + position * ElementSize(tensor);
}

// A shape seen as three axes: all before one, that one, and all after it.
struct AroundAxis {
  AroundAxis(std::span<const int64_t> shape, size_t axis)
      : outer(Volume(shape.first(axis))),
        size(shape[axis]),
        inner(Volume(shape.subspan(axis + 1))) {}

  int64_t outer;
  int64_t size;
  int64_t inner;
};

// One value, converted to some dtype.
class Element {
 public:
  Element(const void* value, DType from, DType to) { Convert(value, from, bytes_, to, 1); }
  Element(const Tensor& scalar, DType to) : Element(scalar.data(), scalar.dtype(), to) {}

  const std::byte* data() const { return bytes_; }

 private:
  alignas(8) std::byte bytes_[8] = {};
};

// `value` has the dtype of `result`.
inline void FillWith(const Element& value, const Tensor& result) {
  ::opforge::kernels::Fill(value.data(), result.mutable_data(), result.size(), ElementSize(result));
}
inline void FillWithZeros(const Tensor& result) {
  ::opforge::kernels::FillZero(result.mutable_data(), static_cast<int64_t>(result.byte_size()));
}
inline void CopyElements(const Tensor& data, const Tensor& result) {
  CopyBytes(data.data(), result.mutable_data(), static_cast<int64_t>(data.byte_size()));
}

// The elements of a short tensor of integers.
inline Extents IntegersOf(const Tensor& tensor) {
  Extents values(tensor.size());
  Convert(tensor.data(), tensor.dtype(), values.data(), DType::kInt64, tensor.size());
  return values;
}

}  // namespace opforge::relay::kernels

#endif  // OPS_KERNELS_TRANSFORM_COMMON_H_
