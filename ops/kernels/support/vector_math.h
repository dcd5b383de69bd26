// Exponentials, logarithms and their like on arrays of floats, with vector instructions.
//
//   ApplyMath(MathFunction::kExp, row, row, length);
//
// Results are within a few units in the last place. NaN, infinities and arguments outside a
// function's domain give what <cmath> gives.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_VECTOR_MATH_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_VECTOR_MATH_H_

#include <cstdint>

namespace opforge::kernels {

enum class MathFunction : uint8_t {
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kLog2,
  kLog10,
  kSigmoid,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
};

// Sets out[i] = function(in[i]), on the calling thread. `out` may be `in`.
void ApplyMath(MathFunction function, const float* in, float* out, int64_t count);
void ApplyMath(MathFunction function, const double* in, double* out, int64_t count);

// Sets out[i] = pow(base[i], exponent[i]), on the calling thread. `out` may be either input.
void ApplyPower(const float* base, const float* exponent, float* out, int64_t count);
void ApplyPower(const double* base, const double* exponent, double* out, int64_t count);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_VECTOR_MATH_H_
