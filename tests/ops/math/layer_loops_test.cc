// The vector loops of the layers of networks against their formulas, on every instruction set. The
// sizes lie on both sides of those at which a loop changes its method.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "ops/kernels/math/random.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/nn/channels.h"
#include "ops/kernels/nn/convolution.h"
#include "ops/kernels/nn/pooling.h"
#include "ops/kernels/nn/rows.h"
#include "ops/kernels/support/byte_matmul.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/matmul.h"
#include "tests/ops/math/every_target.h"

namespace opforge::kernels {
namespace {

// Integers below `bound` in size. If they are small, sums are exact in any order.
Tensor Integers(std::initializer_list<int64_t> shape, DType dtype, int bound = 4) {
  const Tensor values = Blank(shape, DType::kInt32);
  std::minstd_rand random(values.size());
  std::generate_n(values.mutable_data<int32_t>(), values.size(),
                  [&] { return static_cast<int>(random() % (2 * bound - 1)) - bound + 1; });
  return CastTensor(values, dtype).value();
}

// `want(i)` is element i of what `compute` puts in `result`.
template <typename Compute, typename Want>
void ExpectOnEveryTarget(const Tensor& result, const Compute& compute, const Want& want) {
  ExpectSameOnEveryTarget(result, compute);
  for (int64_t i = 0; i < result.size(); ++i) {
    const auto got = ElementAs<double>(result, i);
    const double wanted = want(i);
    if (std::isnan(got) && std::isnan(wanted)) continue;
    ASSERT_EQ(got, wanted) << "element " << i;
  }
}

// The rows of the factors and of the result have gaps between them.
template <typename T>
void CheckProduct(int64_t m, int64_t n, int64_t k, bool flip_a, bool flip_b, bool accumulate) {
  const Tensor a = Integers({flip_a ? k : m, (flip_a ? m : k) + 3}, DTypeOf<T>());
  const Tensor b = Integers({flip_b ? n : k, (flip_b ? k : n) + 1}, DTypeOf<T>());
  const Tensor biases = Integers({m}, DTypeOf<T>());
  const Tensor c = Blank({m, n == 1 ? 1 : n + 2}, DTypeOf<T>());
  const auto at = [](const Tensor& factor, int64_t row, int64_t column, bool flip) {
    if (flip) std::swap(row, column);
    return factor.data<T>()[row * factor.dim(1) + column];
  };
  const auto multiply = [&] {
    std::fill_n(c.mutable_data<T>(), c.size(), 100);
    MatMul<T>({m,
               n,
               k,
               {a.data<T>(), a.dim(1), flip_a},
               {b.data<T>(), b.dim(1), flip_b},
               c.mutable_data<T>(),
               c.dim(1),
               accumulate,
               accumulate ? nullptr : biases.data<T>()});
  };
  ExpectOnEveryTarget(c, multiply, [&](int64_t index) {
    const int64_t i = index / c.dim(1);
    const int64_t j = index % c.dim(1);
    T sum = accumulate || j >= n ? 100 : biases.data<T>()[i];
    for (int64_t l = 0; j < n && l < k; ++l) sum += at(a, i, l, flip_a) * at(b, l, j, flip_b);
    return static_cast<double>(sum);
  });
}

constexpr std::array<int64_t, 3> kProductSizes[] = {
    {37, 70, 53},  {8, 300, 270}, {1, 99, 70}, {3, 130, 131}, {6, 64, 17}, {67, 1, 90},
    {11, 3, 4200}, {200, 5, 2},   {1, 1, 1},   {5, 40, 0},    {66, 65, 64}};

TEST(MatMulTest, FollowsItsFormulaOnEveryTarget) {
  for (const auto [m, n, k] : kProductSizes) {
    for (int form = 0; form < 8; ++form) {
      SCOPED_TRACE(testing::Message() << m << " by " << n << " by " << k << ", form " << form);
      for (const auto check : {CheckProduct<float>, CheckProduct<double>, CheckProduct<int32_t>,
                               CheckProduct<int64_t>}) {
        check(m, n, k, (form & 1) != 0, (form & 2) != 0, (form & 4) != 0);
      }
    }
  }
}

TEST(MatMulTest, BytesFollowTheirFormulaOnEveryTarget) {
  for (const auto& sizes : kProductSizes) {
    const int64_t m = sizes[0];
    const int64_t n = sizes[1];
    const int64_t k = sizes[2];
    for (int form = 0; form < 16 && k > 0; ++form) {
      SCOPED_TRACE(testing::Message() << m << " by " << n << " by " << k << ", form " << form);
      const Tensor a = Integers({m * k}, (form & 1) != 0 ? DType::kInt8 : DType::kUInt8, 129);
      const Tensor b = Integers({n * k}, (form & 2) != 0 ? DType::kInt8 : DType::kUInt8, 129);
      const Tensor zeros = Integers({m + n}, DType::kInt32, 100);
      const auto factor = [&](const Tensor& bytes, bool across, int64_t first_zero) {
        return ByteFactor{bytes.data<uint8_t>(),
                          bytes.dtype(),
                          across ? 1 : k,
                          across ? bytes.size() / k : 1,
                          zeros.data<int32_t>() + first_zero,
                          1};
      };
      const ByteFactor left = factor(a, (form & 4) != 0, 0);
      const ByteFactor right = factor(b, (form & 8) != 0, m);
      const auto at = [](const ByteFactor& of, int64_t line, int64_t l) {
        const uint8_t byte = of.data[line * of.line_step + l * of.depth_step];
        return (of.dtype == DType::kInt8 && byte > 127 ? byte - 256 : byte) - of.zeros[line];
      };
      const Tensor c = Blank({m, n}, DType::kInt32);
      ExpectOnEveryTarget(
          c, [&] { MultiplyBytes(m, n, k, left, right, c.mutable_data<int32_t>()); },
          [&](int64_t i) {
            double sum = 0;
            for (int64_t l = 0; l < k; ++l) sum += at(left, i / n, l) * at(right, i % n, l);
            return sum;
          });
    }
  }
}

// Square windows over square images, with half a window of padding.
struct Sliding {
  int64_t count() const { return (side + size / 2 * 2 - size) / stride + 1; }

