#include "ops/onnx/files/names.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/strip.h"
#include "opforge/core/errors.h"

namespace opforge::onnx {
namespace {

// From code 1 on.
constexpr DType kByCode[] = {
    DType::kFloat32,      DType::kUInt8,          DType::kInt8,         DType::kUInt16,
    DType::kInt16,        DType::kInt32,          DType::kInt64,        DType::kString,
    DType::kBool,         DType::kFloat16,        DType::kFloat64,      DType::kUInt32,
    DType::kUInt64,       DType::kComplex64,      DType::kComplex128,   DType::kBFloat16,
    DType::kFloat8E4M3Fn, DType::kFloat8E4M3Fnuz, DType::kFloat8E5M2,   DType::kFloat8E5M2Fnuz,
    DType::kUInt4,        DType::kInt4,           DType::kFloat4E2M1Fn, DType::kFloat8E8M0Fnu,
    DType::kUInt2,        DType::kInt2,           DType::kFloat6E2M3Fn, DType::kFloat6E3M2Fn};
static_assert(std::size(kByCode) == kNumDTypes);

}  // namespace

std::string_view DomainOf(const OpSetDescriptor& op_set) {
  return op_set.onnx_domain != nullptr ? op_set.onnx_domain : op_set.name;
}

std::string_view OpTypeOf(const Op& op) {
  std::string_view rest = op.name();
  const bool has_prefix =
      absl::ConsumePrefix(&rest, op.op_set()->name) && absl::ConsumePrefix(&rest, ".");
  return has_prefix ? rest : op.name();
}

int32_t CodeOf(DType dtype) {
  return static_cast<int32_t>(std::ranges::find(kByCode, dtype) - kByCode) + 1;
}

absl::StatusOr<DType> DTypeOfCode(int64_t code) {
  if (code < 1 || code > kNumDTypes) return ValueError("ONNX has no dtype with the code ", code);
  return kByCode[code - 1];
}

}  // namespace opforge::onnx
