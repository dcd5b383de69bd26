// The kernel of DFT, which computes in float64.

#include <algorithm>
#include <complex>
#include <cstdint>
#include <vector>

#include "onnx/signal/fourier.decl.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/math/fft.h"
#include "ops/kernels/nn/staging.h"
#include "ops/onnx/adapter.h"

namespace opforge::onnx::kernels {
namespace {

using Complex = Fft::Complex;

// The lines of a tensor of float64 whose last axis holds the one or two parts of each number.
class Signals {
 public:
  Signals(const Tensor& tensor, int64_t axis)
      : data_(tensor.mutable_data<double>()),
        lines_(SplitAt(tensor, axis)),
        parts_(tensor.dim(-1)) {}

  int64_t count() const { return lines_.num_lines() / parts_; }
  int64_t length() const { return lines_.extent; }

  Complex Get(int64_t line, int64_t index) const {
    const double* number = Find(line, index);
    return {number[0], parts_ == 2 ? number[1] : 0};
  }
  void Set(int64_t line, int64_t index, Complex value) const {
    double* number = Find(line, index);
    number[0] = value.real();
    if (parts_ == 2) number[1] = value.imag();
  }

 private:
  double* Find(int64_t line, int64_t index) const {
    return data_ + lines_.line_start(line * parts_) + index * lines_.inner;
  }

  double* data_;
  AxisSplit lines_;
  int64_t parts_;
};

void Transform(const Signals& in, int64_t length, const DFTAttrs& attrs, const Signals& out) {
  const bool mirrors = attrs.inverse && attrs.onesided;
  const int64_t given = std::min(in.length(), mirrors ? length / 2 + 1 : length);
  const double scale = attrs.inverse ? 1 / static_cast<double>(length) : 1;
  // The inverse is the forward transform between two conjugations.
  const auto turn = [&](Complex value) { return attrs.inverse ? std::conj(value) : value; };
  const int64_t grain = std::max(GrainFor(2 * length), out.count() / NumThreads());
  ParallelFor(out.count(), grain, [&](int64_t begin, int64_t end) {
    Fft fft(length);
    std::vector<Complex> signal(length);
    std::vector<Complex> spectrum(length);
    for (int64_t line = begin; line < end; ++line) {
      for (int64_t i = 0; i < given; ++i) {
        signal[i] = turn(in.Get(line, i));
        if (mirrors && i > 0) signal[length - i] = std::conj(signal[i]);
      }
      fft.Transform(signal.data(), spectrum.data());
      for (int64_t i = 0; i < out.length(); ++i) out.Set(line, i, turn(spectrum[i]) * scale);
    }
  });
}

}  // namespace

absl::Status Dft(const Tensor& input, const Tensor* dft_length, const Tensor* axis,
                 const DFTAttrs& attrs, Results& results) {
  const int along = axis != nullptr ? ElementAs<int>(*axis) : -2;
  int64_t length = attrs.inverse ? results[0].dim(along) : input.dim(along);
  if (dft_length != nullptr) length = ElementAs<int64_t>(*dft_length);
  OPFORGE_RETURN_IF_ERROR(CheckFftLength(length));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor samples, CastTensor(input, DType::kFloat64));
  return Produce(results[0], DType::kFloat64, {}, [&](const Tensor& result) {
    Transform(Signals(samples, along), length, attrs, Signals(result, along));
    return absl::OkStatus();
  });
}

}  // namespace opforge::onnx::kernels