  // Calls `visit(tap, element)` for what is no padding in the window of that number.
  template <typename Visit>
  void ForEachTap(int64_t window, const Visit& visit) const {
    for (int64_t tap = 0; tap < size * size; ++tap) {
      const int64_t y = window / count() * stride - size / 2 + tap / size;
      const int64_t x = window % count() * stride - size / 2 + tap % size;
      if (std::min(x, y) >= 0 && std::max(x, y) < side) visit(tap, y * side + x);
    }
  }

  WindowSteps steps() const { return {strides, dilation, padding}; }

  int64_t side;
  int64_t size;
  int64_t stride;
  std::array<int64_t, 2> strides = {stride, stride};
  std::array<int64_t, 2> dilation = {1, 1};
  std::array<int64_t, 1> padding = {size / 2};
};

constexpr Sliding kSlidings[] = {{7, 3, 1},  {14, 3, 1}, {37, 3, 2},
                                 {20, 2, 3}, {9, 1, 1},  {41, 3, 1}};

void CheckConvolution(const Sliding& sliding, int64_t groups, int64_t inputs, int64_t filters,
                      DType dtype) {
  const Tensor data = Integers({2, groups * inputs, sliding.side, sliding.side}, dtype);
  const Tensor weight = Integers({groups * filters, inputs, sliding.size, sliding.size}, dtype);
  const Tensor bias = Integers({groups * filters}, dtype);
  const Tensor result = Blank({2, groups * filters, sliding.count(), sliding.count()}, dtype);
  const Convolution convolution = {sliding.steps(), groups, "NCHW", "OIHW", "NCHW", &bias};
  const Tensor x = CastTensor(data, DType::kFloat64).value();
  const Tensor w = CastTensor(weight, DType::kFloat64).value();
  const int64_t windows = sliding.count() * sliding.count();
  ExpectOnEveryTarget(
      result, [&] { ASSERT_TRUE(Convolve(data, weight, convolution, result).ok()); },
      [&](int64_t i) {
        const int64_t filter = i / windows % bias.size();
        auto sum = ElementAs<double>(bias, filter);
        sliding.ForEachTap(i % windows, [&](int64_t tap, int64_t element) {
          for (int64_t c = 0; c < inputs; ++c) {
            const int64_t channel = i / windows / filters * inputs + c;
            sum += x.data<double>()[channel * sliding.side * sliding.side + element] *
                   w.data<double>()[(filter * inputs + c) * sliding.size * sliding.size + tap];
          }
        });
        return sum;
      });
}

TEST(ConvolutionTest, FollowsItsFormulaOnEveryTarget) {
  for (const Sliding& sliding : kSlidings) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt32, DType::kInt64}) {
      SCOPED_TRACE(testing::Message() << sliding.side << ", dtype " << static_cast<int>(dtype));
      CheckConvolution(sliding, /*groups=*/1, /*inputs=*/9, /*filters=*/71, dtype);
      CheckConvolution(sliding, /*groups=*/2, /*inputs=*/2, /*filters=*/5, dtype);
      CheckConvolution(sliding, /*groups=*/45, /*inputs=*/1, /*filters=*/1, dtype);
    }
  }
}

