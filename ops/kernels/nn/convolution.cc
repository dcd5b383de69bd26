#include "ops/kernels/nn/convolution.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/math/binary_loops.h"
#include "ops/kernels/nn/depthwise.h"
#include "ops/kernels/nn/direct_convolution.h"
#include "ops/kernels/nn/interpolation.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window_loops.h"
#include "ops/kernels/support/byte_matmul.h"
#include "ops/kernels/support/extents.h"
#include "ops/kernels/support/map.h"
#include "ops/kernels/support/matmul.h"
#include "ops/kernels/support/scalar_ops.h"

namespace opforge::kernels {
namespace {

// The layout in which the loops below read a weight. A leading axis for the groups does not change
// the order of the elements, so they need not know of it.
std::string PlainWeightLayout(const Convolution& convolution, std::string_view channels) {
  const bool grouped = convolution.kernel_layout.find('G') != std::string_view::npos;
  return absl::StrCat(grouped ? "G" : "", channels,
                      ChannelsFirst(convolution.steps.rank()).substr(2));
}

// Sets each channel of a channels-first result to its bias, or to zero if there is none.
absl::Status FillWithBias(const Tensor& bias, const Tensor& result) {
  if (!bias) return FillWithZeros(result);
  const AxisSplit split = SplitAt(result, 1);
  CopyToDense(std::array{split.outer, split.extent, split.inner}, bias.data(),
              std::array<int64_t, 3>{0, 1, 0}, result.mutable_data(), ElementSize(result));
  return absl::OkStatus();
}

// Channels-first tensors, none of which is empty. `bias` may be null.
struct PlainTensors {
  Tensor data;
  Tensor weight;
  Tensor bias;
  Tensor result;
};

// Calls `compute` on tensors in `dtype`. With `keep_factors` the data and weight stay in their own.
absl::Status WithPlainTensors(const Tensor& data, const Tensor& weight,
                              const Convolution& convolution, std::string_view weight_channels,
                              DType dtype, bool keep_factors, const Tensor& result,
                              absl::FunctionRef<absl::Status(const PlainTensors&)> compute) {
  const std::string_view plain = ChannelsFirst(convolution.steps.rank());
  return Produce(
      result, dtype, {convolution.out_layout, plain}, [&](const Tensor& out) -> absl::Status {
        OPFORGE_ASSIGN_OR_RETURN(const Tensor bias, StageIfGiven(convolution.bias, dtype));
        if (data.size() == 0 || weight.size() == 0) return FillWithBias(bias, out);
        OPFORGE_ASSIGN_OR_RETURN(
            const Tensor image,
            Stage(data, keep_factors ? data.dtype() : dtype, {convolution.data_layout, plain}));
        const std::string plain_weight = PlainWeightLayout(convolution, weight_channels);
        OPFORGE_ASSIGN_OR_RETURN(const Tensor filters,
                                 Stage(weight, keep_factors ? weight.dtype() : dtype,
                                       {convolution.kernel_layout, plain_weight}));
        return compute({image, filters, bias, out});
      });
}

// A matrix with a row per channel and tap, and a column per window.
absl::StatusOr<Tensor> AllocateColumns(const Window& window, int64_t channels, DType dtype) {
  return Tensor::Allocate(
      {channels, Volume(window, &WindowAxis::size), Volume(window, &WindowAxis::count)}, dtype);
}

// Adds the rows of `columns` to as many `channels` of `result`.
template <typename T>
void AddColumns(const T* columns, const Window& window, int64_t channels, T* result) {
  const int64_t taps = Volume(window, &WindowAxis::size);
  const int64_t windows = Volume(window, &WindowAxis::count);
  const int64_t stride = window[2].stride;
  // Finding a short run takes longer than adding it, so those are listed once for all channels.
  constexpr int64_t kLongRun = 8;
  std::vector<std::pair<int64_t, int64_t>> moves;
  if (window[2].count < kLongRun && channels > 1) {
    ForEachRun(window, [&](int64_t tap, int64_t first, int64_t element, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        moves.emplace_back(tap * windows + first + i, element + i * stride);
      }
    });
  }
  ParallelFor(channels, GrainFor(taps * windows), [&](int64_t begin, int64_t end) {
    for (int64_t channel = begin; channel < end; ++channel) {
      const T* in = columns + channel * taps * windows;
      T* out = result + channel * Volume(window, &WindowAxis::extent);
      for (const auto& [from, to] : moves) out[to] = Plus()(out[to], in[from]);
      if (!moves.empty()) continue;
      ForEachRun(window, [&](int64_t tap, int64_t first, int64_t element, int64_t count) {
        AddSpread(in + tap * windows + first, count, stride, out + element);
      });
    }
  });
}

// The windows slide over the result, and there is one per element of the data.
template <typename T>
absl::Status Transposed(const PlainTensors& tensors, const Window& window, int64_t groups) {
  const auto& [data, weight, bias, result] = tensors;
  const int64_t inputs = data.dim(1) / groups;
  const int64_t outputs = result.dim(1) / groups;
  const int64_t taps = Volume(window, &WindowAxis::size);
  const int64_t windows = Volume(window, &WindowAxis::count);
  const int64_t out_size = Volume(window, &WindowAxis::extent);
  // The columns are made for as few channels at a time as keep the product efficient, so that they
  // are still in the cache when they are added up.
  constexpr int64_t kCached = 1 << 16;
  const int64_t rows = std::max({kCached / windows, std::min<int64_t>(inputs, 192), int64_t{24}});
  const int64_t bunch = std::min(CeilDiv(rows, taps), outputs);
  const int64_t bunches = CeilDiv(outputs, bunch);
  const int64_t tasks = data.dim(0) * groups * bunches;
  OPFORGE_ASSIGN_OR_RETURN(const int64_t size, CountElements({bunch, taps, windows}));
  // Each thread has columns of its own.
  const int64_t shares = std::clamp<int64_t>(tasks / GrainFor(size), 1, NumThreads());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, Tensor::Allocate({shares, size}, data.dtype()));
  OPFORGE_RETURN_IF_ERROR(FillWithBias(bias, result));
  ParallelFor(shares, 1, [&](int64_t share, int64_t shares_end) {
    T* columns = buffer.mutable_data<T>() + share * size;
    for (int64_t task = share * tasks / shares; task < shares_end * tasks / shares; ++task) {
      const int64_t part = task / bunches;
      const int64_t first = task % bunches * bunch;
      const int64_t channels = std::min(bunch, outputs - first);
      const T* filters = weight.data<T>() + (part % groups * inputs * outputs + first) * taps;
      MatMul<T>({.m = channels * taps,
                 .n = windows,
                 .k = inputs,
                 .a = {filters, outputs * taps, /*transposed=*/true},
                 .b = {data.data<T>() + part * inputs * windows, windows},
                 .c = columns,
                 .c_stride = windows});
      AddColumns(columns, window, channels,
                 result.mutable_data<T>() + (part * outputs + first) * out_size);
    }
  });
  return absl::OkStatus();
}

