#include "ops/kernels/qnn/quantize_loops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/scalar_ops.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/qnn/quantize_loops.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

// Divides as the narrow float `precision` would: the operands and the quotient are rounded to it.
void DivideIn(DType precision, const float* data, const float* scales, float* out, int64_t count) {
  constexpr int64_t kBlock = 512;
  HWY_ALIGN uint16_t narrow[kBlock];
  HWY_ALIGN float divisors[kBlock];
  for (int64_t first = 0; first < count; first += kBlock) {
    const int64_t size = std::min(kBlock, count - first);
    const auto round = [&](const float* from, float* to) {
      Convert(from, DType::kFloat32, narrow, precision, size);
      Convert(narrow, precision, to, DType::kFloat32, size);
    };
    float* quotients = out + first;
    round(data + first, quotients);
    round(scales + first, divisors);
    for (int64_t i = 0; i < size; ++i) quotients[i] /= divisors[i];
    round(quotients, quotients);
  }
}

template <Steps kSteps, typename T>
void Quantize(const void* const* inputs, void* output, int64_t count, const void* context) {
  const auto [range, precision] = *static_cast<const QuantizeContext*>(context);
  const T* data = static_cast<const T*>(inputs[0]);
  const T* scales = static_cast<const T*>(inputs[1]);
  const T* zero_points = static_cast<const T*>(inputs[2]);
  T* out = static_cast<T*>(output);
  const auto finish = [lowest = static_cast<T>(range.lowest),
                       highest = static_cast<T>(range.highest)](T steps, T zero_point) {
    if constexpr (kSteps == Steps::kUnrounded) {
      // Adding a zero would lose the sign of -0.
      steps = zero_point == 0 ? steps : steps + zero_point;
    } else {
      steps = kSteps == Steps::kHalvesAway ? RoundHalfAway(steps) : std::nearbyint(steps);
      steps = (IsNanValue(steps) ? 0 : steps) + zero_point;
    }
    steps = steps < lowest ? lowest : steps;
    return steps > highest ? highest : steps;
  };
  if constexpr (std::is_same_v<T, float>) {
    if (IsNarrowFloat(precision)) {
      DivideIn(precision, data, scales, out, count);
#pragma GCC ivdep
      for (int64_t i = 0; i < count; ++i) out[i] = finish(out[i], zero_points[i]);
      return;
    }
  }
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) out[i] = finish(data[i] / scales[i], zero_points[i]);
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
