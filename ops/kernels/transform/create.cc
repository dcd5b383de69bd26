// Kernels that make a tensor from a few numbers.

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "opforge/eval/kernel.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/transform/common.h"
#include "relay/dyn/create.decl.h"
#include "relay/transform/create.decl.h"

namespace opforge::relay::kernels {
namespace {

// Counts in the widest type of the result's kind, so that errors do not build up.
template <typename Wide>
void Count(const Tensor& start, const Tensor& step, const Tensor& result) {
  const auto first = ElementAs<Wide>(start);
  const auto by = ElementAs<Wide>(step);
  ParallelFor(result.size(), /*grain=*/1 << 16, [=, &result](int64_t begin, int64_t end) {
    constexpr int kBlock = 1024;
    Wide block[kBlock];
    for (int64_t at = begin; at < end; at += kBlock) {
      const int count = static_cast<int>(std::min<int64_t>(kBlock, end - at));
      for (int i = 0; i < count; ++i) {
        block[i] = first + (static_cast<Wide>(at) + static_cast<Wide>(i)) * by;
      }
      Convert(block, ::opforge::kernels::DTypeOf<Wide>(), MutableAt(result, at), result.dtype(),
              count);
    }
  });
}

}  // namespace

absl::Status ZerosLike(const Tensor& /*data*/, Results& results) {
  FillWithZeros(results[0]);
  return absl::OkStatus();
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
    Count<double>(start, step, results[0]);
  } else {
    // Unsigned arithmetic wraps, and so gives the right bits for signed values too.
    Count<uint64_t>(start, step, results[0]);
  }
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
