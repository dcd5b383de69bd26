// What each file of ONNX's kernels and C++ rules starts from.
//
// These files are adapters: they turn an op's inputs and fields into a call of the primitives in
// ops/kernels/, which this header lets them name without a namespace.

#ifndef OPFORGE_OPS_ONNX_ADAPTER_H_
#define OPFORGE_OPS_ONNX_ADAPTER_H_

#include "opforge/eval/kernel.h"          // IWYU pragma: export
#include "ops/kernels/support/extents.h"  // IWYU pragma: export

namespace opforge::onnx {

using namespace ::opforge::kernels;  // NOLINT(google-build-using-namespace)

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_ADAPTER_H_
