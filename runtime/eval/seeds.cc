#include "opforge/eval/seeds.h"

#include <random>
#include <utility>

#include "opforge/core/hash.h"

namespace opforge {
namespace {

thread_local SeedScope* current = nullptr;

}  // namespace

SeedScope::SeedScope(uint64_t seed) : outer_(std::exchange(current, this)), seed_(seed) {}

SeedScope::~SeedScope() { current = outer_; }

uint64_t NextSeed() {
  if (current != nullptr) return HashMix(HashMix(0, current->seed_), current->drawn_++);
  thread_local std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace opforge
