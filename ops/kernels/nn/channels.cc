#include "ops/kernels/nn/channels.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "opforge/core/errors.h"
#include "ops/kernels/math/elementwise.h"
#include "ops/kernels/nn/staging.h"

// Highway compiles the loops of this file once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/nn/channels.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace opforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Sets out = map(in, parameter), where `parameter(values)` gives those of `values` that belong to
// the channels of `in`. The vectors are filled wherever the channel axis lies.
template <typename T, typename Map>
HWY_INLINE void MapChannels(AxisSplit split, Piece<T> piece, const Map& map) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const bool across = split.inner == 1;
  const int64_t size = across ? split.extent : split.inner;
  int64_t channel = piece.first / split.inner % split.extent;
  int64_t skipped = piece.first % size;
  for (int64_t i = 0; i < piece.count; skipped = 0) {
    const int64_t end = std::min(piece.count, i + size - skipped);
    const auto run = [&](const auto& whole, const auto& part) HWY_ATTR {
      for (; i + lanes <= end; i += lanes) {
        hn::StoreU(map(hn::LoadU(d, piece.in + i), whole), d, piece.out + i);
      }
      if (i == end) return;
      hn::StoreN(map(hn::LoadN(d, piece.in + i, end - i), part), d, piece.out + i, end - i);
      i = end;
    };
    if (across) {
      const int64_t shift = skipped - i;
      run([&](const T* values) HWY_ATTR { return hn::LoadU(d, values + (shift + i)); },
          [&](const T* values) HWY_ATTR { return hn::LoadN(d, values + (shift + i), end - i); });
    } else {
      const auto same = [&](const T* values) HWY_ATTR { return hn::Set(d, values[channel]); };
      run(same, same);
      if (++channel == split.extent) channel = 0;
    }
  }
}

template <typename T>
void Scale(const AxisSplit& split, const Piece<T>& piece, const T* means, const T* factors,
           const T* offsets) {
  MapChannels(split, piece, [=](auto x, const auto& parameter) HWY_ATTR {
    return hn::Add(hn::Mul(hn::Sub(x, parameter(means)), parameter(factors)), parameter(offsets));
  });
}

template <typename T>
void Leak(const AxisSplit& split, const Piece<T>& piece, const T* slopes) {
  MapChannels(split, piece, [=](auto x, const auto& parameter) HWY_ATTR {
    const auto zero = hn::Zero(hn::ScalableTag<T>());
    return hn::IfThenElse(hn::Lt(x, zero), hn::Mul(x, parameter(slopes)), x);
  });
}

}  // namespace
}  // namespace opforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opforge::kernels {
namespace {

template <typename T>
absl::Status ScaleAs(const Tensor& data, const AxisSplit& split, const ChannelScaling& scaling,
                     const Tensor& result) {
  const int64_t size = split.extent;
  const DType dtype = DTypeOf<T>();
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
  HWY_EXPORT_T(Loops, Scale<T>);
  InPieces<T>(data, kCachedPiece, /*cost=*/1, result, [&](const Piece<T>& piece) {
    HWY_DYNAMIC_DISPATCH_T(Loops)(split, piece, means.data<T>(), factors.data<T>(),
                                  offsets.data<T>());
  });
  return absl::OkStatus();
}

template <typename T>
void LeakAs(const Tensor& data, const AxisSplit& split, const T* slopes, const Tensor& result) {
  HWY_EXPORT_T(Loops, Leak<T>);
  InPieces<T>(data, kCachedPiece, /*cost=*/1, result,
              [&](const Piece<T>& piece) { HWY_DYNAMIC_DISPATCH_T(Loops)(split, piece, slopes); });
}

}  // namespace

absl::Status Rectify(const Tensor& data, const Tensor& result) {
  const auto bound = [&](double value) {
    return Element(&value, DType::kFloat64, ComputeDType(data.dtype()));
  };
  return MapClip(data, bound(0), bound(INFINITY), result);
}

absl::Status RectifyLeakily(const Tensor& data, const Tensor& slopes, int64_t axis,
                            const Tensor& result) {
  const DType dtype = RealDType(data.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor factors, Stage(slopes, dtype));
  const AxisSplit split =
      factors.size() == 1 ? AxisSplit{.inner = data.size()} : SplitAt(data, axis);
  DispatchFloat(dtype, [&]<typename T>() { LeakAs(data, split, factors.data<T>(), result); });
  return absl::OkStatus();
}

absl::Status ScaleChannels(const Tensor& data, int64_t axis, const ChannelScaling& scaling,
                           const Tensor& result) {
  return DispatchFloat(RealDType(data.dtype()), [&]<typename T>() {
    return ScaleAs<T>(data, SplitAt(data, axis), scaling, result);
  });
}

}  // namespace opforge::kernels
#endif
