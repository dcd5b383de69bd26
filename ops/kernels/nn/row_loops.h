// The vector loops of rows.cc. They run on the calling thread, and `in` and `out` do not overlap.

#ifndef OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_
#define OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_

#include <cstdint>

namespace opforge::kernels {

// The most rows or columns that one call takes.
inline constexpr int64_t kMostLines = 1024;

// Dense rows of `size` elements that follow one another, from the row numbered `first` on.
template <typename T>
struct RowBatch {
  int64_t first;
  int64_t rows;
  int64_t size;
  const T* in;
  T* out;
  // Whether as many rows follow these at `in`.
  bool has_next;
};

template <typename T>
void SoftmaxOfRows(const RowBatch<T>& batch, bool logarithm);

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
void MeasureRows(const RowBatch<T>& batch, bool centered, RowMoments* moments);

// Row r is cut into `parts` equal runs, which take a gamma and a beta from (r % period) * parts on.
template <typename T>
struct RowScaling {
  double epsilon;
  const T* gamma;
  const T* beta;
  int64_t period;
  int64_t parts;
};

// out = (in - mean) / sqrt(variance + epsilon) * gamma + beta
template <typename T>
void ScaleRows(const RowBatch<T>& batch, const RowMoments* moments, const RowScaling<T>& scaling);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_ROW_LOOPS_H_