TEST(ConvolutionTest, DepthwiseWithChannelsLastFollowsItsFormulaOnEveryTarget) {
  constexpr int64_t kChannels = 35;
  for (const Sliding& sliding : kSlidings) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt32, DType::kInt64}) {
      const Tensor data = Integers({1, sliding.side, sliding.side, kChannels}, dtype);
      const Tensor weight = Integers({sliding.size, sliding.size, kChannels, 1}, dtype);
      const Tensor result = Blank({1, sliding.count(), sliding.count(), kChannels}, dtype);
      const Convolution convolution = {sliding.steps(), kChannels, "NHWC", "HWOI", "NHWC"};
      ExpectOnEveryTarget(
          result, [&] { ASSERT_TRUE(Convolve(data, weight, convolution, result).ok()); },
          [&](int64_t i) {
            double sum = 0;
            sliding.ForEachTap(i / kChannels, [&](int64_t tap, int64_t element) {
              sum += ElementAs<double>(data, element * kChannels + i % kChannels) *
                     ElementAs<double>(weight, tap * kChannels + i % kChannels);
            });
            return sum;
          });
    }
  }
}

TEST(ConvolutionTest, TransposedFollowsItsFormulaOnEveryTarget) {
  for (const Sliding& sliding : kSlidings) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt32, DType::kInt64}) {
      SCOPED_TRACE(testing::Message() << sliding.side << ", dtype " << static_cast<int>(dtype));
      const Tensor data = Integers({1, 1, sliding.count(), sliding.count()}, dtype);
      const Tensor weight = Integers({1, 7, sliding.size, sliding.size}, dtype);
      const Tensor result = Blank({1, 7, sliding.side, sliding.side}, dtype);
      std::vector<double> want(result.size());
      for (int64_t i = 0; i < 7 * data.size(); ++i) {
        const int64_t channel = i / data.size();
        sliding.ForEachTap(i % data.size(), [&](int64_t tap, int64_t element) {
          want[channel * sliding.side * sliding.side + element] +=
              ElementAs<double>(data, i % data.size()) *
              ElementAs<double>(weight, channel * sliding.size * sliding.size + tap);
        });
      }
      const Convolution convolution = {sliding.steps(), 1, "NCHW", "IOHW", "NCHW"};
      ExpectOnEveryTarget(
          result, [&] { ASSERT_TRUE(ConvolveTransposed(data, weight, convolution, result).ok()); },
          [&](int64_t i) { return want[i]; });
    }
  }
}

