#include "opforge/core/errors.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"

namespace opforge {
namespace {

constexpr std::string_view kTypeCheckPayload = "opforge/type_check";

// Insertions, deletions and replacements, whatever the case of the letters.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replace = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]) ? 0 : 1;
      const size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + replace});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

absl::Status AsTypeCheckError(absl::Status status) {
  if (absl::IsInvalidArgument(status)) status.SetPayload(kTypeCheckPayload, absl::Cord());
  return status;
}

bool IsTypeCheckError(const absl::Status& status) {
  return status.GetPayload(kTypeCheckPayload).has_value();
}

absl::Status Annotate(const absl::Status& status, std::string_view before, std::string_view after) {
  if (status.ok()) return status;
  absl::Status annotated(status.code(), absl::StrCat(before, status.message(), after));
  status.ForEachPayload(
      [&](std::string_view url, const absl::Cord& payload) { annotated.SetPayload(url, payload); });
  return annotated;
}

std::string DidYouMean(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr size_t kLongestName = 100;
  if (name.size() > kLongestName) return "";
  std::string_view nearest;
  size_t least = std::clamp<size_t>(name.size() / 2, 1, 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    // A name without its namespace, as "conv2d" is, counts as one edit away.
    const bool unqualified = candidate.ends_with(absl::StrCat(".", name));
    const size_t distance = unqualified ? 1 : EditDistance(name, candidate);
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : absl::StrCat("; did you mean '", nearest, "'?");
}

}  // namespace opforge
