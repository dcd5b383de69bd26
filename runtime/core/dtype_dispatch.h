// From a DType, known at run time, to a C++ type.
//
//   DispatchNumber(data.dtype(), [&]<typename T>() {
//     std::fill_n(result.mutable_data<T>(), result.size(), T{1});
//   });
//
// Each function returns `body.operator()<T>()`. For a dtype that it has no T for, it throws
// std::invalid_argument, which the evaluator reports as an error of the op.

#ifndef OPFORGE_CORE_DTYPE_DISPATCH_H_
#define OPFORGE_CORE_DTYPE_DISPATCH_H_

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "opforge/core/dtype.h"
#include "opforge/core/narrow_float.h"

namespace opforge {

[[noreturn, gnu::cold, gnu::noinline]] inline void RefuseDType(DType dtype) {
  throw std::invalid_argument("this cannot be computed on elements of dtype " +
                              std::string(NameOf(dtype)));
}

// Whether it is a float that has arithmetic but no type in C++, such as float16.
constexpr bool IsNarrowFloat(DType dtype) {
  return HasArithmetic(dtype) && KindOf(dtype) == DTypeKind::kFloat && SizeOf(dtype) < 4;
}

// T is double for float64, and float for float32 and the narrow floats.
template <typename Body>
decltype(auto) DispatchFloat(DType dtype, Body&& body) {
  if (dtype == DType::kFloat64) return body.template operator()<double>();
  if (!HasArithmetic(dtype)) RefuseDType(dtype);
  return body.template operator()<float>();
}

// T is the unsigned integer of the same size, for code that works on bits.
template <typename Body>
decltype(auto) DispatchSize(DType dtype, Body&& body) {
  switch (SizeOf(dtype)) {
    case 1:
      return body.template operator()<uint8_t>();
    case 2:
      return body.template operator()<uint16_t>();
    case 4:
      return body.template operator()<uint32_t>();
    case 8:
      return body.template operator()<uint64_t>();
    default:
      RefuseDType(dtype);
  }
}

// T is one of the eight integer types. For bool it is uint8_t, which holds 0 or 1.
template <typename Body>
decltype(auto) DispatchInteger(DType dtype, Body&& body) {
  if (!HasArithmetic(dtype)) RefuseDType(dtype);
  return DispatchSize(dtype, [&]<typename T>() -> decltype(auto) {
    if (KindOf(dtype) == DTypeKind::kInt) return body.template operator()<std::make_signed_t<T>>();
    return body.template operator()<T>();
  });
}

// Takes any dtype with arithmetic. T is as for DispatchFloat or DispatchInteger.
template <typename Body>
decltype(auto) DispatchNumber(DType dtype, Body&& body) {
  if (KindOf(dtype) == DTypeKind::kFloat) return DispatchFloat(dtype, body);
  return DispatchInteger(dtype, body);
}

// Like DispatchNumber, but T is bool for bool, and the NarrowFloat of a narrow float.
template <typename Body>
decltype(auto) DispatchDType(DType dtype, Body&& body) {
  if (dtype == DType::kBool) return body.template operator()<bool>();
  if (IsNarrowFloat(dtype)) return DispatchNarrowFloat(dtype, body);
  return DispatchNumber(dtype, body);
}

}  // namespace opforge

#endif  // OPFORGE_CORE_DTYPE_DISPATCH_H_