// One matrix product for each image and group, of the filters and the unfolded data.
absl::Status ConvolveBytes(const PlainTensors& tensors, const Window& window,
                           const Convolution& convolution) {
  const Tensor& data = tensors.data;
  const int64_t inputs = data.dim(1) / convolution.groups;
  const int64_t outputs = tensors.result.dim(1) / convolution.groups;
  const int64_t taps = Volume(window, &WindowAxis::size);
  const int64_t windows = Volume(window, &WindowAxis::count);
  const int64_t in_size = Volume(window, &WindowAxis::extent);
  const int64_t depth = inputs * taps;
  OPFORGE_ASSIGN_OR_RETURN(const int64_t size, CountElements({depth, windows}));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor zeros,
                           StageIfGiven(convolution.weight_zeros, DType::kInt32));
  const int64_t zero_step = zeros && zeros.size() > 1 ? 1 : 0;
  const int32_t data_zero = convolution.data_zero ? ElementAs<int32_t>(*convolution.data_zero) : 0;
  const bool pointwise = IsPointwise(window);
  const auto convolve_parts = [&](int64_t begin, int64_t end) {
    // The padding stands for zero, and is the same in every part.
    std::vector<uint8_t> columns(pointwise ? 0 : size, static_cast<uint8_t>(data_zero));
    for (int64_t part = begin; part < end; ++part) {
      const uint8_t* in = data.data<uint8_t>() + part * inputs * in_size;
      for (int64_t c = 0; c < inputs && !pointwise; ++c) {
        UnfoldChannel(window, in + c * in_size, &columns[c * taps * windows]);
      }
      const int64_t filter = part % convolution.groups * outputs;
      MultiplyBytes(outputs, windows, depth,
                    {tensors.weight.data<uint8_t>() + filter * depth, tensors.weight.dtype(), depth,
                     1, zeros ? zeros.data<int32_t>() + filter * zero_step : nullptr, zero_step},
                    {pointwise ? in : columns.data(), data.dtype(), 1, windows, &data_zero},
                    tensors.result.mutable_data<int32_t>() + part * outputs * windows);
    }
  };
  ParallelFor(data.dim(0) * convolution.groups, GrainFor(size), convolve_parts);
  return absl::OkStatus();
}

