#include "ops/kernels/qnn/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "ops/kernels/movement/remap.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/qnn/quantize_loops.h"
#include "ops/kernels/support/convert.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

constexpr int kCost = 4;

// Where parameters that have one element per channel lie in the data.
class ChannelAxis {
 public:
  ChannelAxis(const Tensor& data, int64_t axis) : axis_(axis < 0 ? axis + data.rank() : axis) {}

  // Map passes over the axes of size 1, so it needs no axis for a parameter of one element.
  MapInput operator()(const Tensor& parameter, DType dtype) const {
    return {parameter, dtype, std::span(&axis_, 1)};
  }

 private:
  int64_t axis_;
};

// A parameter with an element for each block, repeated for each element of the block.
absl::StatusOr<Tensor> Unblocked(const Tensor& parameter, const Tensor& data, size_t axis,
                                 int64_t block_size) {
  OPFORGE_ASSIGN_OR_RETURN(Tensor full, Tensor::Allocate(data.shape(), parameter.dtype()));
  const auto source = [&](size_t i, int64_t index) {
    return i == axis ? index / block_size : index;
  };
  OPFORGE_RETURN_IF_ERROR(Remap(parameter, source, {}, full));
  return full;
}

// Runs `loop` on the data and the zero points in `dtype`, and on the scales in `scale_dtype`.
absl::Status MapQuantized(const Tensor& data, const Quantization& parameters, DType dtype,
                          DType scale_dtype, const MapLoop& loop, const Tensor& result) {
  const int64_t block_size = parameters.block_size;
  if (block_size == 0 || data.size() == 0) {
    const ChannelAxis along(data, parameters.axis);
    // Map would convert each zero point again for every element that it goes with.
    OPFORGE_ASSIGN_OR_RETURN(const Tensor zero_points,
                             parameters.zero_point.size() > 1
                                 ? CastTensor(parameters.zero_point, dtype)
                                 : parameters.zero_point);
    Map({{data, dtype}, along(parameters.scale, scale_dtype), along(zero_points, dtype)}, loop,
        result);
    return absl::OkStatus();
  }
  // Whole blocks become an axis of their own, along which the parameters are broadcast.
  const AxisSplit split = SplitAt(data, parameters.axis);
  const bool whole = split.extent % block_size == 0;
  const auto view = [&](const Tensor& tensor) -> absl::StatusOr<Tensor> {
    if (tensor.size() == 1) return Reshaped(tensor, {});
    if (!whole) {
      if (tensor.size() == data.size()) return tensor;
      return Unblocked(tensor, data, AxisIndex(parameters.axis, data.rank()), block_size);
    }
    const int64_t blocks = split.outer * (split.extent / block_size);
    return Reshaped(tensor, std::array{blocks, tensor.size() / blocks / split.inner, split.inner});
  };
  OPFORGE_ASSIGN_OR_RETURN(const Tensor in, view(data));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor scales, view(parameters.scale));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor zero_points, view(parameters.zero_point));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor out, view(result));
  Map({{in, dtype}, {scales, scale_dtype}, {zero_points, dtype}}, loop, out);
  return absl::OkStatus();
}

struct Target {
  IntegerRange range;
  int32_t zero_point;
  Halves halves;
};

template <typename T>
void FloatRequantizeLoop(const void* const* inputs, void* output, int64_t count,
                         const void* context) {
  const Target target = *static_cast<const Target*>(context);
  const T* data = static_cast<const T*>(inputs[0]);
  const T* zero_points = static_cast<const T*>(inputs[1]);
  const T* ratios = static_cast<const T*>(inputs[2]);
  for (int64_t i = 0; i < count; ++i) {
    const T value = (data[i] - zero_points[i]) * ratios[i] + static_cast<T>(target.zero_point);
    static_cast<T*>(output)[i] =
        target.halves == Halves::kUpward ? std::floor(value + T{0.5}) : RoundHalfAway(value);
  }
}

void IntegerRequantizeLoop(const void* const* inputs, void* output, int64_t count,
                           const void* context) {
  const Target target = *static_cast<const Target*>(context);
  const auto* data = static_cast<const int64_t*>(inputs[0]);
  const auto* zero_points = static_cast<const int32_t*>(inputs[1]);
  const auto* multipliers = static_cast<const int32_t*>(inputs[2]);
  const auto* shifts = static_cast<const int32_t*>(inputs[3]);
  for (int64_t i = 0; i < count; ++i) {
    const __int128 centred = __int128{data[i]} - zero_points[i];
    const __int128 scaled = ScaleFixedPoint(centred, multipliers[i], shifts[i], target.halves);
    static_cast<int64_t*>(output)[i] = target.range.Clamp(scaled + target.zero_point);
  }
}

