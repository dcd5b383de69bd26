// The seeds that random ops draw from.
//
//   const SeedScope seeded(7);
//   absl::StatusOr<Datum> result = executable.Run(args);  // The same numbers every time.
//
// Passes keep effects in their order, so under equal seeds a program and what a pass made of it
// give corresponding calls the same seed. Outside any scope, each seed comes from the system.

#ifndef OPFORGE_EVAL_SEEDS_H_
#define OPFORGE_EVAL_SEEDS_H_

#include <cstdint>

namespace opforge {

// Fixes the seeds that this thread draws while it lives.
class SeedScope {
 public:
  explicit SeedScope(uint64_t seed);
  SeedScope(const SeedScope&) = delete;
  SeedScope& operator=(const SeedScope&) = delete;
  ~SeedScope();

 private:
  friend uint64_t NextSeed();

  SeedScope* outer_;
  uint64_t seed_;
  uint64_t drawn_ = 0;
};

uint64_t NextSeed();

}  // namespace opforge

#endif  // OPFORGE_EVAL_SEEDS_H_
