#include "opforge/core/cancel.h"

#include <ctime>

namespace opforge {
namespace {

constexpr int64_t kMillisecondsPerPoll = 100;

thread_local CancelScope* current = nullptr;

// The coarse clock is several times quicker to read than std::chrono's.
int64_t Milliseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

}  // namespace

CancelScope::CancelScope(const std::atomic<bool>& stop)
    : restored_(std::exchange(current, this)), outer_(restored_), stop_(&stop) {}

CancelScope::CancelScope(absl::Status (*poll)())
    : restored_(std::exchange(current, this)), outer_(restored_), poll_(poll) {}

CancelScope::CancelScope(CancelScope* helped)
    : restored_(std::exchange(current, this)), outer_(helped), is_helper_(helped != restored_) {}

CancelScope::~CancelScope() { current = restored_; }

CancelScope* CancelScope::Current() { return current; }

void CancelScope::Poll() {
  const int64_t now = Milliseconds();
  if (now < next_poll_) return;
  // The first call only starts the clock, so that short work is never held up.
  if (std::exchange(next_poll_, now + kMillisecondsPerPoll) == 0) return;
  absl::Status status = poll_();
  if (status.ok() || stopped_) return;
  reason_ = std::move(status);
  stopped_ = true;
}

absl::Status CheckCancelled() {
  bool is_own = true;
  for (CancelScope* scope = current; scope != nullptr; scope = scope->outer_) {
    if (scope->stop_ != nullptr && scope->stop_->load(std::memory_order_relaxed)) {
      return absl::CancelledError("the work was cancelled");
    }
    if (is_own && scope->poll_ != nullptr && !scope->stopped_) scope->Poll();
    if (scope->stopped_) return scope->reason_;
    is_own = is_own && !scope->is_helper_;
  }
  return absl::OkStatus();
}

void ThrowIfCancelled() {
  if (absl::Status status = CheckCancelled(); !status.ok()) throw Cancellation(std::move(status));
}

}  // namespace opforge
