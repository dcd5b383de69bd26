// Random numbers from the counter-based generator Threefry (Salmon and others, "Parallel random
// numbers: as easy as 1, 2, 3"). Each number depends only on its place in the stream, so results do
// not depend on the number of threads. For one key and counter, the numbers are those of TVM.

#ifndef OPFORGE_OPS_KERNELS_MATH_RANDOM_H_
#define OPFORGE_OPS_KERNELS_MATH_RANDOM_H_

#include <cstdint>

#include "absl/status/status.h"
#include "opforge/core/tensor.h"
#include "ops/kernels/math/threefry.h"  // IWYU pragma: export

namespace opforge::kernels {

struct RandomStream {
  RandomWords key = {};
  RandomWords counter = {};
};

// How far drawing `count` words moves the last word of the counter.
constexpr uint64_t CounterSteps(uint64_t count) { return (count + 3) / 4 * 4; }

// Draws one word for each uint64 of `result`.
void DrawWords(const RandomStream& stream, const Tensor& result);

// Floats from `low` up to `high`, from one word each.
void DrawUniform(const RandomStream& stream, double low, double high, const Tensor& result);

// Floats from two words each.
void DrawNormal(const RandomStream& stream, double mean, double scale, const Tensor& result);

// Fills each row of the integers `result` with indices into a row of `weights`, in proportion to
// them, from one word each. A negative weight counts as zero. With `logarithms`, the weights are
// the exponentials of what is given.
absl::Status DrawClasses(const RandomStream& stream, const Tensor& weights, bool logarithms,
                         const Tensor& result);

}  // namespace opforge::kernels

#endif  // OPFORGE_OPS_KERNELS_MATH_RANDOM_H_
