// The vector loop of pooling. It runs on the calling thread.

#ifndef OPFORGE_OPS_KERNELS_NN_WINDOW_LOOPS_H_
#define OPFORGE_OPS_KERNELS_NN_WINDOW_LOOPS_H_

#include <cstdint>

namespace opforge::kernels {

// out[j] combines in[j * stride + i * tap_step] for each i below `taps`, in that order. There is at
// least one tap.
struct Taps {
  int64_t taps;
  int64_t tap_step;
  int64_t stride;
  int64_t count;
};

template <typename Op, typename T>
T CombineOnce(const T* in, int64_t taps, int64_t tap_step) {
  T result = in[0];
  for (int64_t i = 1; i < taps; ++i) result = Op()(result, in[i * tap_step]);
  return result;
}

// Op is Larger, for any type of numbers, or Plus, for floats and 64-bit integers.
template <typename Op, typename T>
void CombineTaps(const Taps& taps, const T* in, T* out);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_WINDOW_LOOPS_H_
