// The ops that transform each row of a tensor of floats as a whole: norms and softmax.
// A result has the type of the data.

#ifndef OPFORGE_OPS_KERNELS_NN_ROWS_H_
#define OPFORGE_OPS_KERNELS_NN_ROWS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"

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

// Gives each row mean 0 and variance 1.
absl::Status StandardizeRows(const Tensor& data, const Rows& rows, double epsilon,
                             const Tensor& result);

// The fields of LRNAttrs.
struct LocalResponse {
  int64_t size;
  double bias;
  double alpha;
  double beta;
};
absl::Status DampRows(const Tensor& data, const Rows& rows, const LocalResponse& response,
                      const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_NN_ROWS_H_
