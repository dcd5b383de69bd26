// Where two results differ.

#ifndef OPFORGE_EVAL_DIFFERENCE_H_
#define OPFORGE_EVAL_DIFFERENCE_H_

#include <optional>
#include <string>

#include "opforge/eval/datum.h"

namespace opforge {

// Two floats are alike if they are at most `atol + rtol * |first|` apart, or both NaN. Integers
// must be equal unless a tolerance is given.
struct Tolerance {
  // By default 1e-9 for float64, 1e-4 for float32, 1e-2 for float16, 5e-2 for bfloat16, and 0.25
  // for narrower floats.
  std::optional<double> rtol = {};
  // By default `rtol` times the median magnitude of the first tensor's nonzero elements, or times
  // 0.01 if that is more, since a sum that cancels keeps the rounding errors of its terms.
  std::optional<double> atol = {};
};

// The rest of a sentence about the value, such as "[1] differs at [0, 3]: 2.5 against 2, ...".
std::optional<std::string> FindDifference(const Datum& first, const Datum& second,
                                          const Tolerance& tolerance = {});

// Whether it holds no NaN and no infinity.
bool IsFinite(const Datum& datum);

}  // namespace opforge

#endif  // OPFORGE_EVAL_DIFFERENCE_H_
