// The blocks in which GGUF files keep quantized weights. A block has a few scales and a fixed
// number of small integers, whose bits are spread over planes.

#ifndef OPFORGE_OPS_KERNELS_QNN_GGUF_BLOCKS_H_
#define OPFORGE_OPS_KERNELS_QNN_GGUF_BLOCKS_H_

#include <string_view>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

namespace opforge::kernels {

// Decodes the bytes of `blocks` into the floats of `result`, which has room for exactly that many.
// `format` is a name such as "q4_0". Those that look their values up in a trained codebook (iq1_*,
// iq2_* and iq3_*) are refused.
absl::Status DecodeGgufBlocks(const Tensor& blocks, std::string_view format, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_QNN_GGUF_BLOCKS_H_