// Bytes as int32, less one zero point for all, one for each place on the first axis, or none.
absl::StatusOr<Tensor> LessZeros(const Tensor& bytes, const Tensor* zeros) {
  if (zeros == nullptr) return Stage(bytes, DType::kInt32);
  Extents shape(bytes.rank(), 1);
  shape[0] = zeros->size();
  OPFORGE_ASSIGN_OR_RETURN(const Tensor column, Reshaped(*zeros, shape));
  OPFORGE_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(bytes.shape(), DType::kInt32));
  Map({{bytes, DType::kInt32}, {column, DType::kInt32}},
      BinaryLoop(BinaryOp::kSubtract, DType::kInt32), result);
  return result;
}

template <typename T>
absl::Status WeightGradient(const Tensor& grad, const Tensor& data, const Window& window,
                            int64_t groups, const Tensor& result) {
  const int64_t inputs = data.dim(1) / groups;
  const int64_t outputs = grad.dim(1) / groups;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, AllocateColumns(window, inputs, data.dtype()));
  const int64_t taps = buffer.dim(1);
  const int64_t windows = buffer.dim(2);
  const int64_t in_size = Volume(window, &WindowAxis::extent);
  T* columns = buffer.mutable_data<T>();
  std::fill_n(columns, buffer.size(), T{0});  // The padding, which is the same in every part.
  for (int64_t part = 0; part < data.dim(0) * groups; ++part) {
    for (int64_t channel = 0; channel < inputs; ++channel) {
      UnfoldChannel(window, data.data<T>() + (part * inputs + channel) * in_size,
                    columns + channel * taps * windows);
    }
    MatMul<T>({.m = outputs,
               .n = inputs * taps,
               .k = windows,
               .a = {grad.data<T>() + part * outputs * windows, windows},
               .b = {columns, windows, /*transposed=*/true},
               .c = result.mutable_data<T>() + part % groups * outputs * inputs * taps,
               .c_stride = inputs * taps,
               .accumulate = part >= groups});
  }
  return absl::OkStatus();
}

// Sets `stencils` to where one tap reads once it has moved, in the windows from `first` on.
// `offsets` has an element for each window, for one spatial axis after another.
template <typename T>
void MoveTap(std::span<const WindowAxis> axes, int64_t taps, int64_t windows, int64_t tap,
             int64_t first, const T* offsets, bool cut_at_start, std::span<Stencil> stencils) {
  for (Stencil& stencil : stencils) stencil.Reset();
  offsets += first;
  const int64_t pitch = windows;
  for (const WindowAxis& axis : axes) {
    taps /= axis.size;
    windows /= axis.count;
    const int64_t own_tap = tap / taps % axis.size;
    int64_t index = first / windows % axis.count;
    int64_t left_at_index = windows - first % windows;
    for (size_t i = 0; i < stencils.size(); ++i) {
      const double position = static_cast<double>(axis.Position(index, own_tap)) + offsets[i];
      if (cut_at_start && position < 0) stencils[i].Clear();
      stencils[i].Extend(DropOutside(LinearTaps(position), axis.extent), axis.extent);
      if (--left_at_index > 0) continue;
      left_at_index = windows;
      if (++index == axis.count) index = 0;
    }
    offsets += pitch;
  }
}

