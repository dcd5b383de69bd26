// The functions that Highway lacks. See instruction_sets.h.

#include <sleef.h>

#include <cstdint>
#include <cstring>

#include "ops/kernels/support/instruction_sets.h"

namespace opforge::kernels::OPFORGE_ISA {
namespace {

#if defined(__AVX512F__)
constexpr auto kDoubleErf = Sleef_erfd8_u10avx512f;
constexpr auto kDoublePower = Sleef_powd8_u10avx512f;
#elif defined(__AVX2__)
constexpr auto kDoubleErf = Sleef_erfd4_u10avx2;
constexpr auto kDoublePower = Sleef_powd4_u10avx2;
#else
constexpr auto kDoubleErf = Sleef_erfd2_u10;
constexpr auto kDoublePower = Sleef_powd2_u10;
#endif

template <typename Vector, typename... Parameters, typename T, typename... Inputs>
void Apply(Vector (*function)(Parameters...), T* out, int64_t count, Inputs... inputs) {
  constexpr int64_t kLanes = sizeof(Vector) / sizeof(T);
  const auto apply = [&](int64_t first, int64_t lanes) {
    const auto load = [&](const T* in) {
      Vector vector = {};
      std::memcpy(&vector, in + first, lanes * sizeof(T));
      return vector;
    };
    const Vector result = function(load(inputs)...);
    std::memcpy(out + first, &result, lanes * sizeof(T));
  };
  int64_t done = 0;
  for (; done + kLanes <= count; done += kLanes) apply(done, kLanes);
  if (done < count) apply(done, count - done);
}

}  // namespace

[[gnu::flatten]] void SleefErf(const double* in, double* out, int64_t count) {
  Apply(kDoubleErf, out, count, in);
}

[[gnu::flatten]] void SleefPower(const double* base, const double* exponent, double* out,
                                 int64_t count) {
  Apply(kDoublePower, out, count, base, exponent);
}

}  // namespace opforge::kernels::OPFORGE_ISA
