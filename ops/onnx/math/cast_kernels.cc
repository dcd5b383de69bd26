// The kernels that change a dtype.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "onnx/math/cast.decl.h"
#include "opforge/core/errors.h"
#include "opforge/core/storage_dtypes.h"
#include "ops/kernels/math/elementwise.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

// A float8_e8m0fnu is a power of two with no sign and no zero, stored as its biased exponent.
uint8_t PowerOfTwo(double value, const CastAttrs& attrs) {
  constexpr int kBias = 127;
  constexpr int kNan = 255;
  if (std::isnan(value)) return kNan;
  int exponent = value == 0 ? -2 * kBias : 2 * kBias;
  if (value != 0 && std::isfinite(value)) {
    const double fraction = std::frexp(std::abs(value), &exponent);
    using Mode = decltype(attrs.round_mode);
    const bool up = attrs.round_mode == Mode::kUp
                        ? fraction > 0.5
                        : attrs.round_mode == Mode::kNearest && fraction >= 0.75;
    if (!up) --exponent;
  }
  const int kept = std::clamp(exponent, -kBias, kBias);
  return attrs.saturate || kept == exponent ? kept + kBias : kNan;
}

void PowerOfTwoLoop(const void* const* inputs, void* output, int64_t count, const void* attrs) {
  const auto* values = static_cast<const double*>(inputs[0]);
  std::transform(values, values + count, static_cast<uint8_t*>(output), [&](double value) {
    return PowerOfTwo(value, *static_cast<const CastAttrs*>(attrs));
  });
}

// ONNX leaves a float outside the range undefined. Its reference, through ml_dtypes 0.7, gives 0.
void SmallIntegerLoop(const void* const* inputs, void* output, int64_t count, const void* attrs) {
  const DType to = static_cast<const CastAttrs*>(attrs)->to;
  const FiniteRange range = RangeOf(to);
  const auto* values = static_cast<const double*>(inputs[0]);
  std::transform(values, values + count, static_cast<uint8_t*>(output), [&](double value) {
    return EncodeStored(to, value > range.lowest - 1 && value < range.highest + 1 ? value : 0);
  });
}

}  // namespace

absl::Status Cast(const Tensor& input, const CastAttrs& attrs, Results& results) {
  const DType to = results[0].dtype();
  if (input.dtype() == to) return results.Share(0, input);
  const bool to_float = KindOf(to) == DTypeKind::kFloat;
  if (to == DType::kFloat8E8M0Fnu) {
    Map({{input, DType::kFloat64}}, {PowerOfTwoLoop, to, &attrs}, results[0]);
  } else if (KindOf(input.dtype()) == DTypeKind::kFloat && !to_float && BitsOf(to) < 8) {
    Map({{input, DType::kFloat64}}, {SmallIntegerLoop, to, &attrs}, results[0]);
  } else if (attrs.saturate && to_float && BitsOf(to) == 8) {
    SaturateInto(input, results[0]);
  } else {
    return MapCast(input, results[0]);
  }
  return absl::OkStatus();
}

absl::Status BitCast(const Tensor& input, const BitCastAttrs& attrs, Results& results) {
  if (attrs.to != DType::kBool) return results.Share(0, input);
  // A bool may hold no byte but 0 and 1.
  Convert(input.data(), DType::kUInt8, results[0].mutable_data(), DType::kBool, input.size());
  return absl::OkStatus();
}

}  // namespace opforge::onnx::kernels
