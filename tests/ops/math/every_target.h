// Runs a kernel with each instruction set that the CPU has.

#ifndef OPFORGE_TESTS_OPS_MATH_EVERY_TARGET_H_
#define OPFORGE_TESTS_OPS_MATH_EVERY_TARGET_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>

#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/support/convert.h"

namespace opforge::kernels {

inline Tensor Blank(std::initializer_list<int64_t> shape, DType dtype) {
  return Tensor::Allocate(shape, dtype).value();
}

// Calls `compute` with each target in force, and then `check` without.
inline void OnEveryTarget(const std::function<void()>& compute,
                          const std::function<void()>& check) {
  for (const int64_t target : {HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET}) {
    if ((hwy::SupportedTargets() & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    compute();
    hwy::SetSupportedTargetsForTest(0);
    check();
  }
}

// `compute` fills `result`. Floats may differ by `tolerance`, relative to their size.
inline void ExpectSameOnEveryTarget(const Tensor& result, const std::function<void()>& compute,
                                    double tolerance = 0) {
  compute();
  const Tensor best = result.Copy().value();
  OnEveryTarget(compute, [&] {
    if (KindOf(result.dtype()) != DTypeKind::kFloat) {
      ASSERT_TRUE(result == best);
      return;
    }
    for (int64_t i = 0; i < result.size(); ++i) {
      const auto got = ElementAs<double>(result, i);
      const auto want = ElementAs<double>(best, i);
      if (got == want || (std::isnan(got) && std::isnan(want))) continue;
      ASSERT_NEAR(got, want, tolerance * std::max(std::abs(want), 1e-37)) << "element " << i;
    }
  });
}

}  // namespace opforge::kernels

#endif  // OPFORGE_TESTS_OPS_MATH_EVERY_TARGET_H_
