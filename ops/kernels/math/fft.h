// The forward Fourier transform of one length, in O(n log n) time for every n.

#ifndef OPFORGE_OPS_KERNELS_MATH_FFT_H_
#define OPFORGE_OPS_KERNELS_MATH_FFT_H_

#include <complex>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "opforge/core/errors.h"

namespace opforge::kernels {

// Eigen counts in int, and a length with a large prime factor is padded up to fourfold.
inline constexpr int64_t kMaxFftLength = 1 << 28;

inline absl::Status CheckFftLength(int64_t length) {
  if (length <= kMaxFftLength) return absl::OkStatus();
  return ValueError("cannot transform ", length, " samples at once; the limit is ", kMaxFftLength);
}

// Holds tables and buffers, so make one per thread and use it for many rows.
class Fft {
 public:
  using Complex = std::complex<double>;

  // `length` is from 1 to kMaxFftLength.
  explicit Fft(int64_t length);
  ~Fft();

  // `in` and `out` hold `length` numbers each, and do not overlap.
  void Transform(const Complex* in, Complex* out);
  // The same for a real signal, but only the first `length / 2 + 1` results are sure to be set.
  void TransformReal(const double* in, Complex* out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_FFT_H_
