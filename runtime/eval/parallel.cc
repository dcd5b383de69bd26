#include "opforge/eval/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <Eigen/ThreadPool>
#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <thread>
#include <utility>

#include "opforge/core/errors.h"

namespace opforge {
namespace {

constexpr int kMaxThreads = 1024;
// More ranges than threads, so that one which starts late or is descheduled holds up little.
constexpr int64_t kRangesPerThread = 4;

int AvailableCpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

std::atomic<int>& ThreadCount() {
  static std::atomic<int> count = AvailableCpus();
  return count;
}

// Made on first use and never destroyed. A forked child has none of its threads, so starts anew.
std::atomic<Eigen::ThreadPool*> shared_pool = nullptr;

Eigen::ThreadPool& Pool() {
  [[maybe_unused]] static const int watching_forks =
      pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });
  Eigen::ThreadPool* pool = shared_pool;
  if (pool != nullptr) return *pool;
  auto made = std::make_unique<Eigen::ThreadPool>(std::max(AvailableCpus(), NumThreads()) - 1);
  return shared_pool.compare_exchange_strong(pool, made.get()) ? *made.release() : *pool;
}

// Shared with helpers that may only start after the caller has returned. They find no range left.
struct Job {
  void Work() {
    for (int64_t i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < ranges;) {
      try {
        call(body, Start(i), Start(i + 1));
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
      if (done.fetch_add(1, std::memory_order_acq_rel) + 1 == ranges) done.notify_one();
    }
  }
  int64_t Start(int64_t range) const {
    return range * (count / ranges) + std::min(range, count % ranges);
  }

  int64_t count;
  int ranges;
  const void* body;
  void (*call)(const void*, int64_t, int64_t);
  std::atomic<int> next = 0;
  std::atomic<int> done = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;
};

}  // namespace

int NumThreads() { return ThreadCount().load(std::memory_order_relaxed); }

absl::Status SetNumThreads(int64_t count) {
  if (count < 1 || count > kMaxThreads) {
    return ValueError("the number of threads must be from 1 to ", kMaxThreads, ", not ", count);
  }
  ThreadCount() = static_cast<int>(count);
  return absl::OkStatus();
}

void internal::RunInParallel(int64_t count, int64_t grain, const void* body,
                             void (*call)(const void*, int64_t, int64_t)) {
  const int threads = NumThreads();
  const auto ranges =
      static_cast<int>(std::min(count / std::max<int64_t>(grain, 1), threads * kRangesPerThread));
  if (threads == 1 || ranges < 2) {
    call(body, 0, count);
    return;
  }
  const auto job = std::make_shared<Job>(count, ranges, body, call);
  for (int i = 1; i < std::min(threads, ranges); ++i) Pool().Schedule([job] { job->Work(); });
  job->Work();
  // The last range is usually about to end, which is not worth sleeping for.
  constexpr int kSpins = 2000;
  for (int spins = 0, done = 0; (done = job->done.load(std::memory_order_acquire)) < ranges;) {
    if (++spins < kSpins) {
      std::this_thread::yield();
    } else {
      job->done.wait(done, std::memory_order_acquire);
    }
  }
  if (job->failure) std::rethrow_exception(std::exchange(job->failure, nullptr));
}

}  // namespace opforge
