// Finding, filling and copying the elements of whole tensors, in any dtype.

#ifndef OPFORGE_OPS_KERNELS_MOVEMENT_ELEMENTS_H_
#define OPFORGE_OPS_KERNELS_MOVEMENT_ELEMENTS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/extents.h"

namespace opforge::kernels {

inline int ElementSize(const Tensor& tensor) { return SizeOf(tensor.dtype()); }

// The element at a row-major position.
inline const std::byte* At(const Tensor& tensor, int64_t position) {
  return tensor.data<std::byte>() + position * ElementSize(tensor);
}
inline std::byte* MutableAt(const Tensor& tensor, int64_t position) {
  return tensor.mutable_data<std::byte>() + position * ElementSize(tensor);
}

// One value, converted to some dtype.
class Element {
 public:
  Element(const void* value, DType from, DType to) { Convert(value, from, bytes_, to, 1); }
  Element(const Tensor& scalar, DType to) : Element(scalar.data(), scalar.dtype(), to) {}

  const std::byte* data() const { return bytes_; }

 private:
  alignas(8) std::byte bytes_[sizeof(WideElement)] = {};
};

// `value` has the dtype of `result`.
inline void FillWith(const Element& value, const Tensor& result) {
  Fill(value.data(), result.mutable_data(), result.size(), ElementSize(result));
}
// Never fails. It returns a status so that a kernel can end with it.
inline absl::Status FillWithZeros(const Tensor& result) {
  FillZero(result.mutable_data(), static_cast<int64_t>(result.byte_size()));
  return absl::OkStatus();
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

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MOVEMENT_ELEMENTS_H_
