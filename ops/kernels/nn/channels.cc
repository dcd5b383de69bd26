#include "ops/kernels/nn/channels.h"

#include <cmath>
#include <cstdint>

#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/staging.h"

namespace opforge::kernels {
namespace {

// out = map_of(channel)(in), in loops that are vectorised wherever the channel axis lies.
template <typename T, typename MapOf>
void MapChannels(const AxisSplit& split, const T* in, T* out, const MapOf& map_of) {
  const int64_t size = split.inner == 1 ? split.extent : split.inner;
  const int64_t runs = split.inner == 1 ? split.outer : split.outer * split.extent;
  ParallelFor(runs, GrainFor(size / 2), [&](int64_t begin, int64_t end) {
    for (int64_t run = begin; run < end; ++run) {
      const T* from = in + run * size;
      T* to = out + run * size;
      if (split.inner == 1) {
#pragma omp simd
        for (int64_t i = 0; i < size; ++i) to[i] = map_of(i)(from[i]);
      } else {
        const auto map = map_of(run % split.extent);
#pragma omp simd
        for (int64_t i = 0; i < size; ++i) to[i] = map(from[i]);
      }
    }
  });
}

template <typename T, typename Map>
void MapElements(const Tensor& data, const Tensor& result, Map map) {
  ParallelFor(data.size(), 2 * GrainFor(1), [&](int64_t begin, int64_t end) {
    // These are local, since a store to `out` might otherwise change them.
    const T* in = data.data<T>();
    T* out = result.mutable_data<T>();
    const Map local = map;
#pragma omp simd
    for (int64_t i = begin; i < end; ++i) out[i] = local(in[i]);
  });
}

template <typename T>
absl::Status ScaleAs(const Tensor& data, const AxisSplit& split, const ChannelScaling& scaling,
                     const Tensor& result) {
  const int64_t size = split.extent;
  const DType dtype = data.dtype();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor means, StageOrFill(scaling.mean, dtype, size, 0));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor offsets, StageOrFill(scaling.beta, dtype, size, 0));
  OPFORGE_ASSIGN_OR_RETURN(Tensor factors, StageOrFill(scaling.gamma, dtype, size, 1));
  if (scaling.variance != nullptr) {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor variances, Stage(*scaling.variance, dtype));
    OPFORGE_ASSIGN_OR_RETURN(factors, factors.Copy());
    for (int64_t c = 0; c < size; ++c) {
      factors.mutable_data<T>()[c] /=
          static_cast<T>(std::sqrt(variances.data<T>()[c] + scaling.epsilon));
    }
  }
  MapChannels(
      split, data.data<T>(), result.mutable_data<T>(),
      [mean = means.data<T>(), factor = factors.data<T>(), offset = offsets.data<T>()](int64_t c) {
        return [m = mean[c], f = factor[c], o = offset[c]](T x) { return (x - m) * f + o; };
      });
  return absl::OkStatus();
}

template <typename T>
auto Leak(T slope) {
  return [slope](T x) { return x * (x < 0 ? slope : T{1}); };
}

}  // namespace

absl::Status Rectify(const Tensor& data, const Tensor& result) {
  const DType dtype = ComputeDType(data.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
    DispatchNumber(dtype, [&]<typename T>() {
      MapElements<T>(in, out, [](T x) { return x < T{0} ? T{0} : x; });
    });
    return absl::OkStatus();
  });
}

absl::Status RectifyLeakily(const Tensor& data, const Tensor& slopes, int64_t axis,
                            const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor factors, Stage(slopes, dtype));
    DispatchFloat(dtype, [&]<typename T>() {
      const T* slope = factors.data<T>();
      if (factors.size() == 1) {
        MapElements<T>(in, out, Leak(*slope));
      } else {
        MapChannels(SplitAt(in, axis), in.data<T>(), out.mutable_data<T>(),
                    [slope](int64_t c) { return Leak(slope[c]); });
      }
    });
    return absl::OkStatus();
  });
}

absl::Status ScaleChannels(const Tensor& data, int64_t axis, const ChannelScaling& scaling,
                           const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(data, dtype));
    return DispatchFloat(
        dtype, [&]<typename T>() { return ScaleAs<T>(in, SplitAt(in, axis), scaling, out); });
  });
}

}  // namespace opforge::kernels
