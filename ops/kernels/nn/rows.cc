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

namespace opforge::kernels {
namespace {

// Elements that stay in the first-level cache from one step to the next.
constexpr int64_t kBatch = 2048;
// With fewer columns than this, vectors are better filled by turning the columns into rows.
constexpr int64_t kLeastColumns = 16;

// Calls `transform(first, count, in, size, out)` on batches of rows, each of which is dense.
template <typename T>
absl::Status TransformRowsAs(
    const Tensor& data, const Rows& rows,
    absl::FunctionRef<void(int64_t, int64_t, const T*, int64_t, T*)> transform,
    const Tensor& result) {
  const int64_t size = rows.major * rows.minor;
  const int64_t batch = std::clamp<int64_t>(kBatch / size, 1, kSoftmaxLines);
  const auto run = [&](const T* in, T* out) {
    ParallelFor(data.size() / size, GrainFor(4 * size), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; row += batch) {
        transform(row, std::min(batch, end - row), in + row * size, size, out + row * size);
      }
    });
  };
  T* out = result.mutable_data<T>();
  if (rows.major == 1 || rows.inner == 1) {
    run(data.data<T>(), out);
    return absl::OkStatus();
  }
  constexpr std::array<int64_t, 4> kSwap = {0, 2, 1, 3};
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, Tensor::Allocate(data.type()));
  Permute(std::array{rows.outer, rows.major, rows.inner, rows.minor}, kSwap, data.data(), out,
          sizeof(T));
  run(out, buffer.mutable_data<T>());
  Permute(std::array{rows.outer, rows.inner, rows.major, rows.minor}, kSwap, buffer.data(), out,
          sizeof(T));
  return absl::OkStatus();
}

// Calls `compute.operator()<T>(in, out)` on tensors of float or double.
template <typename Compute>
absl::Status AsReals(const Tensor& data, const Tensor& result, const Compute& compute) {
  const DType dtype = RealDType(data.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
    return DispatchFloat(dtype,
                         [&]<typename T>() { return compute.template operator()<T>(in, out); });
  });
}

// Calls `transform(row, in, size, out)` on each row.
template <typename Transform>
absl::Status TransformRows(const Tensor& data, const Rows& rows, const Tensor& result,
                           const Transform& transform) {
  return AsReals(data, result, [&]<typename T>(const Tensor& from, const Tensor& to) {
    const auto each = [&](int64_t first, int64_t count, const T* in, int64_t size, T* out) {
      for (int64_t r = 0; r < count; ++r) transform(first + r, in + r * size, size, out + r * size);
    };
    return TransformRowsAs<T>(from, rows, each, to);
  });
}

template <typename T>
void SoftmaxInStrips(const T* in, const Rows& rows, bool logarithm, T* out) {
  const int64_t share = rows.outer >= NumThreads() ? rows.inner : rows.inner / NumThreads();
  const int64_t width = std::clamp(share, kLeastColumns, kSoftmaxLines);
  const int64_t strips = (rows.inner + width - 1) / width;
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
  return AsReals(data, result, [&]<typename T>(const Tensor& from, const Tensor& to) {
    if (rows.minor == 1 && rows.inner >= kLeastColumns) {
      SoftmaxInStrips(from.data<T>(), rows, logarithm, to.mutable_data<T>());
      return absl::OkStatus();
    }
    const auto batch = [&](int64_t, int64_t count, const T* in, int64_t size, T* out) {
      SoftmaxOfRows(in, count, size, logarithm, out);
    };
    return TransformRowsAs<T>(from, rows, batch, to);
  });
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
  const auto standardize = [&]<typename T>(int64_t row, const T* in, int64_t size, T* out) {
    const RowMoments moments = MeasureRow(in, size, options.centered);
    if (!options.moments.empty()) options.moments[row] = moments;
    const int64_t first = row % options.period * options.parts;
    ScaleRow(in, size, moments.mean, 1 / std::sqrt(moments.variance + options.epsilon),
             gamma.data<T>() + first, beta.data<T>() + first, options.parts, out);
  };
  return TransformRows(data, rows, result, standardize);
}

absl::Status DampRows(const Tensor& data, const Rows& rows, const LocalResponse& response,
                      const Tensor& result) {
  const double factor = response.alpha / static_cast<double>(response.size);
  return TransformRows(
      data, rows, result, [&]<typename T>(int64_t, const T* in, int64_t size, T* out) {
        for (int64_t i = 0; i < size; ++i) {
          const int64_t first = i - response.before;
          const int64_t end = std::min(size, first + response.size);
          double squares = 0;
          for (int64_t j = std::max<int64_t>(first, 0); j < end; ++j)
            squares += double{in[j]} * in[j];
          out[i] = in[i] / std::pow(static_cast<T>(response.bias + factor * squares),
                                    static_cast<T>(response.beta));
        }
      });
}

}  // namespace opforge::kernels
