#include "ops/kernels/nn/products.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/byte_matmul.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {
namespace {

struct Factor {
  // From one stored row to the next.
  int64_t stride(bool is_left) const { return tensor.rank() == 1 && !is_left ? 1 : tensor.dim(-1); }

  Tensor tensor;
  bool transposed = false;
  Tensor zeros = {};  // Null or int32.
};

// The products that fill a result which is not empty.
class Batch {
 public:
  Batch(const Factor& a, const Factor& b, const Tensor& result)
      : shape_(result.shape().first(std::max({a.tensor.rank(), b.tensor.rank(), 2}) - 2)),
        m_(a.tensor.rank() == 1 ? 1 : a.tensor.dim(a.transposed ? -1 : -2)),
        n_(b.tensor.rank() == 1 ? 1 : b.tensor.dim(b.transposed ? -2 : -1)),
        k_(a.tensor.dim(a.transposed ? -2 : -1)) {
    // Matrices that share their right factor are one tall matrix.
    if (b.tensor.size() == k_ * n_ && !a.transposed && (!a.zeros || a.zeros.size() == 1)) {
      m_ = result.size() / n_;
      shape_ = {};
    }
  }

  int64_t m() const { return m_; }
  int64_t n() const { return n_; }
  int64_t k() const { return k_; }

  // The matrix of `tensor` that product `index` reads.
  template <typename T>
  const T* MatrixOf(const Tensor& tensor, int64_t index) const {
    const T* data = tensor.data<T>();
    if (tensor.rank() < 3) return data;
    int64_t stride = tensor.dim(-1) * tensor.dim(-2);
    for (int back = 1; back <= tensor.rank() - 2 && index > 0; ++back) {
      const int64_t size = shape_[shape_.size() - back];
      if (tensor.dim(-2 - back) > 1) data += index % size * stride;
      index /= size;
      stride *= tensor.dim(-2 - back);
    }
    return data;
  }

  template <typename Multiply>
  void ForEach(const Multiply& multiply) const {
    // The unit of work is about as many multiply-adds as one vector instruction does.
    ParallelFor(Volume(shape_), GrainFor(m_ * n_ / 16 + m_ * k_), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) multiply(i);
    });
  }

 private:
  std::span<const int64_t> shape_;
  int64_t m_;
  int64_t n_;
  int64_t k_;
};

template <typename T>
void MultiplyAs(const Factor& a, const Factor& b, const Tensor& result) {
  const Batch batch(a, b, result);
  batch.ForEach([&](int64_t i) {
    MatMul<T>({.m = batch.m(),
               .n = batch.n(),
               .k = batch.k(),
               .a = {batch.MatrixOf<T>(a.tensor, i), a.stride(/*is_left=*/true), a.transposed},
               .b = {batch.MatrixOf<T>(b.tensor, i), b.stride(/*is_left=*/false), b.transposed},
               .c = result.mutable_data<T>() + i * batch.m() * batch.n(),
               .c_stride = batch.n()});
  });
}

ByteFactor BytesOf(const Batch& batch, const Factor& factor, bool is_left, int64_t index) {
  ByteFactor bytes = {batch.MatrixOf<uint8_t>(factor.tensor, index), factor.tensor.dtype(),
                      factor.stride(is_left), 1};
  if (is_left == factor.transposed) std::swap(bytes.line_step, bytes.depth_step);
  if (factor.zeros) {
    const std::span<const int64_t> shape = factor.zeros.shape();
    bytes.zeros = batch.MatrixOf<int32_t>(factor.zeros, index);
    bytes.zero_step = Volume(shape.last(std::min<size_t>(shape.size(), 2))) > 1 ? 1 : 0;
  }
  return bytes;
}

