#include "ops/kernels/math/binary_loops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include "ops/kernels/math/binary_ops.h"
#include "ops/kernels/support/dispatch.h"
#include "ops/kernels/support/scalar_ops.h"
#include "ops/kernels/support/vector_math.h"

// Highway compiles the rest of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/math/binary_loops.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

template <typename Op, typename T, typename Result>
HWY_FLATTEN void Loop(const void* const* inputs, void* output, int64_t count,
                      const void* /*context*/) {
  const T* a = static_cast<const T*>(inputs[0]);
  const T* b = static_cast<const T*>(inputs[1]);
  auto* out = static_cast<Result*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<Result>(Op()(a[i], b[i]));
}

// a - whole * b for a whole number, which is not rounded if T can hold it. NaN if this CPU has no
// quick way to that.
template <typename T>
HWY_INLINE T LessMultiple(T a, T whole, T b) {
  if constexpr (HWY_NATIVE_FMA) return std::fma(-whole, b, a);
  if constexpr (sizeof(T) == 4) return static_cast<T>(a - double{whole} * b);
  return std::numeric_limits<T>::quiet_NaN();
}

// std::fmod is slow, and only needed where the quotient is huge or an operand is not finite.
template <typename T>
HWY_NOINLINE void FindRemainders(const T* a, const T* b, T* HWY_RESTRICT out, int64_t count) {
  using Limits = std::numeric_limits<T>;
  int missed = 0;
  for (int64_t i = 0; i < count; ++i) {
    const T divisor = std::abs(b[i]);
    const T quotient = std::abs(a[i]) / divisor;
    // This is negative if the division rounded up to a whole number.
    const T rest = LessMultiple(std::abs(a[i]), std::trunc(quotient), divisor);
    const T remainder = std::copysign(rest + (rest < 0 ? divisor : T{0}), a[i]);
    out[i] = quotient < 1 / Limits::epsilon() ? remainder : Limits::quiet_NaN();
    missed |= IsNanValue(out[i]) ? 1 : 0;
  }
  for (int64_t i = 0; missed != 0 && i < count; ++i) {
    if (IsNanValue(out[i])) out[i] = TruncRemainder()(a[i], b[i]);
  }
}

template <typename Op, typename T>
HWY_FLATTEN void RemainderLoop(const void* const* inputs, void* output, int64_t count,
                               const void* /*context*/) {
  constexpr int64_t kBlock = 512;
  const T* a = static_cast<const T*>(inputs[0]);
  const T* b = static_cast<const T*>(inputs[1]);
  T* out = static_cast<T*>(output);
  for (int64_t first = 0; first < count; first += kBlock) {
    const int64_t end = std::min(first + kBlock, count);
    FindRemainders(a + first, b + first, out + first, end - first);
    if constexpr (!std::is_same_v<Op, TruncRemainder>) {
#pragma GCC ivdep
      for (int64_t i = first; i < end; ++i) out[i] = Op()(a[i], b[i], out[i]);
    }
  }
}

template <typename T>
void PowerLoop(const void* const* inputs, void* output, int64_t count, const void* /*context*/) {
  ApplyPower(static_cast<const T*>(inputs[0]), static_cast<const T*>(inputs[1]),
             static_cast<T*>(output), count);
}

template <typename Op>
constexpr auto kArithmetic = []<typename T>() -> MapFunction { return Loop<Op, T, T>; };

template <typename Op>
constexpr auto kByRemainder = []<typename T>() -> MapFunction {
  if constexpr (std::is_floating_point_v<T>) {
    return RemainderLoop<Op, T>;
  } else {
    return Loop<Op, T, T>;
  }
};

template <typename Op>
constexpr auto kPredicate = []<typename T>() -> MapFunction { return Loop<Op, T, uint8_t>; };

MapLoop FindBinaryLoop(BinaryOp op, DType dtype) {
  const auto cheap = [&](MapFunction run) { return MapLoop{.run = run, .output = dtype}; };
  const auto slow = [&](MapFunction run) {
    return MapLoop{.run = run, .output = dtype, .cost = 8};
  };
  const auto test = [](MapFunction run) { return MapLoop{.run = run, .output = DType::kBool}; };
  switch (op) {
    case BinaryOp::kAdd:
      if (dtype == DType::kBool) return FindBinaryLoop(BinaryOp::kBitwiseOr, dtype);
      return cheap(DispatchWrapping(dtype, kArithmetic<Plus>));
    case BinaryOp::kSubtract:
      return cheap(DispatchWrapping(dtype, kArithmetic<Minus>));
    case BinaryOp::kMultiply:
      return cheap(DispatchWrapping(dtype, kArithmetic<Times>));
    case BinaryOp::kPower:
      if (KindOf(dtype) != DTypeKind::kFloat) {
        return slow(DispatchInteger(dtype, kArithmetic<IntegerPower>));
      }
      return slow(dtype == DType::kFloat64 ? PowerLoop<double> : PowerLoop<float>);
    case BinaryOp::kMaximum:
      return cheap(DispatchNumber(dtype, kArithmetic<Larger>));
    case BinaryOp::kMinimum:
      return cheap(DispatchNumber(dtype, kArithmetic<Smaller>));
    case BinaryOp::kDivide:
      return cheap(DispatchNumber(dtype, kArithmetic<Quotient>));
    case BinaryOp::kFloorDivide:
      return slow(DispatchNumber(dtype, kByRemainder<FloorQuotient>));
    case BinaryOp::kTruncDivide:
      if (KindOf(dtype) != DTypeKind::kFloat) return FindBinaryLoop(BinaryOp::kDivide, dtype);
      return cheap(DispatchFloat(dtype, kArithmetic<TruncQuotient>));
    case BinaryOp::kFloorMod:
      return slow(DispatchNumber(dtype, kByRemainder<FloorRemainder>));
    case BinaryOp::kTruncMod:
      return slow(DispatchNumber(dtype, kByRemainder<TruncRemainder>));
    case BinaryOp::kEqual:
      return test(DispatchWrapping(dtype, kPredicate<std::equal_to<>>));
    case BinaryOp::kNotEqual:
      return test(DispatchWrapping(dtype, kPredicate<std::not_equal_to<>>));
    case BinaryOp::kLess:
      return test(DispatchNumber(dtype, kPredicate<std::less<>>));
    case BinaryOp::kLessEqual:
      return test(DispatchNumber(dtype, kPredicate<std::less_equal<>>));
    case BinaryOp::kBitwiseAnd:
      return cheap(DispatchSize(dtype, kArithmetic<std::bit_and<>>));
    case BinaryOp::kBitwiseOr:
      return cheap(DispatchSize(dtype, kArithmetic<std::bit_or<>>));
    case BinaryOp::kBitwiseXor:
      return cheap(DispatchSize(dtype, kArithmetic<std::bit_xor<>>));
    case BinaryOp::kLeftShift:
      return cheap(DispatchSize(dtype, kArithmetic<ShiftLeft>));
    case BinaryOp::kRightShift:
      return cheap(DispatchInteger(dtype, kArithmetic<ShiftRight>));
  }
  HWY_UNREACHABLE;
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {

HWY_EXPORT(FindBinaryLoop);

MapLoop BinaryLoop(BinaryOp op, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindBinaryLoop)(op, dtype);
}

}  // namespace opforge::kernels
#endif
