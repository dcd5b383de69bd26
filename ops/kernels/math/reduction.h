// The ways to combine many elements into one. Each means what the op of its name documents.

#ifndef OPFORGE_OPS_KERNELS_MATH_REDUCTION_H_
#define OPFORGE_OPS_KERNELS_MATH_REDUCTION_H_

#include <cstdint>

namespace opforge::kernels {

enum class Reduction : uint8_t { kSum, kProd, kMean, kMax, kMin };

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_REDUCTION_H_
