// What SLEEF computes. It picks its vector code when it is compiled, so BUILD.bazel compiles
// math_sleef.cc once per instruction set, each time in its own namespace.
//
//   OPFORGE_FOR_THIS_CPU(SleefErf)(in, out, count);

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_INSTRUCTION_SETS_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_INSTRUCTION_SETS_H_

#include <cstdint>

#include "hwy/detect_targets.h"
#include "hwy/per_target.h"

// They run on the calling thread, and are within one unit in the last place.
#define OPFORGE_DECLARE_FOR(isa)                                                           \
  namespace opforge::kernels::isa {                                                        \
  void SleefErf(const double* in, double* out, int64_t count);                             \
  void SleefPower(const double* base, const double* exponent, double* out, int64_t count); \
  }
OPFORGE_DECLARE_FOR(baseline)
OPFORGE_DECLARE_FOR(avx2)
OPFORGE_DECLARE_FOR(avx512)
#undef OPFORGE_DECLARE_FOR

#ifdef __x86_64__
// Highway gives better targets lower numbers.
#define OPFORGE_FOR_THIS_CPU(name)                       \
  (hwy::DispatchedTarget() <= HWY_AVX3   ? &avx512::name \
   : hwy::DispatchedTarget() <= HWY_AVX2 ? &avx2::name   \
                                         : &baseline::name)
#else
#define OPFORGE_FOR_THIS_CPU(name) (&baseline::name)
#endif

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_INSTRUCTION_SETS_H_
