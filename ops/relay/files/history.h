// What changed in Relay's ops between TVM 0.7 and 0.19, and how an old call is written today.
//
// A release is its minor number. A development build counts as the release before it. A field that
// came with a default under which nothing changes needs no entry here.

#ifndef OPFORGE_OPS_RELAY_FILES_HISTORY_H_
#define OPFORGE_OPS_RELAY_FILES_HISTORY_H_

#include <climits>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/core/value.h"
#include "opforge/ir/expr.h"

namespace opforge::files {

inline constexpr int kOldestRelease = 7;
inline constexpr int kNewestRelease = INT_MAX;

// A call as a file has it.
struct SavedCall {
  std::string_view op;
  std::vector<Expr> args;
  Value::Map fields = {};
  // JSON has every field that the struct had. A text leaves out those at the default of its time.
  bool has_every_field = true;
  int release = kNewestRelease;
};

// Today's name of `op`, if calls of it from `release` must be made by MakeTodaysCall.
std::optional<std::string_view> ChangedOp(std::string_view op, int release, bool in_text);

absl::StatusOr<Expr> MakeTodaysCall(SavedCall call, Ref<Span> span);

// Whether a struct of a changed op once had this field as a plain number.
bool IsRetiredNumber(std::string_view field);

// The value that means today what `value` meant in `release`.
Value TodaysValue(const AttrsType& type, std::string_view field, Value value, int release);

}  // namespace opforge::files

#endif  // OPFORGE_OPS_RELAY_FILES_HISTORY_H_
