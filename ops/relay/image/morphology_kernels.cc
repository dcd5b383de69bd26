#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "opforge/core/errors.h"
#include "opforge/eval/parallel.h"
#include "ops/kernels/nn/separable.h"
#include "ops/kernels/nn/staging.h"
#include "ops/kernels/nn/window.h"
#include "ops/kernels/support/scalar_ops.h"
#include "ops/relay/adapter.h"
#include "relay/image/morphology.decl.h"

namespace opforge::relay::kernels {
namespace {

template <typename T>
void DilatePlane(const Window& window, const T* plane, const T* weights, T* out) {
  const auto& [depth, height, width] = window;
  for (int64_t tap = 0; tap < height.size * width.size; ++tap) {
    const IndexRange ys = height.WindowsWithin(tap / width.size);
    const IndexRange xs = width.WindowsWithin(tap % width.size);
    const int64_t top = height.Position(0, tap / width.size);
    const int64_t left = width.Position(0, tap % width.size);
    for (int64_t y = 0; y < height.count; ++y) {
      for (int64_t x = 0; x < width.count; ++x) {
        T sum = weights[tap];
        if (y >= ys.begin && y < ys.end && x >= xs.begin && x < xs.end) {
          const int64_t row = top + y * height.stride;
          sum = Plus()(sum, plane[row * width.extent + (left + x * width.stride)]);
        }
        T& largest = out[y * width.count + x];
        largest = tap == 0 ? sum : Larger()(largest, sum);
      }
    }
  }
}

}  // namespace

absl::Status Dilation2d(const Tensor& data, const Tensor& weight, const Dilation2DAttrs& attrs,
                        Results& results) {
  const DType dtype = OrderedDType(results[0].dtype());
  const LayoutOrder order = {attrs.data_layout, "NCHW"};
  return Produce(results[0], results[0].dtype(), order, [&](const Tensor& result) -> absl::Status {
    OPFORGE_ASSIGN_OR_RETURN(const Tensor image, Stage(data, data.dtype(), order));
    OPFORGE_ASSIGN_OR_RETURN(const Tensor elements,
                             Stage(weight, dtype, {attrs.kernel_layout, "IHW"}));
    const WindowSteps steps = {std::span(attrs.strides).first(2), attrs.dilations, attrs.padding};
    const Window whole = MakeWindow(steps, image.shape(), result.shape(), elements.shape());
    const auto dilate = [&](const Tensor& in, const Tensor& out, const Band& band) {
      Window window = whole;
      window[1].extent = in.dim(2);
      window[1].count = out.dim(2);
      window[1].before += band.source - band.target * window[1].stride;
      const int64_t in_size = in.dim(2) * in.dim(3);
      const int64_t out_size = out.dim(2) * out.dim(3);
      const int64_t taps = elements.dim(1) * elements.dim(2);
      ParallelFor(out.size() / out_size, GrainFor(8 * out_size), [&](int64_t begin, int64_t end) {
        DispatchOrdered(dtype, [&]<typename T>() {
          for (int64_t i = begin; i < end; ++i) {
            DilatePlane(window, in.data<T>() + i * in_size,
                        elements.data<T>() + (band.outer + i) % image.dim(1) * taps,
                        out.mutable_data<T>() + i * out_size);
          }
        });
      });
      return absl::OkStatus();
    };
    return InBands(image, 2, dtype, result, [&](int64_t y) { return whole[1].Reach(y); }, dilate);
  });
}

}  // namespace opforge::relay::kernels
