// The share of the machine's CPUs that a container allows.

#ifndef OPFORGE_EVAL_CPU_QUOTA_H_
#define OPFORGE_EVAL_CPU_QUOTA_H_

#include <filesystem>
#include <optional>

namespace opforge {

// The tightest quota of the process's control groups and their ancestors, in CPUs and rounded up.
// It reads proc/self/cgroup and sys/fs/cgroup below `root`.
std::optional<int> CpuQuota(const std::filesystem::path& root = "/");

}  // namespace opforge

#endif  // OPFORGE_EVAL_CPU_QUOTA_H_
