// The vector loops of rows.cc. Each transforms one dense row on the calling thread.

#ifndef OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_
#define OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_

#include <cstdint>

namespace opforge::kernels {

// `in` and `out` do not overlap.
template <typename T>
void SoftmaxRow(const T* in, int64_t size, bool logarithm, T* out);

struct RowMoments {
  double mean;
  // The mean square of the distances from `mean`.
  double variance;
};

// Takes the mean to be zero unless `centered`.
template <typename T>
RowMoments MeasureRow(const T* in, int64_t size, bool centered);

// out = (in - mean) * scale * gamma + beta, with one gamma and beta for each of `parts` equal runs.
template <typename T>
void ScaleRow(const T* in, int64_t size, double mean, double scale, const T* gamma, const T* beta,
              int64_t parts, T* out);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_
