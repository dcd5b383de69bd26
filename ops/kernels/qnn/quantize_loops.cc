#include "ops/kernels/qnn/quantize_loops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/qnn/quantize_loops.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

float RoundedTo(DType precision, double value) {
  return DispatchNarrowFloat(precision, [&]<typename Format>() {
    return Format::ToFloat(Format::FromFloat(static_cast<float>(value)));
  });
}

template <Steps kSteps, typename T>
void Quantize(const void* const* inputs, void* output, int64_t count, const void* context) {
  const auto [range, precision] = *static_cast<const QuantizeContext*>(context);
  const T* data = static_cast<const T*>(inputs[0]);
  const T* scales = static_cast<const T*>(inputs[1]);
  const T* zero_points = static_cast<const T*>(inputs[2]);
  T* HWY_RESTRICT out = static_cast<T*>(output);
  if (IsNarrowFloat(precision)) {
    for (int64_t i = 0; i < count; ++i) {
      out[i] =
          RoundedTo(precision, RoundedTo(precision, data[i]) / RoundedTo(precision, scales[i]));
    }
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = data[i] / scales[i];
  }
  const auto lowest = static_cast<T>(range.lowest);
  const auto highest = static_cast<T>(range.highest);
  for (int64_t i = 0; i < count; ++i) {
    T steps = out[i];
    if constexpr (kSteps == Steps::kUnrounded) {
      // Adding a zero would lose the sign of -0.
      steps = zero_points[i] == 0 ? steps : steps + zero_points[i];
    } else {
      steps = kSteps == Steps::kHalvesAway ? RoundHalfAway(steps) : std::nearbyint(steps);
      steps = (IsNanValue(steps) ? 0 : steps) + zero_points[i];
    }
    steps = steps < lowest ? lowest : steps;
    out[i] = steps > highest ? highest : steps;
  }
}

template <typename T>
void Dequantize(const void* const* inputs, void* output, int64_t count, const void* context) {
  const float limit = *static_cast<const float*>(context);
  const T* data = static_cast<const T*>(inputs[0]);
  const auto* scales = static_cast<const float*>(inputs[1]);
  const T* zero_points = static_cast<const T*>(inputs[2]);
  auto* HWY_RESTRICT out = static_cast<float*>(output);
  for (int64_t i = 0; i < count; ++i) {
    float real = static_cast<float>(data[i] - zero_points[i]) * scales[i];
    real = real < -limit ? -limit : real;
    out[i] = real > limit ? limit : real;
  }
}

MapFunction ChooseQuantize(Steps steps, DType dtype) {
  return DispatchFloat(dtype, [&]<typename T>() {
    if (steps == Steps::kHalvesAway) return &Quantize<Steps::kHalvesAway, T>;
    return steps == Steps::kUnrounded ? &Quantize<Steps::kUnrounded, T>
                                      : &Quantize<Steps::kHalvesToEven, T>;
  });
}

MapFunction ChooseDequantize(DType dtype) {
  return DispatchFloat(dtype, []<typename T>() { return &Dequantize<T>; });
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(ChooseQuantize);
HWY_EXPORT(ChooseDequantize);

MapFunction QuantizeLoop(Steps steps, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(ChooseQuantize)(steps, dtype);
}

MapFunction DequantizeLoop(DType dtype) { return HWY_DYNAMIC_DISPATCH(ChooseDequantize)(dtype); }

}  // namespace opforge::kernels
#endif
