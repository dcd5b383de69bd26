// The kernels of dft and stft. Both compute in float64.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "opforge/eval/parallel.h"
#include "ops/kernels/math/fft.h"
#include "ops/kernels/movement/elements.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/extents.h"
#include "ops/relay/adapter.h"
#include "relay/math/fourier.decl.h"

namespace opforge::relay::kernels {
namespace {

using Complex = Fft::Complex;

// Samples that are worth a thread, and the tables that it has to build.
constexpr int64_t kGrain = 1 << 14;
// Frames that are transformed before they are written, so that writes fill whole cache lines.
constexpr int64_t kFramesPerBlock = 16;

int64_t RowsPerTask(int64_t rows, int64_t length) {
  return std::max(kGrain / length + 1, rows / NumThreads());
}

void Read(const Tensor& tensor, int64_t start, int64_t count, double* values) {
  Convert(At(tensor, start), tensor.dtype(), values, DType::kFloat64, count);
}

void Write(const double* values, int64_t count, const Tensor& tensor, int64_t start) {
  Convert(values, DType::kFloat64, MutableAt(tensor, start), tensor.dtype(), count);
}

}  // namespace

absl::Status Dft(const Tensor& re_data, const Tensor& im_data, const DFTAttrs& attrs,
                 Results& results) {
  if (re_data.size() == 0) return absl::OkStatus();
  const int64_t length = re_data.dim(-1);
  OPFORGE_RETURN_IF_ERROR(CheckFftLength(length));
  // The inverse is the forward transform between two conjugations.
  const double sign = attrs.inverse ? -1 : 1;
  const double scale = attrs.inverse ? 1 / static_cast<double>(length) : 1;
  const int64_t rows = re_data.size() / length;
  ParallelFor(rows, RowsPerTask(rows, length), [&](int64_t begin, int64_t end) {
    Fft fft(length);
    std::vector<double> re(length);
    std::vector<double> im(length);
    std::vector<Complex> signal(length);
    std::vector<Complex> spectrum(length);
    for (int64_t row = begin; row < end; ++row) {
      Read(re_data, row * length, length, re.data());
      Read(im_data, row * length, length, im.data());
      for (int64_t i = 0; i < length; ++i) signal[i] = {re[i], im[i] * sign};
      fft.Transform(signal.data(), spectrum.data());
      for (int64_t i = 0; i < length; ++i) {
        re[i] = spectrum[i].real() * scale;
        im[i] = spectrum[i].imag() * scale * sign;
      }
      Write(re.data(), length, results[0], row * length);
      Write(im.data(), length, results[1], row * length);
    }
  });
  return absl::OkStatus();
}

absl::Status Stft(const Tensor& data, const Tensor& window, const StftAttrs& attrs,
                  Results& results) {
  const Tensor& result = results[0];
  if (result.size() == 0) return absl::OkStatus();
  const int64_t length = attrs.n_fft == -1 ? window.size() : attrs.n_fft;
  OPFORGE_RETURN_IF_ERROR(CheckFftLength(length));
  const int64_t hop = attrs.hop_length == -1 ? length / 4 : attrs.hop_length;
  const int64_t frequencies = result.dim(-3);
  const int64_t frames = result.dim(-2);
  const double scale = attrs.normalized ? 1 / std::sqrt(static_cast<double>(length)) : 1;
  std::vector<double> weights(length);
  Read(window, 0, window.size(), weights.data() + (length - window.size()) / 2);

  const int64_t blocks = CeilDiv(frames, kFramesPerBlock);
  const int64_t tasks = data.size() / data.dim(-1) * blocks;
  ParallelFor(tasks, RowsPerTask(tasks, length * kFramesPerBlock), [&](int64_t begin, int64_t end) {
    Fft fft(length);
    std::vector<double> samples(length);
    std::vector<Complex> spectrum(length);
    std::vector<double> block(frequencies * std::min(frames, kFramesPerBlock) * 2);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t batch = task / blocks;
      const int64_t first = task % blocks * kFramesPerBlock;
      const int64_t count = std::min(kFramesPerBlock, frames - first);
      for (int64_t frame = 0; frame < count; ++frame) {
        Read(data, batch * data.dim(-1) + (first + frame) * hop, length, samples.data());
        for (int64_t i = 0; i < length; ++i) samples[i] *= weights[i] * scale;
        fft.TransformReal(samples.data(), spectrum.data());
        for (int64_t k = 0; k < frequencies; ++k) {
          // The upper frequencies of a real signal are the conjugates of the lower ones.
          const bool mirrored = k > length / 2;
          const Complex value = mirrored ? std::conj(spectrum[length - k]) : spectrum[k];
          block[(k * count + frame) * 2] = value.real();
          block[(k * count + frame) * 2 + 1] = value.imag();
        }
      }
      for (int64_t k = 0; k < frequencies; ++k) {
        Write(&block[k * count * 2], count * 2, result,
              ((batch * frequencies + k) * frames + first) * 2);
      }
    }
  });
  return absl::OkStatus();
}

}  // namespace opforge::relay::kernels
