#include <array>
#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "ops/kernels/nn/convolution.h"
#include "ops/kernels/nn/products.h"
#include "ops/kernels/nn/sparse_matrix.h"
#include "ops/kernels/nn/staging.h"
#include "ops/relay/adapter.h"
#include "relay/nn/dense.decl.h"
#include "relay/nn/sparse.decl.h"

namespace opforge::relay::kernels {

absl::Status Dense(const Tensor& data, const Tensor& weight, const DenseAttrs& /*attrs*/,
                   Results& results) {
  return MultiplyMatrices(data, /*transpose_a=*/false, weight, /*transpose_b=*/true, results[0]);
}

absl::Status Matmul(const Tensor& tensor_a, const Tensor& tensor_b, const MatmulAttrs& attrs,
                    Results& results) {
  return MultiplyMatrices(tensor_a, attrs.transpose_a, tensor_b, attrs.transpose_b, results[0]);
}

absl::Status BatchMatmul(const Tensor& tensor_a, const Tensor& tensor_b,
                         const BatchMatmulAttrs& attrs, Results& results) {
  return MultiplyMatrices(tensor_a, attrs.transpose_a, tensor_b, attrs.transpose_b, results[0]);
}

absl::Status SparseDense(const Tensor& dense_data, const Tensor& sparse_data,
                         const Tensor& sparse_indices, const Tensor& sparse_indptr,
                         const SparseDenseAttrs& attrs, Results& results) {
  return MultiplySparse(dense_data, {sparse_data, sparse_indices, sparse_indptr}, attrs.sparse_lhs,
                        results[0]);
}

absl::Status SparseAdd(const Tensor& dense_data, const Tensor& sparse_data,
                       const Tensor& sparse_indices, const Tensor& sparse_indptr,
                       Results& results) {
  return AddSparse(dense_data, {sparse_data, sparse_indices, sparse_indptr}, results[0]);
}

absl::Status SparseTranspose(const Tensor& sparse_data, const Tensor& sparse_indices,
                             const Tensor& sparse_indptr, const SparseTransposeAttrs& /*attrs*/,
                             Results& results) {
  return TransposeSparse({sparse_data, sparse_indices, sparse_indptr},
                         {results[0], results[1], results[2]});
}

// The filters are written out in full, and go through the dense convolution.
absl::Status SparseConv2d(const Tensor& dense_data, const Tensor& sparse_data,
                          const Tensor& sparse_indices, const Tensor& sparse_indptr,
                          const SparseConv2DAttrs& attrs, Results& results) {
  const bool channels_last = attrs.layout == SparseConv2DAttrs::Layout::kNHWC;
  const int channel_axis = channels_last ? 3 : 1;
  const int64_t filters = results[0].dim(channel_axis);
  const int64_t channels = dense_data.dim(channel_axis);
  const int64_t height = attrs.kernel_size[0];
  const int64_t width = attrs.kernel_size[1];
  OPFORGE_ASSIGN_OR_RETURN(const int64_t filter_size, CountElements({channels, height, width}));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor matrix,
                           Tensor::Allocate({filters, filter_size}, dense_data.dtype()));
  OPFORGE_RETURN_IF_ERROR(FillWithZeros(matrix));
  OPFORGE_RETURN_IF_ERROR(AddSparse(matrix, {sparse_data, sparse_indices, sparse_indptr}, matrix));
  OPFORGE_ASSIGN_OR_RETURN(
      const Tensor weight,
      Reshaped(matrix, channels_last ? std::array{filters, height, width, channels}
                                     : std::array{filters, channels, height, width}));
  const std::array<int64_t, 2> ones = {1, 1};
  const std::array padding = {height / 2, width / 2};
  const char* layout = channels_last ? "NHWC" : "NCHW";
  return Convolve(dense_data, weight,
                  {.steps = {ones, ones, padding},
                   .groups = 1,
                   .data_layout = layout,
                   .kernel_layout = channels_last ? "OHWI" : "OIHW",
                   .out_layout = layout},
                  results[0]);
}

}  // namespace opforge::relay::kernels