TEST(PoolingTest, MeansOfEqualElementsAreExactOnEveryTarget) {
  for (const Sliding& sliding : kSlidings) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt64}) {
      const Tensor levels = Integers({9}, dtype, 100);
      const Tensor data = Blank({1, 9, sliding.side, sliding.side}, dtype);
      CopyToDense(data.shape(), levels.data(), std::array<int64_t, 4>{0, 1, 0, 0},
                  data.mutable_data(), SizeOf(dtype));
      const Tensor result = Blank({1, 9, sliding.count(), sliding.count()}, dtype);
      const std::array size = {sliding.size, sliding.size};
      const Pooling pooling = {Pooled::kMean, {}, size, sliding.steps()};
      ExpectOnEveryTarget(
          result, [&] { ASSERT_TRUE(Pool(data, pooling, result).ok()); },
          [&](int64_t i) { return ElementAs<double>(levels, i / (result.size() / 9)); });
    }
  }
}

TEST(PoolingTest, FollowsItsFormulaOnEveryTarget) {
  for (const Sliding& sliding : kSlidings) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt8, DType::kInt64}) {
      SCOPED_TRACE(testing::Message() << sliding.side << ", dtype " << static_cast<int>(dtype));
      const Tensor data = Integers({1, 1, sliding.side, sliding.side}, dtype, 14);
      if (dtype == DType::kFloat32) data.mutable_data<float>()[data.size() / 2] = NAN;
      const Tensor result = Blank({1, 1, sliding.count(), sliding.count()}, dtype);
      const std::array size = {sliding.size, sliding.size};
      for (const Pooled pooled : {Pooled::kMax, Pooled::kSum}) {
        ExpectOnEveryTarget(
            result,
            [&] { ASSERT_TRUE(Pool(data, {pooled, {}, size, sliding.steps()}, result).ok()); },
            [&](int64_t i) {
              double sum = 0;
              double largest = std::numeric_limits<double>::lowest();
              sliding.ForEachTap(i, [&](int64_t /*tap*/, int64_t element) {
                sum += ElementAs<double>(data, element);
                largest = std::max(largest, ElementAs<double>(data, element));
              });
              return pooled == Pooled::kSum || std::isnan(sum) ? sum : largest;
            });
      }
    }
  }
}

// There are more elements than one piece holds, and a piece ends within a channel.
TEST(ChannelsTest, FollowTheirFormulasOnEveryTarget) {
  for (const DType dtype : {DType::kFloat16, DType::kFloat32, DType::kFloat64}) {
    for (const int64_t inner : {1, 5, 37}) {
      const Tensor data = Integers({500 / inner, 21, inner}, dtype);
      const Tensor terms = Integers({21}, dtype);
      const Tensor result = Blank({500 / inner, 21, inner}, dtype);
      const auto x = [&](int64_t i) { return ElementAs<double>(data, i); };
      const auto term = [&](int64_t i) { return ElementAs<double>(terms, i / inner % 21); };
      const ChannelScaling scaling = {.mean = &terms, .gamma = &terms, .beta = &terms};
      ExpectOnEveryTarget(
          result, [&] { ASSERT_TRUE(ScaleChannels(data, 1, scaling, result).ok()); },
          [&](int64_t i) { return (x(i) - term(i) + 1) * term(i); });
      ExpectOnEveryTarget(
          result, [&] { ASSERT_TRUE(RectifyLeakily(data, terms, 1, result).ok()); },
          [&](int64_t i) { return x(i) < 0 ? x(i) * term(i) : x(i); });
    }
  }
}

