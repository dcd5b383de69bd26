// The loop of every elementwise op. Map broadcasts, converts dtypes and uses threads, and calls a
// function that only sees dense runs of elements.
//
//   void Scale(const void* const* inputs, void* output, int64_t count, const void* context) {
//     const auto* x = static_cast<const float*>(inputs[0]);
//     const auto* factor = static_cast<const float*>(inputs[1]);
//     for (int64_t i = 0; i < count; ++i) static_cast<float*>(output)[i] = x[i] * factor[i];
//   }
//
//   const int64_t channel_axis[] = {1};
//   Map({{data, DType::kFloat32}, {gamma, DType::kFloat32, channel_axis}},
//       {.run = Scale, .output = DType::kFloat32}, results[0]);

#ifndef OPFORGE_OPS_KERNELS_SUPPORT_MAP_H_
#define OPFORGE_OPS_KERNELS_SUPPORT_MAP_H_

#include <cstdint>
#include <initializer_list>
#include <span>

#include "opforge/core/tensor.h"

namespace opforge::kernels {

inline constexpr int kMaxMapInputs = 4;

struct MapInput {
  const Tensor& tensor;
  // The dtype in which the loop reads it.
  DType dtype;
  // The axis of the result that each axis of `tensor` runs along. If empty, the last axes line up,
  // as in NumPy. An axis of size 1 is repeated either way.
  std::span<const int64_t> axes = {};
};

// Computes `count` outputs from as many elements of each input. The output overlaps no input.
using MapFunction = void (*)(const void* const* inputs, void* output, int64_t count,
                             const void* context);

struct MapLoop {
  MapFunction run;
  // The dtype that it writes, which Map converts to the result's.
  DType output;
  const void* context = nullptr;
  // The time that an element takes, in units of one addition. It decides when threads pay.
  int cost = 1;
};

// Fills `result`, to whose shape each of at most kMaxMapInputs inputs must broadcast.
void Map(std::initializer_list<MapInput> inputs, const MapLoop& loop, const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_SUPPORT_MAP_H_
