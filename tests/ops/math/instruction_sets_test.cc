// The Python tests compare the kernels with NumPy, on the CPU's best instruction set. These check
// that the other sets give the same answers, and they feed extreme values to the sanitizers.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "opforge/core/narrow_float.h"
#include "ops/kernels/math/binary_loops.h"
#include "ops/kernels/math/elementwise.h"
#include "ops/kernels/math/random.h"
#include "ops/kernels/math/reduce.h"
#include "ops/kernels/math/scan.h"
#include "ops/kernels/math/sort.h"
#include "ops/kernels/math/unary_loops.h"
#include "ops/kernels/nn/activations.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/qnn/quantize.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/vector_math.h"
#include "tests/ops/math/every_target.h"

namespace opforge::kernels {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A square in which each row holds the same extreme values, or each column if `transposed`.
Tensor EdgeValues(DType dtype, bool transposed = false) {
  std::vector<double> values = {0, std::nan("")};
  for (const double magnitude :
       {1e-310, 1e-40, 0.3,  0.5,   1.0, 2.0, 2.5,  7.0,  8.0,   31.0,
        32.0,   64.0,  95.0, 720.0, 3e4, 1e9, 1e15, 3e38, 1e308, kInfinity}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  const auto side = std::ssize(values);
  const Tensor square = Blank({side, side}, DType::kFloat64);
  for (int64_t i = 0; i < side * side; ++i) {
    square.mutable_data<double>()[i] = values[transposed ? i / side : i % side];
  }
  return CastTensor(square, dtype).value();
}

class InstructionSetsTest : public testing::TestWithParam<int> {
 protected:
  Tensor Like(DType result_dtype) const {
    return Tensor::Allocate(a_.shape(), result_dtype).value();
  }

  const DType dtype_ = static_cast<DType>(GetParam());
  const DType compute_ = ComputeDType(dtype_);
  const bool is_float_ = KindOf(dtype_) == DTypeKind::kFloat;
  const Tensor a_ = EdgeValues(dtype_);
  const Tensor b_ = EdgeValues(dtype_, /*transposed=*/true);
};

TEST_P(InstructionSetsTest, Casts) {
  for (int to = 0; to < kNumDTypes; ++to) {
    if (!IsReal(static_cast<DType>(to))) continue;
    const Tensor result = Like(static_cast<DType>(to));
    ExpectSameOnEveryTarget(result, [&] { CastInto(a_, result); });
  }
}

TEST_P(InstructionSetsTest, BinaryOps) {
  const BinaryOp last = is_float_ ? BinaryOp::kLessEqual : BinaryOp::kRightShift;
  for (int code = 0; code <= static_cast<int>(last); ++code) {
    SCOPED_TRACE(code);
    const auto op = static_cast<BinaryOp>(code);
    const Tensor result = Like(BinaryLoop(op, compute_).output);
    ExpectSameOnEveryTarget(
        result, [&] { Map({{a_, compute_}, {b_, compute_}}, BinaryLoop(op, compute_), result); },
        op == BinaryOp::kPower ? 2e-7 : 0);
  }
}

TEST_P(InstructionSetsTest, UnaryOps) {
  using enum UnaryOp;
  std::vector<UnaryOp> all = {kAbs, kNegative, kSign, kBitwiseNot};
  if (is_float_) {
    all.pop_back();
    all.insert(all.end(),
               {kFloor, kCeil, kTrunc, kRound, kSqrt, kRsqrt, kIsNan, kIsInf, kIsFinite});
  }
  for (const UnaryOp op : all) {
    SCOPED_TRACE(static_cast<int>(op));
    const Tensor result = Like(UnaryLoop(op, compute_).output);
    Map({{a_, compute_}}, UnaryLoop(op, compute_), result);
    // A narrow float may take a shorter way than through float32.
    const Tensor own = Like(op >= kIsNan ? DType::kBool : dtype_);
    const Tensor want = CastTensor(result, own.dtype()).value();
    ExpectSameOnEveryTarget(own, [&] { ASSERT_TRUE(MapUnary(op, a_, own).ok()); });
    EXPECT_TRUE(own == want);
  }
}

TEST_P(InstructionSetsTest, Reductions) {
  using enum Reduction;
  const Tensor line = Blank({a_.dim(0)}, dtype_);
  const Tensor positions = Blank({a_.dim(0)}, DType::kInt32);
  for (const Tensor& data : {a_, b_}) {
    for (const AxisSet axes : {AxisBit(0), AxisBit(1)}) {
      for (const Reduction op : {kSum, kProd, kMean, kMax, kMin}) {
        ExpectSameOnEveryTarget(
            line, [&] { ASSERT_TRUE(Reduce(op, data, axes, line).ok()); }, 1e-5);
      }
      for (const Reduction op : {kMax, kMin}) {
        ExpectSameOnEveryTarget(
            positions, [&] { ASSERT_TRUE(FindExtremes(op, data, axes, true, positions).ok()); });
      }
    }
  }
}

// Row i has its one extreme at i, so that each lane of each vector of a row has its turn.
TEST_P(InstructionSetsTest, ExtremesAreFoundAnywhereInARow) {
  for (const int64_t length : {1, 3, 16, 37, 330}) {
    for (const double extreme : {0.0, 2.0, is_float_ ? std::nan("") : 2.0}) {
      const Tensor rows = Blank({length, length}, DType::kFloat64);
      std::fill_n(rows.mutable_data<double>(), rows.size(), extreme == 0 ? 1 : 0);
      for (int64_t i = 0; i < length; ++i) rows.mutable_data<double>()[i * (length + 1)] = extreme;
      const Tensor data = CastTensor(rows, dtype_).value();
      const Reduction op = extreme == 0 ? Reduction::kMin : Reduction::kMax;
      const Tensor values = Blank({length}, dtype_);
      const Tensor positions = Blank({length}, DType::kInt32);
      ExpectSameOnEveryTarget(values,
                              [&] { ASSERT_TRUE(Reduce(op, data, AxisBit(1), values).ok()); });
      ExpectSameOnEveryTarget(positions, [&] {
        ASSERT_TRUE(FindExtremes(op, data, AxisBit(1), false, positions).ok());
      });
      for (int64_t i = 0; i < length; ++i) {
        ASSERT_EQ(positions.data<int32_t>()[i], i);
        ASSERT_EQ(std::memcmp(At(values, i), data.data(), SizeOf(dtype_)), 0) << i;
      }
    }
  }
}

TEST_P(InstructionSetsTest, ScansAndSorts) {
  const Tensor result = Like(dtype_);
  const Tensor positions = Like(DType::kInt64);
  for (const Reduction op : {Reduction::kSum, Reduction::kProd}) {
    for (const int64_t axis : {0, 1}) {
      ExpectSameOnEveryTarget(result, [&] { ASSERT_TRUE(Scan(op, b_, axis, true, result).ok()); });
    }
  }
  ExpectSameOnEveryTarget(positions,
                          [&] { ASSERT_TRUE(SortLines(a_, 1, false, &result, &positions).ok()); });
}

INSTANTIATE_TEST_SUITE_P(EveryDType, InstructionSetsTest,
                         testing::Range(0, static_cast<int>(DType::kInt2)));

// The rows are neighbours, so a sum that read past its own would be too large.
TEST(SumTest, TakesEachElementOfARowOnceOnEveryTarget) {
  for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
    for (int64_t length = 1; length < 80; ++length) {
      const Tensor numbers = Blank({2, length}, DType::kInt64);
      const std::span<int64_t> all(numbers.mutable_data<int64_t>(), numbers.size());
      std::iota(all.begin(), all.end(), 1);
      const Tensor data = CastTensor(numbers, dtype).value();
      const Tensor sums = Blank({2}, dtype);
      OnEveryTarget([&] { ASSERT_TRUE(Reduce(Reduction::kSum, data, AxisBit(1), sums).ok()); },
                    [&] {
                      EXPECT_EQ(ElementAs<int64_t>(sums, 0), length * (length + 1) / 2);
                      EXPECT_EQ(ElementAs<int64_t>(sums, 1), length * (3 * length + 1) / 2);
                    });
    }
  }
}

template <typename T>
void CheckMath() {
  const Tensor in = EdgeValues(DTypeOf<T>());
  const Tensor out = Blank({in.dim(0)}, in.dtype());
  for (int code = 0; code <= static_cast<int>(MathFunction::kErf); ++code) {
    SCOPED_TRACE(code);
    const auto function = static_cast<MathFunction>(code);
    ExpectSameOnEveryTarget(
        out, [&] { ApplyMath(function, in.data<T>(), out.mutable_data<T>(), out.size()); },
        8 * std::numeric_limits<T>::epsilon());
  }
}

TEST(VectorMathTest, AgreesOnEveryTarget) {
  CheckMath<float>();
  CheckMath<double>();
}

TEST(VectorMathTest, RepairsResultsThatOverwriteTheirArguments) {
  const Tensor in = EdgeValues(DType::kFloat32);
  const Tensor apart = Tensor::Allocate(in.type()).value();
  for (const MathFunction function : {MathFunction::kExp, MathFunction::kLog}) {
    const Tensor in_place = in.Copy().value();
    ApplyMath(function, in.data<float>(), apart.mutable_data<float>(), in.size());
    ApplyMath(function, in_place.data<float>(), in_place.mutable_data<float>(), in.size());
    EXPECT_TRUE(in_place == apart);
  }
}

TEST(VectorMathTest, ManyFloat16sGetTheResultsOfFewOnEveryTarget) {
  constexpr int64_t kHalves = 1 << 16;
  const Tensor many = Blank({9, kHalves}, DType::kFloat16);
  const Tensor results = Blank({9, kHalves}, DType::kFloat16);
  const Tensor few = Blank({kHalves}, DType::kFloat16);
  const Tensor expected = Blank({kHalves}, DType::kFloat16);
  // An odd step visits every number once, out of order.
  for (int64_t i = 0; i < many.size(); ++i) many.mutable_data<uint16_t>()[i] = i * 40503;
  std::memcpy(few.mutable_data(), many.data(), few.byte_size());
  for (int code = 0; code <= static_cast<int>(MathFunction::kErf); ++code) {
    SCOPED_TRACE(code);
    const auto function = static_cast<MathFunction>(code);
    const auto compute = [&] {
      ASSERT_TRUE(MapMath(function, few, expected).ok());
      ASSERT_TRUE(MapMath(function, many, results).ok());
    };
    OnEveryTarget(compute, [&] {
      // The sign of a NaN may depend on its neighbours.
      const auto bits = [](uint16_t half) { return (half & 0x7FFF) > 0x7C00 ? 0x7E00 : half; };
      int64_t same = 0;
      for (int64_t i = 0; i < many.size(); ++i) {
        same += bits(results.data<uint16_t>()[i]) == bits(expected.data<uint16_t>()[i % kHalves]);
      }
      EXPECT_EQ(same, many.size());
    });
  }
}

TEST(ActivationTest, AgreesOnEveryTarget) {
  for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
    const Tensor data = EdgeValues(dtype);
    const Tensor result = Tensor::Allocate(data.type()).value();
    for (int code = 0; code <= static_cast<int>(Curve::kGeluByTanh); ++code) {
      SCOPED_TRACE(code);
      const Activation activation = {static_cast<Curve>(code), 0.25, 0.5};
      // Far below zero, a GELU is what is left when two numbers near 1 cancel.
      ExpectSameOnEveryTarget(
          result, [&] { ASSERT_TRUE(Activate(activation, data, result).ok()); },
          activation.curve >= Curve::kGelu ? 1e-4 : 1e-6);
    }
  }
}

