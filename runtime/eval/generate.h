// Inputs for a program that nobody has given any.

#ifndef OPFORGE_EVAL_GENERATE_H_
#define OPFORGE_EVAL_GENERATE_H_

#include <cstdint>
#include <optional>
#include <random>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/condition.h"
#include "opforge/core/dim_math.h"
#include "opforge/eval/datum.h"

namespace opforge {

// `sizes`, with those of the names in `open` changed until all the conditions hold, or nullopt if
// no way is found. A condition on other names is passed over.
std::optional<DimBindings> MeetConditions(absl::Span<const Condition> conditions, DimBindings sizes,
                                          const DimNames& open);

struct Recipe {
  // Floats lie between this and 1.
  double least_float;
  int least_integer;
  int greatest_integer;
  bool has_optionals;
};

// Random data of a type. `other_size` is that of an unknown dim, and the length of a sequence.
absl::StatusOr<Datum> Generate(const Type& type, const DimBindings& sizes, int64_t other_size,
                               const Recipe& recipe, std::mt19937_64& random);

}  // namespace opforge

#endif  // OPFORGE_EVAL_GENERATE_H_
