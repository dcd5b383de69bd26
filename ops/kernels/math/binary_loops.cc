#include "ops/kernels/math/binary_loops.h"

#include <cstdint>
#include <functional>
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

template <typename T>
void PowerLoop(const void* const* inputs, void* output, int64_t count, const void* /*context*/) {
  ApplyPower(static_cast<const T*>(inputs[0]), static_cast<const T*>(inputs[1]),
             static_cast<T*>(output), count);
}

template <typename Op>
constexpr auto kArithmetic = []<typename T>() -> MapFunction { return Loop<Op, T, T>; };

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
      return slow(DispatchNumber(dtype, kArithmetic<FloorQuotient>));
    case BinaryOp::kTruncDivide:
      if (KindOf(dtype) != DTypeKind::kFloat) return FindBinaryLoop(BinaryOp::kDivide, dtype);
      return cheap(DispatchFloat(dtype, kArithmetic<TruncQuotient>));
    case BinaryOp::kFloorMod:
      return slow(DispatchNumber(dtype, kArithmetic<FloorRemainder>));
    case BinaryOp::kTruncMod:
      return slow(DispatchNumber(dtype, kArithmetic<TruncRemainder>));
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
