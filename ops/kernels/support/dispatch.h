// From a DType, known at run time, to a C++ type.
//
//   DispatchNumber(data.dtype(), [&]<typename T>() {
//     std::fill_n(result.mutable_data<T>(), result.size(), T{1});
//   });
//
// C++ has no type for the narrow floats (float16, bfloat16, float8). They are computed as float,
// so convert the elements to ComputeDType first: see convert.h.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_DISPATCH_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_DISPATCH_H_

#include <cstdint>
#include <type_traits>

#include "opforge/core/dtype.h"

namespace opforge::kernels {

constexpr bool IsNarrowFloat(DType dtype) {
  return KindOf(dtype) == DTypeKind::kFloat && SizeOf(dtype) < 4;
}

// The dtype that arithmetic on `dtype` is done in: float32 for a narrow float, otherwise itself.
constexpr DType ComputeDType(DType dtype) { return IsNarrowFloat(dtype) ? DType::kFloat32 : dtype; }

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

// Each function below returns `body.operator()<T>()`.

// T is double for float64, and float for the other floats.
template <typename Body>
decltype(auto) DispatchFloat(DType dtype, Body&& body) {
  if (dtype == DType::kFloat64) return body.template operator()<double>();
  return body.template operator()<float>();
}

// T is the unsigned integer of the same size, for code that only moves elements or works on bits.
template <typename Body>
decltype(auto) DispatchSize(DType dtype, Body&& body) {
  switch (SizeOf(dtype)) {
    case 1:
      return body.template operator()<uint8_t>();
    case 2:
      return body.template operator()<uint16_t>();
    case 4:
      return body.template operator()<uint32_t>();
    default:
      return body.template operator()<uint64_t>();
  }
}

// T is one of the eight integer types. For bool it is uint8_t, which holds 0 or 1.
template <typename Body>
decltype(auto) DispatchInteger(DType dtype, Body&& body) {
  return DispatchSize(dtype, [&]<typename T>() -> decltype(auto) {
    if (KindOf(dtype) == DTypeKind::kInt) return body.template operator()<std::make_signed_t<T>>();
    return body.template operator()<T>();
  });
}

// Takes any dtype. T is as for DispatchFloat or DispatchInteger.
template <typename Body>
decltype(auto) DispatchNumber(DType dtype, Body&& body) {
  if (KindOf(dtype) == DTypeKind::kFloat) return DispatchFloat(dtype, body);
  return DispatchInteger(dtype, body);
}

// Like DispatchNumber, but every integer is unsigned. Sums and products that wrap around have the
// same bits either way, so one copy of the code serves both.
template <typename Body>
decltype(auto) DispatchWrapping(DType dtype, Body&& body) {
  if (KindOf(dtype) == DTypeKind::kFloat) return DispatchFloat(dtype, body);
  return DispatchSize(dtype, body);
}

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_DISPATCH_H_
