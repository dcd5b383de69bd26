// The dtypes that kernels compute in, beyond the dispatch of "opforge/core/dtype_dispatch.h".
//
// C++ has no type for the narrow floats (float16, bfloat16, float8). They are computed as float,
// so convert the elements to ComputeDType first: see convert.h.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_DISPATCH_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_DISPATCH_H_

#include <cstdint>
#include <type_traits>

#include "opforge/core/dtype.h"
#include "opforge/core/dtype_dispatch.h"  // IWYU pragma: export

namespace opforge::kernels {

// The dtype that arithmetic on `dtype` is done in: float32 for a narrow float, otherwise itself.
// Like the dispatch, it throws if there is none.
constexpr DType ComputeDType(DType dtype) {
  if (!HasArithmetic(dtype)) RefuseDType(dtype);
  return IsNarrowFloat(dtype) ? DType::kFloat32 : dtype;
}

template <typename T>
constexpr DType DTypeOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::kBool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::kFloat32 : DType::kFloat64;
  } else if constexpr (std::is_signed_v<T>) {
    constexpr DType kBySize[] = {DType::kInt8, DType::kInt16, DType::kInt32, {}, DType::kInt64};
    return kBySize[sizeof(T) / 2];
  } else {
    constexpr DType kBySize[] = {DType::kUInt8, DType::kUInt16, DType::kUInt32, {}, DType::kUInt64};
    return kBySize[sizeof(T) / 2];
  }
}

// An element of 16 bytes: a complex128, or the view of a string.
struct WideElement {
  uint64_t low;
  uint64_t high;
};

// Like DispatchSize, for code that only moves elements. It takes every dtype.
template <typename Body>
decltype(auto) DispatchElement(DType dtype, Body&& body) {
  if (SizeOf(dtype) == sizeof(WideElement)) return body.template operator()<WideElement>();
  return DispatchSize(dtype, body);
}

// Like DispatchNumber, but every integer is unsigned. Sums and products that wrap around have the
// same bits either way, so one copy of the code serves both.
template <typename Body>
decltype(auto) DispatchWrapping(DType dtype, Body&& body) {
  if (KindOf(dtype) == DTypeKind::kFloat) return DispatchFloat(dtype, body);
  return DispatchSize(ComputeDType(dtype), body);
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_DISPATCH_H_