template <typename T>
absl::Status Deformed(const PlainTensors& tensors, const Window& window, int64_t groups,
                      const Deformation& deformation) {
  const Tensor& data = tensors.data;
  const Tensor& result = tensors.result;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, AllocateColumns(window, data.dim(1), data.dtype()));
  const std::span<const WindowAxis> axes = std::span(window).last(data.rank() - 2);
  const int64_t taps = buffer.dim(1);
  const int64_t windows = buffer.dim(2);
  const int64_t in_size = Volume(window, &WindowAxis::extent);
  const int64_t sharing = data.dim(1) / deformation.groups;
  const int64_t pairs = deformation.groups * taps;
  const int64_t outputs = result.dim(1) / groups;
  const int64_t filter_size = data.dim(1) / groups * taps;
  // Windows are taken a bunch at a time, so that each channel is read and written in runs.
  constexpr int64_t kBunch = 32;
  const int64_t bunches = CeilDiv(windows, kBunch);
  T* columns = buffer.mutable_data<T>();
  OPFORGE_RETURN_IF_ERROR(FillWithBias(tensors.bias, result));
  for (int64_t n = 0; n < data.dim(0); ++n) {
    ParallelFor(pairs * bunches, GrainFor(4 * sharing * kBunch), [&](int64_t begin, int64_t end) {
      std::array<Stencil, kBunch> stencils;
      for (int64_t task = begin; task < end; ++task) {
        const int64_t pair = task / bunches;
        const int64_t start = task % bunches * kBunch;
        const int64_t count = std::min(kBunch, windows - start);
        const int64_t at = (n * pairs + pair) * windows;
        const T* offsets = deformation.offsets.data<T>() + at * axes.size();
        const T* factors = deformation.mask ? deformation.mask->data<T>() + at + start : nullptr;
        MoveTap(axes, taps, windows, pair % taps, start, offsets, deformation.cut_at_start,
                std::span(stencils).first(count));
        const int64_t first = pair / taps * sharing;
        T* out = columns + (first * taps + pair % taps) * windows + start;
        ApplyStencils(
            std::span(stencils).first(count), data.data<T>() + (n * data.dim(1) + first) * in_size,
            sharing, in_size, [=](int64_t i, int64_t c, double value) {
              out[c * taps * windows + i] = static_cast<T>((factors ? factors[i] : 1) * value);
            });
      }
    });
    for (int64_t group = 0; group < groups; ++group) {
      MatMul<T>({.m = outputs,
                 .n = windows,
                 .k = filter_size,
                 .a = {tensors.weight.data<T>() + group * outputs * filter_size, filter_size},
                 .b = {columns + group * filter_size * windows, windows},
                 .c = result.mutable_data<T>() + (n * groups + group) * outputs * windows,
                 .c_stride = windows,
                 .accumulate = true});
    }
  }
  return absl::OkStatus();
}

Window WindowOverData(const Convolution& convolution, const PlainTensors& tensors) {
  return MakeWindow(convolution.steps, tensors.data.shape(), tensors.result.shape(),
                    tensors.weight.shape());
}

// Whether ConvolveDepthwise can do it, and has enough channels to fill its vectors.
bool IsDepthwiseInPlace(const Tensor& data, const Convolution& convolution, const Tensor& result) {
  constexpr int64_t kLeastChannels = 8;
  return ChannelsAtEitherEnd(convolution.data_layout, convolution.steps.rank()).channels_last() &&
         convolution.out_layout == convolution.data_layout && convolution.bias == nullptr &&
         convolution.kernel_layout.find('G') == std::string_view::npos && data.size() > 0 &&
         convolution.groups >= kLeastChannels && data.dim(-1) == convolution.groups &&
         result.dim(-1) == convolution.groups;
}

absl::Status DepthwiseInPlace(const Tensor& data, const Tensor& weight,
                              const Convolution& convolution, DType dtype, const Tensor& result) {
  const int rank = convolution.steps.rank();
  const std::string taps_first = absl::StrCat(ChannelsFirst(rank).substr(2), "IO");
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor image, Stage(data, dtype));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor filters,
                             Stage(weight, dtype, {convolution.kernel_layout, taps_first}));
    ConvolveDepthwise(image, filters,
                      MakeWindow(convolution.steps, image.shape().first(rank + 1),
                                 out.shape().first(rank + 1), filters.shape().first(rank)),
                      out);
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status Convolve(const Tensor& data, const Tensor& weight, const Convolution& convolution,
                      const Tensor& result) {
  const DType dtype = ProductDType(result.dtype());
  const bool bytes =
      dtype == DType::kInt32 && IsByteInteger(data.dtype()) && IsByteInteger(weight.dtype());
  if (!bytes && weight.size() > 0 && IsDepthwiseInPlace(data, convolution, result)) {
    return DepthwiseInPlace(data, weight, convolution, dtype, result);
  }
  const auto compute = [&](PlainTensors plain) -> absl::Status {
    const Window window = WindowOverData(convolution, plain);
    if (bytes) {
      // A product of bytes pays for unfolding the data only with several filters in a group.
      constexpr int64_t kLeastFilters = 4;
      if (plain.result.dim(1) >= kLeastFilters * convolution.groups) {
        return ConvolveBytes(plain, window, convolution);
      }
      OPFORGE_ASSIGN_OR_RETURN(plain.data, LessZeros(plain.data, convolution.data_zero));
      OPFORGE_ASSIGN_OR_RETURN(plain.weight, LessZeros(plain.weight, convolution.weight_zeros));
    }
    return ConvolveDirectly(plain.data, plain.weight, plain.bias, window, convolution.groups,
                            plain.result);
  };
  return WithPlainTensors(data, weight, convolution, "OI", dtype, bytes, result, compute);
}

