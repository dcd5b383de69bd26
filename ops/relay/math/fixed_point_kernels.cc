// The kernels of fixed_point_multiply and its per-axis form.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "opforge/core/errors.h"
#include "ops/kernels/math/fixed_point.h"
#include "ops/kernels/support/map.h"
#include "ops/relay/adapter.h"
#include "relay/math/fixed_point.decl.h"

namespace opforge::relay::kernels {
namespace {

constexpr int kMaxShift = 62;

struct OneFactor {
  IntegerRange range;
  int32_t multiplier;
  int32_t shift;
};

void ScaleAll(const void* const* inputs, void* output, int64_t count, const void* context) {
  const OneFactor factor = *static_cast<const OneFactor*>(context);
  const auto* data = static_cast<const int64_t*>(inputs[0]);
  for (int64_t i = 0; i < count; ++i) {
    static_cast<int64_t*>(output)[i] = factor.range.Clamp(
        ScaleFixedPoint(data[i], factor.multiplier, factor.shift, Halves::kUpward));
  }
}

struct ManyFactors {
  IntegerRange range;
  bool shifts_left;
};

void ScaleEach(const void* const* inputs, void* output, int64_t count, const void* context) {
  const ManyFactors factors = *static_cast<const ManyFactors*>(context);
  const auto* data = static_cast<const int64_t*>(inputs[0]);
  const auto* multipliers = static_cast<const int32_t*>(inputs[1]);
  const auto* left = static_cast<const int32_t*>(inputs[2]);
  const auto* right = static_cast<const int32_t*>(inputs[3]);
  for (int64_t i = 0; i < count; ++i) {
    const int shift = (factors.shifts_left ? left[i] : 0) - right[i];
    static_cast<int64_t*>(output)[i] =
        factors.range.Clamp(ScaleFixedPoint(data[i], multipliers[i], shift, Halves::kUpward));
  }
}

absl::Status CheckShifts(std::string_view name, const Tensor& shifts) {
  for (const int32_t shift : std::span(shifts.data<int32_t>(), shifts.size())) {
    if (shift < 0 || shift > kMaxShift) {
      return ValueError(name, " holds ", shift, ", but a shift must be from 0 to ", kMaxShift);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status FixedPointMultiply(const Tensor& data, const FixedPointMultiplyAttrs& attrs,
                                Results& results) {
  const OneFactor factor{IntegerRange(data.dtype()), attrs.multiplier, attrs.shift};
  Map({{data, DType::kInt64}}, {ScaleAll, DType::kInt64, &factor, /*cost=*/8}, results[0]);
  return absl::OkStatus();
}

absl::Status FixedPointMultiplyPerAxis(const Tensor& data, const Tensor& fp_multiplier,
                                       const Tensor& left_shift, const Tensor& right_shift,
                                       const FixedPointMultiplyPerAxisAttrs& attrs,
                                       Results& results) {
  if (attrs.is_lshift_required) OPFORGE_RETURN_IF_ERROR(CheckShifts("left_shift", left_shift));
  OPFORGE_RETURN_IF_ERROR(CheckShifts("right_shift", right_shift));
  std::vector<int64_t> axes = attrs.axes;
  for (int64_t& axis : axes) axis += axis < 0 ? data.rank() : 0;
  const ManyFactors factors{IntegerRange(data.dtype()), attrs.is_lshift_required};
  Map({{data, DType::kInt64},
       {fp_multiplier, DType::kInt32, axes},
       {left_shift, DType::kInt32, axes},
       {right_shift, DType::kInt32, axes}},
      {ScaleEach, DType::kInt64, &factors, /*cost=*/8}, results[0]);
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
