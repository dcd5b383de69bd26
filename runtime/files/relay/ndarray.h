// TVM's binary form of a tensor, which its JSON and its parameter files both use.

#ifndef OPFORGE_FILES_RELAY_NDARRAY_H_
#define OPFORGE_FILES_RELAY_NDARRAY_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"

namespace opforge::files {

absl::StatusOr<Tensor> DecodeNdArray(std::string_view base64);
void AppendEncodedNdArray(const Tensor& tensor, std::string& out);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_RELAY_NDARRAY_H_
