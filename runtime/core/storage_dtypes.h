// The numbers that the real dtypes without arithmetic stand for. Each element takes one byte.
//
//   uint8_t bits = EncodeStored(DType::kInt4, -3);  // 0x0D
//   DecodeStored(DType::kInt4, bits);               // -3.0

#ifndef OPFORGE_CORE_STORAGE_DTYPES_H_
#define OPFORGE_CORE_STORAGE_DTYPES_H_

#include <cstdint>

#include "opforge/core/dtype.h"

namespace opforge {

// Whether the functions below take `dtype`.
constexpr bool IsStoredOnly(DType dtype) { return IsReal(dtype) && !HasArithmetic(dtype); }

// Exact. Bits above the dtype's own are ignored.
double DecodeStored(DType dtype, uint8_t bits);

// Converts as ml_dtypes does. An integer is cut toward zero and wraps around. A float is rounded to
// the nearest, with ties to even (up for float8_e8m0fnu). What is too large becomes NaN or, in a
// format without one, the largest number.
uint8_t EncodeStored(DType dtype, double value);

// The least and the greatest finite number, to which a saturating cast clamps first.
double LowestStored(DType dtype);
double HighestStored(DType dtype);

}  // namespace opforge

#endif  // OPFORGE_CORE_STORAGE_DTYPES_H_