// Multiples of the divisor and their neighbours, with quotients of every size.
template <typename T>
void CheckRemainders() {
  const Tensor a = Blank({4001}, DTypeOf<T>());
  const Tensor b = Blank({4001}, DTypeOf<T>());
  DrawNormal({}, 0, 3, b);
  for (int i = 0; i < a.size(); ++i) {
    const T multiple = b.data<T>()[i] * static_cast<T>(std::round(std::pow(-1.5, i % 101)));
    a.mutable_data<T>()[i] = std::nextafter(multiple, multiple * static_cast<T>(i % 3));
  }
  const Tensor result = Blank({a.size()}, a.dtype());
  ExpectSameOnEveryTarget(result, [&] {
    ASSERT_TRUE(MapBinary(BinaryOp::kTruncMod, a, b, result).ok());
    for (int i = 0; i < a.size(); ++i) {
      ASSERT_EQ(result.data<T>()[i], std::fmod(a.data<T>()[i], b.data<T>()[i])) << i;
      ASSERT_EQ(std::signbit(result.data<T>()[i]), std::signbit(a.data<T>()[i])) << i;
    }
  });
}

TEST(RemainderTest, IsExactOnEveryTarget) {
  CheckRemainders<float>();
  CheckRemainders<double>();
}

TEST(PowerTest, CubesAreRoundedOnceOnEveryTarget) {
  const Tensor base = EdgeValues(DType::kFloat32);
  const Tensor three = ScalarOf(3, DType::kFloat32).value();
  const Tensor result = Tensor::Allocate(base.type()).value();
  ExpectSameOnEveryTarget(result, [&] { ASSERT_TRUE(MapPower(base, three, result).ok()); });
  for (int64_t i = 0; i < base.size(); ++i) {
    const auto want = static_cast<float>(std::pow(ElementAs<double>(base, i), 3));
    const float got = result.data<float>()[i];
    ASSERT_TRUE(got == want || (std::isnan(got) && std::isnan(want))) << i;
  }
}