absl::Status Multiply(Factor a, Factor b, const Tensor& result) {
  if (a.tensor.size() == 0) return FillWithZeros(result);
  const DType dtype = ProductDType(result.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    if (dtype == DType::kInt32 && IsByteInteger(a.tensor.dtype()) &&
        IsByteInteger(b.tensor.dtype())) {
      const Batch batch(a, b, out);
      batch.ForEach([&](int64_t i) {
        MultiplyBytes(batch.m(), batch.n(), batch.k(), BytesOf(batch, a, /*is_left=*/true, i),
                      BytesOf(batch, b, /*is_left=*/false, i),
                      out.mutable_data<int32_t>() + i * batch.m() * batch.n());
      });
      return absl::OkStatus();
    }
    OPFORGE_ASSIGN_OR_RETURN(a.tensor, Stage(a.tensor, dtype));
    OPFORGE_ASSIGN_OR_RETURN(b.tensor, Stage(b.tensor, dtype));
    DispatchProduct(dtype, [&]<typename T>() { MultiplyAs<T>(a, b, out); });
    return absl::OkStatus();
  });
}

// Computes those rows of `result` whose numbers are in `slots`. They all choose matrix `choice`.
template <typename T>
absl::Status MultiplySlots(const Tensor& rows, const Tensor& matrices, bool transposed,
                           const Tensor& biases, int64_t choice, std::span<const int64_t> slots,
                           const Tensor& result) {
  const int64_t m = std::ssize(slots);
  const int64_t n = result.dim(2);
  const int64_t k = rows.dim(1);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, Tensor::Allocate({m, k + n}, result.dtype()));
  T* gathered = buffer.mutable_data<T>();
  T* sums = gathered + m * k;
  for (int64_t i = 0; i < m; ++i) {
    std::copy_n(rows.data<T>() + slots[i] / result.dim(1) * k, k, gathered + i * k);
    if (biases) std::copy_n(biases.data<T>() + choice * n, n, sums + i * n);
  }
  MatMul<T>({.m = m,
             .n = n,
             .k = k,
             .a = {gathered, k},
             .b = {matrices.data<T>() + choice * k * n, matrices.dim(2), transposed},
             .c = sums,
             .c_stride = n,
             .accumulate = static_cast<bool>(biases)});
  for (int64_t i = 0; i < m; ++i) {
    std::copy_n(sums + i * n, n, result.mutable_data<T>() + slots[i] * n);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status MultiplyMatrices(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b,
                              const Tensor& result) {
  return Multiply({a, transpose_a}, {b, transpose_b}, result);
}

absl::Status MultiplyQuantized(const Tensor& a, const Tensor* a_zeros, const Tensor& b,
                               const Tensor* b_zeros, const Tensor& result) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor left_zeros, StageIfGiven(a_zeros, DType::kInt32));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor right_zeros, StageIfGiven(b_zeros, DType::kInt32));
  return Multiply({.tensor = a, .zeros = left_zeros}, {.tensor = b, .zeros = right_zeros}, result);
}

absl::Status MultiplyByChosen(const Tensor& rows, const Tensor& matrices, bool transposed,
                              const Tensor& choices, const Tensor* biases, const Tensor& result) {
  const DType dtype = RealDType(result.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor chosen,
                             ReadIndicesBelow("group_indices", choices, matrices.dim(0)));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor left, Stage(rows, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor right, Stage(matrices, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor offsets, StageIfGiven(biases, dtype));
    std::vector<std::vector<int64_t>> slots(matrices.dim(0));
    for (int64_t i = 0; i < chosen.size(); ++i) slots[chosen.data<int64_t>()[i]].push_back(i);
    for (int64_t choice = 0; choice < matrices.dim(0); ++choice) {
      if (slots[choice].empty()) continue;
      OPFORGE_RETURN_IF_ERROR(DispatchFloat(dtype, [&]<typename T>() {
        return MultiplySlots<T>(left, right, transposed, offsets, choice, slots[choice], out);
      }));
    }
    return absl::OkStatus();
  });
}

}  // namespace opforge::kernels
