// The vector loops of rows.cc. They run on the calling thread, and `in` and `out` do not overlap.

#ifndef OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_
#define OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_

#include <cstdint>

namespace opforge::kernels {

// The most rows or columns that one call takes.
inline constexpr int64_t kSoftmaxLines = 1024;

// Of dense rows that follow one another.
template <typename T>
void SoftmaxOfRows(const T* in, int64_t rows, int64_t size, bool logarithm, T* out);

// Of neighbouring columns, in each of which the elements lie `stride` apart.
template <typename T>
void SoftmaxOfColumns(const T* in, int64_t columns, int64_t size, int64_t stride, bool logarithm,
                      T* out);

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