TEST(RandomTest, WordsAreThoseOfSingleBlocksOnEveryTarget) {
  const RandomStream stream = {.key = {1, 2, 3, 4}, .counter = {5, 6, 7, 8}};
  const Tensor words = Blank({4 * 37 + 3}, DType::kUInt64);
  ExpectSameOnEveryTarget(words, [&] { DrawWords(stream, words); });
  for (uint64_t i = 0; std::cmp_less(i, words.size()); ++i) {
    const uint64_t n = i / 4;
    const RandomWords counter =
        n < 37 ? RandomWords{5 + n, 6 + n, 7 + n, 8 + n} : RandomWords{5, 6, 7, 8 + 4 * n};
    ASSERT_EQ(words.data<uint64_t>()[i], Threefry(stream.key, counter)[i % 4]) << i;
  }
}

TEST(ConvertTest, Float16MatchesItsDefinitionOnEveryTarget) {
  const Tensor halves = Blank({1 << 16}, DType::kFloat16);
  std::iota(halves.mutable_data<uint16_t>(), halves.mutable_data<uint16_t>() + halves.size(), 0);
  const Tensor singles = Blank({halves.size()}, DType::kFloat32);
  ExpectSameOnEveryTarget(singles, [&] { CastInto(halves, singles); });
  // Each float16, the tie above it, and the floats on either side of that.
  for (const uint32_t step : {0, 0xFFF, 0x1000, 0x1001}) {
    CastInto(halves, singles);
    auto* in = singles.mutable_data<float>();
    for (int64_t i = 0; i < singles.size(); ++i) {
      in[i] = std::bit_cast<float>(std::bit_cast<uint32_t>(in[i]) + step);
    }
    const Tensor result = Blank({halves.size()}, DType::kFloat16);
    ExpectSameOnEveryTarget(result, [&] {
      CastInto(singles, result);
      for (int64_t i = 0; i < singles.size(); ++i) {
        ASSERT_EQ(result.data<uint16_t>()[i], Float16::FromFloat(in[i])) << i;
      }
    });
  }
}

TEST(QuantizeTest, AgreesOnEveryTarget) {
  const Tensor data = EdgeValues(DType::kFloat32);
  const Tensor scale = ScalarOf(0.2, DType::kFloat32).value();
  const Tensor zero = ScalarOf(3, DType::kInt8).value();
  const Tensor result = Tensor::Allocate(data.shape(), DType::kInt8).value();
  for (const bool to_even : {false, true}) {
    for (const DType precision : {DType::kFloat32, DType::kFloat16, DType::kBFloat16}) {
      ExpectSameOnEveryTarget(result, [&] {
        ASSERT_TRUE(QuantizeInto(data, {scale, zero}, {to_even, precision}, result).ok());
      });
    }
  }
}

}  // namespace
}  // namespace opforge::kernels
