// Compare: runs two programs on the same inputs, and names the first value that differs.
//
//   OPFORGE_ASSIGN_OR_RETURN(const CompareReport report, Compare(before, after));
//   if (report.difference) std::cerr << *report.difference;
//
// The first program is the reference. Inputs that are not given are generated, twice, at sizes that
// meet its conditions and with values that it accepts. Calls with random effects are seeded alike.

#ifndef OPFORGE_EVAL_COMPARE_H_
#define OPFORGE_EVAL_COMPARE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/dim_math.h"
#include "opforge/eval/datum.h"
#include "opforge/eval/difference.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

struct CompareOptions {
  // For the first program's parameters, in order. One that is missing or holds nothing is
  // generated, unless it has a default. The second program takes them by name if it has the same
  // names.
  std::vector<Datum> inputs = {};
  // Sizes for some of the named dims of generated inputs.
  DimBindings sizes = {};
  uint64_t seed = 0;
  Tolerance tolerance = {};
};

struct CompareReport {
  // The first result that differs and, if both programs have labels, the first named value that
  // does. It is also a difference if only the second program refuses the inputs.
  std::optional<std::string> difference;
  // The sizes of the named dims in each run.
  std::vector<DimBindings> runs;
};

// An error means that the two could not be run, and says nothing about their being alike.
absl::StatusOr<CompareReport> Compare(const Module& first, const Module& second,
                                      const CompareOptions& options = {});
absl::StatusOr<CompareReport> Compare(const Expr& first, const Expr& second,
                                      const CompareOptions& options = {});

}  // namespace opforge

#endif  // OPFORGE_EVAL_COMPARE_H_
