// The ops that transform each row of a tensor of floats as a whole: norms and softmax.
// A result has the type of the data.

#ifndef OPFORGE_OPS_KERNELS_NN_ROWS_H_
#define OPFORGE_OPS_KERNELS_NN_ROWS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/nn/row_loops.h"

namespace opforge::kernels {

// A tensor seen as [outer, major, inner, minor]. A row runs over `major` and `minor`.
struct Rows {
  int64_t outer;
  int64_t major;
  int64_t inner;
  int64_t minor;
};

// The rows along one axis.
Rows RowsAlong(const Tensor& tensor, int64_t axis);

absl::Status SoftmaxRows(const Tensor& data, const Rows& rows, const Tensor& result);
absl::Status LogSoftmaxRows(const Tensor& data, const Rows& rows, const Tensor& result);

struct Standardization {
  double epsilon;
  // Without this the mean is taken to be zero, so that a row is divided by its root mean square.
  bool centered = true;
  // Each is null, or has `period` times `parts` elements. Row r is cut into `parts` equal runs,
  // which take the elements from (r % period) * parts on.
  const Tensor* gamma = nullptr;
  const Tensor* beta = nullptr;
  int64_t period = 1;
  int64_t parts = 1;
  // Where to write the moments of each row, if anywhere. Those of an empty row are NaN.
  std::span<RowMoments> moments = {};
};

// (data - mean) / sqrt(variance + epsilon) * gamma + beta. `result` may have another float dtype.
absl::Status StandardizeRows(const Tensor& data, const Rows& rows, const Standardization& options,
                             const Tensor& result);

// data / (bias + alpha * mean square) ** beta. The mean is over `size` neighbours in a row, of
// which `before` lie before the element itself.
struct LocalResponse {
  int64_t size;
  int64_t before;
  double bias;
  double alpha;
  double beta;
};
absl::Status DampRows(const Tensor& data, const Rows& rows, const LocalResponse& response,
                      const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_ROWS_H_
