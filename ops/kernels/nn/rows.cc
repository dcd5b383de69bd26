#include "ops/kernels/nn/rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "absl/functional/function_ref.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/movement/strided.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/vector_math.h"

namespace opforge::kernels {
namespace {

// Elements that stay in the first-level cache from one step to the next.
constexpr int64_t kBatch = 2048;
// With fewer columns than this, vectors are better filled by turning the columns into rows.
constexpr int64_t kLeastColumns = 16;

// Calls `compute` on the data and the result in the dtype of T.
template <typename T>
absl::Status Staged(const Tensor& data, const Tensor& result,
                    absl::FunctionRef<void(const Tensor&, const Tensor&)> compute) {
  return Produce(result, DTypeOf<T>(), {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, DTypeOf<T>()));
    compute(in, out);
    return absl::OkStatus();
  });
}

// Calls `transform` on batches of rows, each of which is dense.
template <typename T>
absl::Status TransformRowsAs(const Tensor& data, const Rows& rows, const Tensor& result,
                             absl::FunctionRef<void(const RowBatch<T>&)> transform) {
  const int64_t size = rows.major * rows.minor;
  const int64_t batch = std::clamp<int64_t>(kBatch / size, 1, kMostLines);
  const auto run = [&](const Tensor& in, const Tensor& out) {
    InPieces<T>(in, batch * size, /*cost=*/8, out, [&](const Piece<T>& piece) {
      const bool has_next =
          in.dtype() == DTypeOf<T>() && piece.first + 2 * piece.count <= in.size();
      transform({piece.first / size, piece.count / size, size, piece.in, piece.out, has_next});
    });
  };
  const auto run_dense = [&](const Tensor& in, const Tensor& out) {
    if (size > kMostPiece) return Staged<T>(in, out, run);
    run(in, out);
    return absl::OkStatus();
  };
  if (rows.major == 1 || rows.inner == 1) return run_dense(data, result);
  constexpr std::array<int64_t, 4> kSwap = {0, 2, 1, 3};
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Tensor::Allocate(data.type()));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor out, Tensor::Allocate(result.type()));
  Permute(std::array{rows.outer, rows.major, rows.inner, rows.minor}, kSwap, data.data(),
          in.mutable_data(), ElementSize(in));
  OPFORGE_RETURN_IF_ERROR(run_dense(in, out));
  Permute(std::array{rows.outer, rows.inner, rows.major, rows.minor}, kSwap, out.data(),
          result.mutable_data(), ElementSize(out));
  return absl::OkStatus();
}

// The same, in float or double as suits the data.
template <typename Transform>
absl::Status TransformRows(const Tensor& data, const Rows& rows, const Tensor& result,
                           const Transform& transform) {
  if (data.size() == 0) return absl::OkStatus();
  return DispatchFloat(RealDType(data.dtype()), [&]<typename T>() {
    return TransformRowsAs<T>(data, rows, result, transform);
  });
}

template <typename T>
void SoftmaxInStrips(const T* in, const Rows& rows, bool logarithm, T* out) {
  const int64_t share = rows.outer >= NumThreads() ? rows.inner : rows.inner / NumThreads();
  const int64_t width = std::clamp(share, kLeastColumns, kMostLines);
  const int64_t strips = CeilDiv(rows.inner, width);
  ParallelFor(rows.outer * strips, GrainFor(4 * width * rows.major),
              [&](int64_t begin, int64_t end) {
                for (int64_t i = begin; i < end; ++i) {
                  const int64_t column = i % strips * width;
                  const int64_t start = i / strips * rows.major * rows.inner + column;
                  SoftmaxOfColumns(in + start, std::min(width, rows.inner - column), rows.major,
                                   rows.inner, logarithm, out + start);
                }
              });
}

absl::Status Softmax(const Tensor& data, const Rows& rows, bool logarithm, const Tensor& result) {
  if (rows.minor == 1 && rows.inner >= kLeastColumns) {
    return DispatchFloat(RealDType(data.dtype()), [&]<typename T>() {
      return Staged<T>(data, result, [&](const Tensor& in, const Tensor& out) {
        SoftmaxInStrips(in.data<T>(), rows, logarithm, out.mutable_data<T>());
      });
    });
  }
  return TransformRows(data, rows, result,
                       [&](const auto& batch) { SoftmaxOfRows(batch, logarithm); });
}

}  // namespace

Rows RowsAlong(const Tensor& tensor, int64_t axis) {
  const AxisSplit split = SplitAt(tensor, axis);
  return {.outer = split.outer, .major = split.extent, .inner = split.inner, .minor = 1};
}

absl::Status SoftmaxRows(const Tensor& data, const Rows& rows, const Tensor& result) {
  return Softmax(data, rows, /*logarithm=*/false, result);
}

absl::Status LogSoftmaxRows(const Tensor& data, const Rows& rows, const Tensor& result) {
  return Softmax(data, rows, /*logarithm=*/true, result);
}

absl::Status StandardizeRows(const Tensor& data, const Rows& rows, const Standardization& options,
                             const Tensor& result) {
  if (data.size() == 0) {
    std::ranges::fill(options.moments, RowMoments{NAN, NAN});
    return absl::OkStatus();
  }
  const DType dtype = RealDType(data.dtype());
  const int64_t count = options.period * options.parts;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor gamma, StageOrFill(options.gamma, dtype, count, 1));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor beta, StageOrFill(options.beta, dtype, count, 0));
  return TransformRows(data, rows, result, [&]<typename T>(const RowBatch<T>& batch) {
    std::array<RowMoments, kMostLines> own;
    RowMoments* moments = options.moments.empty() ? own.data() : &options.moments[batch.first];
    MeasureRows(batch, options.centered, moments);
    ScaleRows(batch, moments,
              {options.epsilon, gamma.data<T>(), beta.data<T>(), options.period, options.parts});
  });
}

absl::Status DampRows(const Tensor& data, const Rows& rows, const LocalResponse& response,
                      const Tensor& result) {
  const double factor = response.alpha / static_cast<double>(response.size);
  return TransformRows(data, rows, result, [&]<typename T>(const RowBatch<T>& batch) {
    const int64_t size = batch.size;
    for (int64_t at = 0; at < batch.rows * size; at += size) {
      const T* in = batch.in + at;
      for (int64_t i = 0; i < size; ++i) {
        const int64_t first = i - response.before;
        const int64_t end = std::min(size, first + response.size);
        double squares = 0;
        for (int64_t j = std::max<int64_t>(first, 0); j < end; ++j)
          squares += double{in[j]} * in[j];
        batch.out[at + i] = static_cast<T>(response.bias + factor * squares);
      }
    }
    std::array<T, kBatch> exponents;
    exponents.fill(static_cast<T>(response.beta));
    const int64_t count = batch.rows * size;
    for (int64_t at = 0; at < count; at += kBatch) {
      ApplyPower(batch.out + at, exponents.data(), batch.out + at, std::min(kBatch, count - at));
    }
    for (int64_t i = 0; i < count; ++i) batch.out[i] = batch.in[i] / batch.out[i];
  });
}

}  // namespace opforge::kernels
