#include "ops/kernels/math/fft.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace opforge::kernels {
namespace {

// Eigen spends time in proportion to each prime factor of the length.
bool HasOnlySmallFactors(int64_t length) {
  for (int64_t factor = 2; factor < 32; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

}  // namespace

// Other lengths use Bluestein's method: since 2jk = j^2 + k^2 - (k - j)^2, the transform is a
// convolution with a chirp, and that can be padded to a power of two.
struct Fft::State {
  int64_t length = 0;
  Eigen::FFT<double> eigen;
  std::vector<Complex> chirp;
  std::vector<Complex> chirp_spectrum;
  std::vector<Complex> signal;
  std::vector<Complex> spectrum;
};

Fft::Fft(int64_t length) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.length = length;
  state.eigen.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  if (HasOnlySmallFactors(length)) return;
  const auto padded = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length - 1));
  state.chirp.resize(length);
  state.chirp_spectrum.resize(padded);
  state.signal.resize(padded);
  state.spectrum.resize(padded);
  for (int64_t i = 0; i < length; ++i) {
    const double turns = static_cast<double>(i * i % (2 * length)) / static_cast<double>(length);
    state.chirp[i] = std::polar(1.0, -std::numbers::pi * turns);
    state.signal[i] = state.signal[(padded - i) % padded] = std::conj(state.chirp[i]);
  }
  state.eigen.fwd(state.chirp_spectrum.data(), state.signal.data(), padded);
}

Fft::~Fft() = default;

void Fft::Transform(const Complex* in, Complex* out) {
  auto& [length, eigen, chirp, chirp_spectrum, signal, spectrum] = *state_;
  if (length == 1) {
    *out = *in;  // Eigen has no plan for it.
    return;
  }
  if (chirp.empty()) {
    eigen.fwd(out, in, length);
    return;
  }
  const int64_t padded = std::ssize(signal);
  for (int64_t i = 0; i < length; ++i) signal[i] = in[i] * chirp[i];
  std::fill(signal.begin() + length, signal.end(), 0);
  eigen.fwd(spectrum.data(), signal.data(), padded);
  for (int64_t i = 0; i < padded; ++i) spectrum[i] *= chirp_spectrum[i];
  eigen.inv(signal.data(), spectrum.data(), padded);
  for (int64_t i = 0; i < length; ++i) out[i] = signal[i] * chirp[i];
}

void Fft::TransformReal(const double* in, Complex* out) {
  State& state = *state_;
  if (state.length > 1 && state.chirp.empty()) {
    state.eigen.fwd(out, in, state.length);
    return;
  }
  const std::vector<Complex> signal(in, in + state.length);
  Transform(signal.data(), out);
}

}  // namespace opforge::kernels
