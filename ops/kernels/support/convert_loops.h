// The vector loops that convert.cc builds every conversion from.

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_CONVERT_LOOPS_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_CONVERT_LOOPS_H_

#include <cstdint>

#include "opforge/core/dtype.h"

namespace opforge::kernels {

// Converts between two different dtypes. If one is a narrow float, the other must be float32.
void ConvertDirectly(const void* source, DType from, void* target, DType to, int64_t count);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_CONVERT_LOOPS_H_
