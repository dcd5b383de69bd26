// Tensors to and from DLPack.

#ifndef OPFORGE_EVAL_DLPACK_H_
#define OPFORGE_EVAL_DLPACK_H_

#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"

namespace opforge {

DLDataType ToDLPack(DType dtype);
absl::StatusOr<DType> FromDLPack(DLDataType dtype);

// Borrows the elements if they are dense, row-major and aligned, and copies them otherwise. Either
// way `deleter`, if there is one, is called once when they are no longer needed, on failure too.
absl::StatusOr<Tensor> FromDLPack(const DLTensor& source, Tensor::Deleter deleter, void* context);

// Takes over `source`, on failure too.
absl::StatusOr<Tensor> FromDLPack(DLManagedTensorVersioned* source);
absl::StatusOr<Tensor> FromDLPack(DLManagedTensor* source);

// Shares the elements until the caller, or whoever it passes the result to, calls its deleter.
DLManagedTensorVersioned* ToDLPack(Tensor tensor, bool read_only);
// The form before DLPack 1.0, which cannot say that a tensor is read-only.
DLManagedTensor* ToUnversionedDLPack(Tensor tensor);

}  // namespace opforge

#endif  // OPFORGE_EVAL_DLPACK_H_