// The mean is far from zero, and one element far from the mean.
TEST(RowsTest, MomentsKeepTheirDigitsOnEveryTarget) {
  constexpr int64_t kSize = 10'003;
  const Tensor data = Blank({kSize}, DType::kFloat32);
  std::fill_n(data.mutable_data<float>(), kSize, 1e7F);
  data.mutable_data<float>()[0] -= kSize;
  const Tensor result = Blank({kSize}, DType::kFloat32);
  ExpectOnEveryTarget(
      result, [&] { ASSERT_TRUE(StandardizeRows(data, RowsAlong(data, 0), {0}, result).ok()); },
      [&](int64_t i) {
        return static_cast<float>((i == 0 ? 1 - kSize : 1) / std::sqrt(kSize - 1));
      });
}

TEST(RowsTest, AgreeOnEveryTarget) {
  const Tensor data = Blank({3, 67}, DType::kFloat32);
  DrawNormal({}, 1, 3, data);
  const Tensor result = Blank({3, 67}, DType::kFloat32);
  const Rows rows = RowsAlong(data, 1);
  ExpectSameOnEveryTarget(result, [&] { ASSERT_TRUE(SoftmaxRows(data, rows, result).ok()); }, 1e-6);
  ExpectSameOnEveryTarget(
      result, [&] { ASSERT_TRUE(StandardizeRows(data, rows, {1e-5}, result).ok()); }, 1e-6);
}

// Beside a zero, these add nothing to the total, and so each result is an exponential.
TEST(RowsTest, SoftmaxFadesToZeroAndSpreadsNanOnEveryTarget) {
  constexpr int64_t kSize = 1000;
  const Tensor data = Blank({2, kSize}, DType::kFloat32);
  auto* in = data.mutable_data<float>();
  for (int64_t i = 0; i < data.size(); ++i) in[i] = -25 - 0.09F * static_cast<float>(i % kSize);
  in[3] = 0;
  in[4] = -std::numeric_limits<float>::infinity();
  in[5] = std::numeric_limits<float>::lowest();
  in[kSize + 7] = NAN;
  const Tensor result = Blank({2, kSize}, DType::kFloat32);
  const auto compute_and_check = [&] {
    ASSERT_TRUE(SoftmaxRows(data, RowsAlong(data, 1), result).ok());
    for (int64_t i = 0; i < kSize; ++i) {
      const double want = std::exp(double{in[i]});
      ASSERT_NEAR(result.data<float>()[i], want, 1.5e-7 * want + 1.5e-45) << in[i];
      ASSERT_TRUE(std::isnan(result.data<float>()[kSize + i]));
    }
  };
  ExpectSameOnEveryTarget(result, compute_and_check, 1e-6);
}

// The middle axis is taken as columns if there are many, in more than one strip, or else as rows.
TEST(RowsTest, SoftmaxFollowsItsFormulaOnEveryTarget) {
  constexpr int64_t kSize = 37;
  for (const int64_t inner : {1, 3, 19, 1030}) {
    const Tensor data = Blank({2, kSize, inner}, DType::kFloat32);
    DrawNormal({}, 1, 3, data);
    const Tensor result = Blank({2, kSize, inner}, DType::kFloat32);
    const Tensor logarithms = Blank({2, kSize, inner}, DType::kFloat32);
    const Rows rows = RowsAlong(data, 1);
    ExpectSameOnEveryTarget(
        result, [&] { ASSERT_TRUE(SoftmaxRows(data, rows, result).ok()); }, 1e-6);
    ExpectSameOnEveryTarget(
        logarithms, [&] { ASSERT_TRUE(LogSoftmaxRows(data, rows, logarithms).ok()); }, 1e-4);
    const float* in = data.data<float>();
    for (int64_t i = 0; i < data.size(); i += 7) {
      const float* column = in + i / (kSize * inner) * kSize * inner + i % inner;
      double total = 0;
      for (int64_t j = 0; j < kSize; ++j) total += std::exp(double{column[j * inner]} - in[i]);
      ASSERT_NEAR(result.data<float>()[i] * total, 1, 3e-6) << inner << ", " << i;
      ASSERT_NEAR(logarithms.data<float>()[i], -std::log(total), 1e-5) << inner << ", " << i;
    }
  }
}

}  // namespace
}  // namespace opforge::kernels
