// Stopping long work: evaluation, kernels and passes.
//
//   std::atomic<bool> stop = false;  // Another thread, or a signal handler, sets it.
//   const CancelScope scope(stop);
//   absl::StatusOr<Datum> result = Evaluate(function, args);  // kCancelled once `stop` is set.
//
// A scope covers all that its thread does while it lives, and the threads that help that one in
// ParallelFor. Scopes nest, and any of them stops the work. Once stopped, a scope stays stopped.

#ifndef OPFORGE_CORE_CANCEL_H_
#define OPFORGE_CORE_CANCEL_H_

#include <atomic>
#include <cstdint>
#include <exception>
#include <utility>

#include "absl/status/status.h"

namespace opforge {

class CancelScope {
 public:
  // Stops the work once `stop`, which must outlive the scope, is true.
  explicit CancelScope(const std::atomic<bool>& stop);
  // Calls `poll` about ten times a second, always on this thread. Its first error stops the work,
  // and should be a kCancelled.
  explicit CancelScope(absl::Status (*poll)());
  // Makes this thread answer to a scope of the thread that it helps. `helped` may be null.
  explicit CancelScope(CancelScope* helped);

  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;
  ~CancelScope();

  // The innermost scope of this thread, or null.
  static CancelScope* Current();

 private:
  friend absl::Status CheckCancelled();

  void Poll();

  CancelScope* restored_;
  CancelScope* outer_;
  bool is_helper_ = false;
  const std::atomic<bool>* stop_ = nullptr;
  absl::Status (*poll_)() = nullptr;
  int64_t next_poll_ = 0;
  // `reason_` is written once, before `stopped_`.
  std::atomic<bool> stopped_ = false;
  absl::Status reason_;
};

// An error if the work of this thread should stop. It takes a few nanoseconds, so a pass may ask at
// every node.
absl::Status CheckCancelled();

// How a kernel is stopped. The evaluator catches it, and returns the status.
class Cancellation : public std::exception {
 public:
  explicit Cancellation(absl::Status status) : status_(std::move(status)) {}

  const absl::Status& status() const { return status_; }
  const char* what() const noexcept override { return "the work was cancelled"; }

 private:
  absl::Status status_;
};

// For a long loop of a kernel that is not in a ParallelFor, which asks by itself.
void ThrowIfCancelled();

}  // namespace opforge

#endif  // OPFORGE_CORE_CANCEL_H_
