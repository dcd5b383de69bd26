// An op set as custom ops of ONNX Runtime, from version 1.24 on.
//
// The library of every set exports RegisterCustomOps, which calls this. So it is all that a program
// has to name:
//
//   Ort::SessionOptions options;
//   options.RegisterCustomOpsLibrary("out/llm/libllm_ops.so");

#ifndef OPFORGE_INTEROP_ONNX_RUNTIME_H_
#define OPFORGE_INTEROP_ONNX_RUNTIME_H_

#include "opforge/core/descriptor.h"

namespace opforge {

// Registers the newest form of each op that runs, and whose signature ONNX Runtime can express.
// The arguments are an OrtSessionOptions and an OrtApiBase, and the result is an OrtStatus or null.
void* RegisterWithOnnxRuntime(const OpSetDescriptor& op_set, void* options, const void* api_base);

}  // namespace opforge

#endif  // OPFORGE_INTEROP_ONNX_RUNTIME_H_
