#include "opforge/eval/cpu_quota.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace opforge {
namespace {

// Version 2 has both numbers in one file. No quota is "max" there, and -1 in version 1.
std::optional<int> QuotaOfGroup(const std::filesystem::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

}  // namespace

std::optional<int> CpuQuota(const std::filesystem::path& root) {
  std::optional<int> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "id:controllers:path", and version 2 names no controller.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(parts[1], ',');
    if (!parts[1].empty() && std::ranges::count(controllers, "cpu") == 0) continue;
    // A container may see its own group as the top, under whatever path the host gives it.
    std::filesystem::path group = root / "sys/fs/cgroup" / (parts[1].empty() ? "" : "cpu");
    for (const std::filesystem::path& name : std::filesystem::path(parts[2])) {
      group /= name.relative_path();
      const std::optional<int> quota = QuotaOfGroup(group);
      if (quota && (!least || quota < least)) least = quota;
    }
  }
  return least;
}

}  // namespace opforge
