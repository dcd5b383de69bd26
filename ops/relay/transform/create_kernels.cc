// Kernels that make a tensor from a few numbers.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/elements.h"
#include "ops/relay/adapter.h"
#include "relay/dyn/create.decl.h"
#include "relay/transform/create.decl.h"

namespace opforge::relay::kernels {
namespace {

constexpr int64_t kGrain = int64_t{1} << 16;

// Each value is computed on its own as a double, so that rounding errors do not build up.
void CountFloats(double first, double step, const Tensor& result) {
  ParallelFor(result.size(), kGrain, [=, &result](int64_t begin, int64_t end) {
    constexpr int kBlock = 1024;
    double block[kBlock];
    for (int64_t at = begin; at < end; at += kBlock) {
      const int count = static_cast<int>(std::min<int64_t>(kBlock, end - at));
      for (int i = 0; i < count; ++i) block[i] = first + (static_cast<double>(at) + i) * step;
      Convert(block, DType::kFloat64, MutableAt(result, at), result.dtype(), count);
    }
  });
}

// Unsigned arithmetic wraps, and so gives the right bits for signed values too.
template <typename Word>
void CountIntegers(Word first, Word step, Word* out, int64_t count) {
  ParallelFor(count, kGrain, [=](int64_t begin, int64_t end) {
    auto value = static_cast<Word>(first + static_cast<uint64_t>(begin) * step);
    std::generate(out + begin, out + end,
                  [&value, step] { return std::exchange(value, value + step); });
  });
}

}  // namespace

absl::Status ZerosLike(const Tensor& /*data*/, Results& results) {
  return FillWithZeros(results[0]);
}

absl::Status OnesLike(const Tensor& /*data*/, Results& results) {
  constexpr int32_t kOne = 1;
  FillWith(Element(&kOne, DType::kInt32, results[0].dtype()), results[0]);
  return absl::OkStatus();
}

absl::Status FullLike(const Tensor& /*data*/, const Tensor& fill_value, Results& results) {
  FillWith(Element(fill_value, results[0].dtype()), results[0]);
  return absl::OkStatus();
}

// The rule has given the result its type, so these differ from the three above only in name.

absl::Status Zeros(const InitOpAttrs& /*attrs*/, Results& results) {
  return ZerosLike(results[0], results);
}

absl::Status Ones(const InitOpAttrs& /*attrs*/, Results& results) {
  return OnesLike(results[0], results);
}

absl::Status Full(const Tensor& fill_value, const InitOpAttrs& /*attrs*/, Results& results) {
  return FullLike(results[0], fill_value, results);
}

absl::Status DynZeros(const Tensor& /*shape*/, const InitOpAttrs& attrs, Results& results) {
  return Zeros(attrs, results);
}

absl::Status DynOnes(const Tensor& /*shape*/, const InitOpAttrs& attrs, Results& results) {
  return Ones(attrs, results);
}

absl::Status DynFull(const Tensor& fill_value, const Tensor& /*shape*/, const InitOpAttrs& attrs,
                     Results& results) {
  return Full(fill_value, attrs, results);
}

absl::Status Arange(const Tensor& start, const Tensor& /*stop*/, const Tensor& step,
                    const ArangeAttrs& /*attrs*/, Results& results) {
  if (KindOf(start.dtype()) == DTypeKind::kFloat) {
    CountFloats(ElementAs<double>(start), ElementAs<double>(step), results[0]);
  } else {
    DispatchSize(start.dtype(), [&]<typename Word>() {
      CountIntegers(*start.data<Word>(), *step.data<Word>(), results[0].mutable_data<Word>(),
                    results[0].size());
    });
  }
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
