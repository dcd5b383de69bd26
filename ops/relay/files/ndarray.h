// TVM's binary form of a tensor, which its JSON and its parameter files both use.

#ifndef OPFORGE_OPS_RELAY_FILES_NDARRAY_H_
#define OPFORGE_OPS_RELAY_FILES_NDARRAY_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"

namespace opforge::files {

// The first eight bytes of a parameter file.
inline constexpr std::string_view kParamsMagic = "\xB7\x9C\x04\x05\x4F\x8D\xE5\xF7";

absl::StatusOr<Tensor> DecodeNdArray(std::string_view base64);

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_NDARRAY_H_
