// The vector loops of pooling, and of transposed and depthwise convolution. They run on the calling
// thread.

#ifndef OPFORGE_OPS_KERNELS_NN_WINDOW_LOOPS_H_
#define OPFORGE_OPS_KERNELS_NN_WINDOW_LOOPS_H_

#include <cstdint>
#include <span>

namespace opforge::kernels {

// The same work on `count` lines, which start so many elements apart in the input and the output.
struct Lines {
  int64_t count;
  int64_t in_step;
  int64_t out_step;
};

// out[j] combines in[j * stride + i * tap_step] for each i below `taps`, in that order, and for
// each j below `count`. There is at least one of each.
struct WindowTaps {
  int64_t taps;
  int64_t tap_step;
  int64_t stride;
  int64_t count;
};

// Op is Larger, for any type of numbers, or Plus, for floats and 64-bit integers.
template <typename Op, typename T>
void CombineTaps(const Lines& lines, const WindowTaps& taps, const T* in, T* out);

// Divides the first `count` elements of each line of the output. T is as for Plus above.
template <typename T>
void DivideLines(const Lines& lines, int64_t count, T divisor, T* out);

// Adds in[j] to out[j * stride], for each j below `count`. T is one of MatMul's types.
template <typename T>
void AddSpread(const T* in, int64_t count, int64_t stride, T* out);

// out[c] is the sum of pixels[i][c] * weights[i * channels + c]. T is one of MatMul's types.
template <typename T>
void WeighPixels(std::span<const T* const> pixels, const T* weights, int64_t channels, T* out);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_WINDOW_LOOPS_H_
