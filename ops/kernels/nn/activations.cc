#include "ops/kernels/nn/activations.h"

#include <cmath>
#include <cstdint>
#include <numbers>

#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/vector_math.h"

// Highway compiles the loops of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/activations.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

template <typename T>
HWY_FLATTEN void ApplyCurve(Activation activation, Piece<T> piece) {
  const auto alpha = static_cast<T>(activation.alpha);
  const auto beta = static_cast<T>(activation.beta);
  T* const out = piece.out;
  const auto set_each = [&](const auto& value) HWY_ATTR {
#pragma GCC ivdep
    for (int64_t i = 0; i < piece.count; ++i) out[i] = value(piece.in[i]);
  };
  // Applies `function` to what has been set, and combines that with the input.
  const auto finish = [&](MathFunction function, const auto& combine) HWY_ATTR {
    ApplyMath(function, out, out, piece.count);
#pragma GCC ivdep
    for (int64_t i = 0; i < piece.count; ++i) out[i] = combine(piece.in[i], out[i]);
  };
  const auto ramp = [=](T x) {
    const T raised = x * alpha + beta < 0 ? 0 : x * alpha + beta;
    return raised > 1 ? 1 : raised;
  };
  const auto gate = [](T x, T odd) { return x * (odd + 1) * T{0.5}; };
  switch (activation.curve) {
    case Curve::kHardSigmoid:
      return set_each(ramp);
    case Curve::kHardSwish:
      return set_each([=](T x) { return x * ramp(x); });
    case Curve::kSoftsign:
      return set_each([](T x) { return x / (1 + std::abs(x)); });
    case Curve::kShrink:
      return set_each([=](T x) {
        const T high = x > alpha ? x - beta : 0;
        return x < -alpha ? x + beta : high;
      });
    case Curve::kElu:
      set_each([](T x) { return x < 0 ? x : 0; });
      return finish(MathFunction::kExp,
                    [=](T x, T power) { return beta * (x < 0 ? alpha * (power - 1) : x); });
    case Curve::kGelu:
      set_each([](T x) { return x / std::numbers::sqrt2_v<T>; });
      return finish(MathFunction::kErf, gate);
    case Curve::kGeluByTanh:
      set_each([](T x) {
        constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
        return (x + x * (x * x) * static_cast<T>(0.044715)) * static_cast<T>(kRootOfTwoOverPi);
      });
      return finish(MathFunction::kTanh, gate);
  }
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {
namespace {

template <typename T>
void ActivateAs(const Activation& activation, const Tensor& data, const Tensor& result) {
  HWY_EXPORT_T(Loops, ApplyCurve<T>);
  InPieces<T>(data, kCachedPiece, /*cost=*/2, result,
              [&](const Piece<T>& piece) { HWY_DYNAMIC_DISPATCH_T(Loops)(activation, piece); });
}

}  // namespace

absl::Status Activate(const Activation& activation, const Tensor& data, const Tensor& result) {
  DispatchFloat(RealDType(data.dtype()),
                [&]<typename T>() { ActivateAs<T>(activation, data, result); });
  return absl::OkStatus();
}

}  // namespace opforge::kernels
#endif