absl::Status ConvolveTransposed(const Tensor& data, const Tensor& weight,
                                const Convolution& convolution, const Tensor& result) {
  const DType dtype = ProductDType(result.dtype());
  const auto compute = [&](const PlainTensors& plain) {
    const Window window = MakeWindow(convolution.steps, plain.result.shape(), plain.data.shape(),
                                     plain.weight.shape());
    return DispatchProduct(
        dtype, [&]<typename T>() { return Transposed<T>(plain, window, convolution.groups); });
  };
  return WithPlainTensors(data, weight, convolution, "IO", dtype, /*keep_factors=*/false, result,
                          compute);
}

absl::Status ConvolveDeformed(const Tensor& data, const Tensor& weight,
                              const Convolution& convolution, const Deformation& deformation,
                              const Tensor& result) {
  const DType dtype = RealDType(result.dtype());
  const LayoutOrder order = {convolution.data_layout, ChannelsFirst(convolution.steps.rank())};
  OPFORGE_ASSIGN_OR_RETURN(const Tensor offsets, Stage(deformation.offsets, dtype, order));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor mask, StageIfGiven(deformation.mask, dtype, order));
  const Deformation staged = {offsets, mask ? &mask : nullptr, deformation.groups,
                              deformation.cut_at_start};
  const auto compute = [&](const PlainTensors& plain) {
    return DispatchFloat(dtype, [&]<typename T>() {
      return Deformed<T>(plain, WindowOverData(convolution, plain), convolution.groups, staged);
    });
  };
  return WithPlainTensors(data, weight, convolution, "OI", dtype, /*keep_factors=*/false, result,
                          compute);
}

absl::Status FoldColumns(const Tensor& columns, const Window& window, const Tensor& result) {
  const DType dtype = result.dtype() == DType::kBool ? DType::kInt32 : ProductDType(result.dtype());
  return Produce(result, dtype, {}, [&](const Tensor& out) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor in, Stage(columns, dtype));
    OPFORGE_RETURN_IF_ERROR(FillWithZeros(out));
    DispatchProduct(dtype, [&]<typename T>() {
      AddColumns(in.data<T>(), window, out.dim(0) * out.dim(1), out.mutable_data<T>());
    });
    return absl::OkStatus();
  });
}

absl::Status ConvolveForWeights(const Tensor& grad, const Tensor& data,
                                const Convolution& convolution, const Tensor& result) {
  if (grad.size() == 0 || data.size() == 0) return FillWithZeros(result);
  const DType dtype = ProductDType(result.dtype());
  const std::string_view plain = ChannelsFirst(convolution.steps.rank());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor slopes,
                           Stage(grad, dtype, {convolution.out_layout, plain}));
  OPFORGE_ASSIGN_OR_RETURN(const Tensor image,
                           Stage(data, dtype, {convolution.data_layout, plain}));
  const std::string plain_weight = PlainWeightLayout(convolution, "OI");
  return Produce(result, dtype, {convolution.kernel_layout, plain_weight}, [&](const Tensor& out) {
    const Window window = MakeWindow(convolution.steps, image.shape(), slopes.shape(), out.shape());
    return DispatchProduct(dtype, [&]<typename T>() {
      return WeightGradient<T>(slopes, image, window, convolution.groups, out);
    });
  });
}

}  // namespace opforge::kernels
