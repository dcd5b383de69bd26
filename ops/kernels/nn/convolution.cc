#include "ops/kernels/nn/convolution.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/direct_convolution.h"
#include "ops/kernels/nn/interpolation.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/support/matmul.h"

namespace opforge::kernels {
namespace {

// The layout in which the loops below read a weight. A leading axis for the groups does not change
// the order of the elements, so they need not know of it.
std::string PlainWeightLayout(const Convolution& convolution, std::string_view channels) {
  const bool grouped = convolution.kernel_layout.find('G') != std::string_view::npos;
  return absl::StrCat(grouped ? "G" : "", channels,
                      ChannelsFirst(convolution.steps.rank()).substr(2));
}

// Calls `compute` on channels-first tensors in the dtype `dtype`, none of which is empty.
absl::Status WithPlainTensors(
    const Tensor& data, const Tensor& weight, const Convolution& convolution,
    std::string_view weight_channels, DType dtype, const Tensor& result,
    absl::FunctionRef<absl::Status(const Tensor&, const Tensor&, const Tensor&)> compute) {
  if (data.size() == 0 || weight.size() == 0) return FillWithZeros(result);
  const std::string_view plain = ChannelsFirst(convolution.steps.rank());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor image,
                           Stage(data, dtype, {convolution.data_layout, plain}));
  const std::string plain_weight = PlainWeightLayout(convolution, weight_channels);
  OPFORGE_ASSIGN_OR_RETURN(const Tensor filters,
                           Stage(weight, dtype, {convolution.kernel_layout, plain_weight}));
  return Produce(result, dtype, {convolution.out_layout, plain},
                 [&](const Tensor& out) { return compute(image, filters, out); });
}

// Calls `visit(tap, window, element, count)` for each run of windows along the width in which a tap
// reads data. All three are row-major indices; the run's elements are a stride apart.
void ForEachRun(const Window& window,
                absl::FunctionRef<void(int64_t, int64_t, int64_t, int64_t)> visit) {
  const auto& [depth, height, width] = window;
  const int64_t taps = Volume(window, &WindowAxis::size);
  for (int64_t tap = 0; tap < taps; ++tap) {
    const int64_t tap_x = tap % width.size;
    const int64_t tap_y = tap / width.size % height.size;
    const int64_t tap_z = tap / width.size / height.size;
    const IndexRange zs = depth.WindowsWithin(tap_z);
    const IndexRange ys = height.WindowsWithin(tap_y);
    const IndexRange xs = width.WindowsWithin(tap_x);
    if (xs.size() == 0) continue;
    for (int64_t z = zs.begin; z < zs.end; ++z) {
      for (int64_t y = ys.begin; y < ys.end; ++y) {
        const int64_t row = depth.Position(z, tap_z) * height.extent + height.Position(y, tap_y);
        visit(tap, (z * height.count + y) * width.count + xs.begin,
              row * width.extent + width.Position(xs.begin, tap_x), xs.size());
      }
    }
  }
}

// A matrix with a row per channel and tap, and a column per window.
absl::StatusOr<Tensor> AllocateColumns(const Window& window, int64_t channels, DType dtype) {
  return Tensor::Allocate(
      {channels, Volume(window, &WindowAxis::size), Volume(window, &WindowAxis::count)}, dtype);
}

// The windows slide over the result, and there is one per element of the data.
template <typename T>
absl::Status Transposed(const Tensor& data, const Tensor& weight, const Window& window,
                        int64_t groups, const Tensor& result) {
  const int64_t inputs = data.dim(1) / groups;
  const int64_t outputs = result.dim(1) / groups;
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, AllocateColumns(window, outputs, data.dtype()));
  const int64_t taps = buffer.dim(1);
  const int64_t windows = buffer.dim(2);
  const int64_t out_size = Volume(window, &WindowAxis::extent);
  T* columns = buffer.mutable_data<T>();
  for (int64_t part = 0; part < data.dim(0) * groups; ++part) {
    const T* filters = weight.data<T>() + part % groups * inputs * outputs * taps;
    MatMul<T>({.m = outputs * taps,
               .n = windows,
               .k = inputs,
               .a = {filters, outputs * taps, /*transposed=*/true},
               .b = {data.data<T>() + part * inputs * windows, windows},
               .c = columns,
               .c_stride = windows});
    ParallelFor(outputs, GrainFor(taps * windows), [&](int64_t begin, int64_t end) {
      for (int64_t channel = begin; channel < end; ++channel) {
        T* out = result.mutable_data<T>() + (part * outputs + channel) * out_size;
        std::fill_n(out, out_size, T{0});
        ForEachRun(window, [&](int64_t tap, int64_t first, int64_t element, int64_t count) {
          const T* terms = columns + (channel * taps + tap) * windows + first;
          for (int64_t i = 0; i < count; ++i) {
            T& sum = out[element + i * window[2].stride];
            sum = kPlus(sum, terms[i]);
          }
        });
      }
    });
  }
  return absl::OkStatus();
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
      const T* in = data.data<T>() + (part * inputs + channel) * in_size;
      ForEachRun(window, [&](int64_t tap, int64_t first, int64_t element, int64_t count) {
        T* row = columns + (channel * taps + tap) * windows + first;
        for (int64_t i = 0; i < count; ++i) row[i] = in[element + i * window[2].stride];
      });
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

// Samples `channels` planes for one tap of every window. `offsets` holds the vertical offset of
// each window, followed by the horizontal ones.
template <typename T>
void SampleTap(const Window& window, int64_t tap, const T* offsets, const T* planes,
               int64_t channels, T* columns) {
  const auto& [depth, height, width] = window;
  const int64_t windows = height.count * width.count;
  for (int64_t i = 0; i < windows; ++i) {
    const double y =
        static_cast<double>(height.Position(i / width.count, tap / width.size)) + offsets[i];
    const double x = static_cast<double>(width.Position(i % width.count, tap % width.size)) +
                     offsets[windows + i];
    Stencil stencil;
    if (y >= 0 && x >= 0) {
      stencil.Extend(DropOutside(LinearTaps(y), height.extent), height.extent);
      stencil.Extend(DropOutside(LinearTaps(x), width.extent), width.extent);
    } else {
      stencil.Clear();
    }
    for (int64_t c = 0; c < channels; ++c) {
      columns[(c * height.size * width.size + tap) * windows + i] =
          stencil.Apply(planes + c * height.extent * width.extent);
    }
  }
}

template <typename T>
absl::Status Deformed(const Tensor& data, const Tensor& offset, const Tensor& weight,
                      const Window& window, int64_t groups, int64_t deformable_groups,
                      const Tensor& result) {
  OPFORGE_ASSIGN_OR_RETURN(const Tensor buffer, AllocateColumns(window, data.dim(1), data.dtype()));
  const int64_t taps = buffer.dim(1);
  const int64_t windows = buffer.dim(2);
  const int64_t in_size = Volume(window, &WindowAxis::extent);
  const int64_t sharing = data.dim(1) / deformable_groups;
  const int64_t outputs = result.dim(1) / groups;
  const int64_t filter_size = data.dim(1) / groups * taps;
  T* columns = buffer.mutable_data<T>();
  for (int64_t n = 0; n < data.dim(0); ++n) {
    const int64_t pairs = deformable_groups * taps;
    ParallelFor(pairs, GrainFor(sharing * windows), [&](int64_t begin, int64_t end) {
      for (int64_t pair = begin; pair < end; ++pair) {
        const int64_t channel = pair / taps * sharing;
        SampleTap(window, pair % taps, offset.data<T>() + (n * pairs + pair) * 2 * windows,
                  data.data<T>() + (n * data.dim(1) + channel) * in_size, sharing,
                  columns + channel * taps * windows);
      }
    });
    for (int64_t group = 0; group < groups; ++group) {
      MatMul<T>({.m = outputs,
                 .n = windows,
                 .k = filter_size,
                 .a = {weight.data<T>() + group * outputs * filter_size, filter_size},
                 .b = {columns + group * filter_size * windows, windows},
                 .c = result.mutable_data<T>() + (n * groups + group) * outputs * windows,
                 .c_stride = windows});
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Convolve(const Tensor& data, const Tensor& weight, const Convolution& convolution,
                      const Tensor& result) {
  return WithPlainTensors(
      data, weight, convolution, "OI", ProductDType(result.dtype()), result,
      [&](const Tensor& image, const Tensor& filters, const Tensor& out) {
        const Window window =
            MakeWindow(convolution.steps, image.shape(), out.shape(), filters.shape());
        return ConvolveDirectly(image, filters, window, convolution.groups, out);
      });
}

absl::Status ConvolveTransposed(const Tensor& data, const Tensor& weight,
                                const Convolution& convolution, const Tensor& result) {
  return WithPlainTensors(data, weight, convolution, "IO", ProductDType(result.dtype()), result,
                          [&](const Tensor& image, const Tensor& filters, const Tensor& out) {
                            const Window window = MakeWindow(convolution.steps, out.shape(),
                                                             image.shape(), filters.shape());
                            return DispatchProduct(out.dtype(), [&]<typename T>() {
                              return Transposed<T>(image, filters, window, convolution.groups, out);
                            });
                          });
}

absl::Status ConvolveDeformed(const Tensor& data, const Tensor& offset, const Tensor& weight,
                              const Convolution& convolution, int64_t deformable_groups,
                              const Tensor& result) {
  const DType dtype = RealDType(result.dtype());
  OPFORGE_ASSIGN_OR_RETURN(const Tensor offsets,
                           Stage(offset, dtype, {convolution.data_layout, "NCHW"}));
  return WithPlainTensors(data, weight, convolution, "OI", dtype, result,
                          [&](const Tensor& image, const Tensor& filters, const Tensor& out) {
                            const Window window = MakeWindow(convolution.steps, image.shape(),
                                                             out.shape(), filters.shape());
                            return DispatchFloat(dtype, [&]<typename T>() {
                              return Deformed<T>(image, offsets, filters, window,
                                                 convolution.groups, deformable_groups, out);
                            });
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