// The multiplier and the shift for ScaleFixedPoint that come nearest to a finite `ratio`.
std::pair<int32_t, int32_t> ToFixedPoint(double ratio) {
  int shift = 0;
  const double multiplier = std::round(std::ldexp(std::frexp(ratio, &shift), 31));
  if (multiplier == 0x1p31) return {1 << 30, shift + 1};
  return {static_cast<int32_t>(multiplier), shift};
}

}  // namespace

absl::Status CheckScales(std::string_view name, const Tensor& scales, bool divides) {
  for (const float scale : std::span(scales.data<float>(), scales.size())) {
    if (!std::isfinite(scale) || (divides && scale == 0)) {
      return ValueError(name, " holds ", scale, ", but must be finite",
                        divides ? " and not 0" : "");
    }
  }
  return absl::OkStatus();
}

absl::Status QuantizeInto(const Tensor& data, const Quantization& to,
                          const QuantizeOptions& options, const Tensor& result) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool to_floats = KindOf(result.dtype()) == DTypeKind::kFloat;
  const QuantizeContext context = {
      to_floats && !options.saturate ? FiniteRange{-kInfinity, kInfinity} : RangeOf(result.dtype()),
      options.precision};
  const Steps steps = to_floats                ? Steps::kUnrounded
                      : options.halves_to_even ? Steps::kHalvesToEven
                                               : Steps::kHalvesAway;
  const DType dtype = ComputeDType(options.precision);
  return MapQuantized(data, to, dtype, dtype, {QuantizeLoop(steps, dtype), dtype, &context, kCost},
                      result);
}

absl::Status DequantizeInto(const Tensor& data, const Quantization& from, float limit,
                            const Tensor& result) {
  // A dtype in which the difference from the zero point is exact.
  const bool narrow = SizeOf(data.dtype()) <= 2 && SizeOf(from.zero_point.dtype()) <= 2;
  const DType dtype = narrow ? DType::kFloat32 : DType::kFloat64;
  return MapQuantized(data, from, dtype, DType::kFloat32,
                      {DequantizeLoop(dtype), DType::kFloat32, &limit, kCost}, result);
}

absl::Status RequantizeInto(const Tensor& data, const Quantization& from, const Quantization& to,
                            Halves halves, DType arithmetic, const Tensor& result) {
  OPFORGE_RETURN_IF_ERROR(CheckScales("input_scale", from.scale, /*divides=*/false));
  OPFORGE_RETURN_IF_ERROR(CheckScales("output_scale", to.scale, /*divides=*/true));
  const Target target{IntegerRange(result.dtype()), *to.zero_point.data<int32_t>(), halves};
  const ChannelAxis along(data, from.axis);
  OPFORGE_ASSIGN_OR_RETURN(Tensor ratios, CastTensor(from.scale, DType::kFloat64));
  const std::span<double> each_ratio(ratios.mutable_data<double>(), ratios.size());
  for (double& ratio : each_ratio) ratio /= *to.scale.data<float>();

  if (arithmetic != DType::kInt64) {
    const MapFunction loop =
        DispatchFloat(arithmetic, []<typename T>() { return &FloatRequantizeLoop<T>; });
    Map({{data, arithmetic}, along(from.zero_point, arithmetic), along(ratios, arithmetic)},
        {loop, arithmetic, &target, kCost}, result);
    return absl::OkStatus();
  }
  OPFORGE_ASSIGN_OR_RETURN(Tensor multipliers, Tensor::Allocate(ratios.shape(), DType::kInt32));
  OPFORGE_ASSIGN_OR_RETURN(Tensor shifts, Tensor::Allocate(ratios.shape(), DType::kInt32));
  for (size_t i = 0; i < each_ratio.size(); ++i) {
    std::tie(multipliers.mutable_data<int32_t>()[i], shifts.mutable_data<int32_t>()[i]) =
        ToFixedPoint(each_ratio[i]);
  }
  Map({{data, DType::kInt64},
       along(from.zero_point, DType::kInt32),
       along(multipliers, DType::kInt32),
       along(shifts, DType::kInt32)},
      {IntegerRequantizeLoop, DType::kInt64, &target, 2 * kCost}, result);
  return absl::OkStatus();
}

}  // namespace opforge::kernels
