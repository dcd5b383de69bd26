#include "opforge/eval/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <Eigen/ThreadPool>
#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "opforge/core/cancel.h"
#include "opforge/core/errors.h"
#include "opforge/eval/cpu_quota.h"

namespace opforge {
namespace {

constexpr int kMaxThreads = 1024;
// More ranges than threads, so that one which starts late or is descheduled holds up little.
constexpr int64_t kRangesPerThread = 8;
// A grain takes tens of microseconds, so this many end soon enough to be cancelled.
constexpr int64_t kGrainsPerSlice = 256;
constexpr std::chrono::milliseconds kShortSlice(20);
// Waking a thread takes as long as a small kernel, so a helper waits this long for the next one.
constexpr std::chrono::microseconds kLinger(200);
// With more threads than CPUs, moving does not help, so it must cost little.
constexpr std::chrono::milliseconds kBetweenMoves(2);

int AvailableCpus() {
  cpu_set_t cpus;
  const int count = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  return std::min(count, CpuQuota().value_or(count));
}

std::atomic<int>& ThreadCount() {
  static std::atomic<int> count = AvailableCpus();
  return count;
}

// The threads that help callers. Each is a pool of its own, since one of Eigen's can neither grow
// nor survive the failure to start a thread.
class Helpers {
 public:
  // Made on first use and never destroyed. A forked child has none of the threads, so starts anew.
  static Helpers& Get() {
    static std::atomic<Helpers*> shared = nullptr;
    [[maybe_unused]] static const int watching_forks =
        pthread_atfork(nullptr, nullptr, [] { shared = nullptr; });
    Helpers* helpers = shared;
    if (helpers != nullptr) return *helpers;
    auto made = std::make_unique<Helpers>();
    return shared.compare_exchange_strong(helpers, made.get()) ? *made.release() : *helpers;
  }

  // Has as many as `count` of the first `allowed` helpers call `task` with a number from 1 on.
  template <typename Task>
  void Schedule(int count, int allowed, const Task& task) {
    if (allowed != asked_.load(std::memory_order_acquire)) Grow(allowed);
    const int usable = std::min(allowed, size_.load(std::memory_order_acquire));
    for (int i = 1; i <= std::min(count, usable); ++i) {
      // A helper keeps its number where all are needed. Otherwise they take turns.
      const unsigned index = count >= usable ? i - 1 : turn_.fetch_add(1) % usable;
      Helper* helper = helpers_[index].get();
      ++helper->waiting_tasks;
      helper->pool.Schedule([helper, task, i, callers_cpu = sched_getcpu()] {
        --helper->waiting_tasks;
        helper->Avoid(callers_cpu);
        task(i);
        helper->Linger();
      });
    }
  }

 private:
  struct Helper {
    // Linux may wake a helper on its caller's CPU while another is idle, and then keep doing so.
    // This moves it once, and leaves it free to run wherever it could before.
    void Avoid(int cpu) {
      if (cpu < 0 || sched_getcpu() != cpu) return;
      const auto now = std::chrono::steady_clock::now();
      cpu_set_t allowed;
      if (now < next_move || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
      next_move = now + kBetweenMoves;
      cpu_set_t others = allowed;
      CPU_CLR(cpu, &others);
      if (sched_setaffinity(0, sizeof(others), &others) == 0) {
        sched_setaffinity(0, sizeof(allowed), &allowed);
      }
    }

    void Linger() const {
      const auto end = std::chrono::steady_clock::now() + kLinger;
      while (waiting_tasks == 0 && std::chrono::steady_clock::now() < end)
        std::this_thread::yield();
    }

    std::atomic<int> waiting_tasks = 0;
    std::chrono::steady_clock::time_point next_move;
    Eigen::ThreadPool pool{1};
  };

  void Grow(int wanted) {
    const std::scoped_lock lock(mutex_);
    if (wanted == asked_) return;
    int size = size_;
    try {
      for (; size < wanted; ++size) helpers_[size] = std::make_unique<Helper>();
    } catch (const std::exception&) {
      // The process is at a limit of threads or of memory. Leave it room for its other work.
      for (const int kept = (size_ + size) / 2; size > kept;) helpers_[--size] = nullptr;
    }
    size_ = size;
    asked_ = wanted;
  }

  std::mutex mutex_;
  std::atomic<int> asked_ = 0;
  std::atomic<int> size_ = 0;
  std::atomic<unsigned> turn_ = 0;
  std::array<std::unique_ptr<Helper>, kMaxThreads> helpers_;
};

struct Loop {
  // Runs it in slices, with a chance to stop before each. A grain of one item tells nothing of how
  // long that takes, so slices start small and grow while they are short.
  void RunRange(int64_t range) const {
    int64_t slice = grain == 1 ? 1 : grain * std::min(kGrainsPerSlice, count / grain);
    for (int64_t begin = Start(range), end = Start(range + 1); begin < end;) {
      ThrowIfCancelled();
      if ((end - begin) / 2 < slice) return call(body, begin, end);
      const auto start = std::chrono::steady_clock::now();
      call(body, begin, begin + slice);
      begin += slice;
      if (std::chrono::steady_clock::now() - start < kShortSlice)
        slice = std::min(slice, count / 8 + 1) * 8;
    }
  }
  int64_t Start(int64_t range) const {
    return range * (count / ranges) + range * (count % ranges) / ranges;
  }

  int64_t count;
  int64_t grain;
  int64_t ranges;
  const void* body;
  void (*call)(const void*, int64_t, int64_t);
};

// Shared with helpers that may only start after the caller has returned. They find no range left.
class Job {
 public:
  Job(const Loop& loop, int threads) : loop_(loop), threads_(threads), taken_(loop.ranges) {
    fegetmode(&mode_);
  }

  void Help(int thread) {
    fesetmode(&mode_);
    const CancelScope helping(scope_);
    Work(thread);
  }

  // For the caller.
  void Finish() {
    Work(0);
    // The last range is usually about to end, which is not worth sleeping for.
    constexpr int kSpins = 2000;
    for (int spins = 0; spins < kSpins && !IsDone(); ++spins) std::this_thread::yield();
    while (!IsDone()) {
      // Only this thread can poll its scope, which then tells the helpers.
      CheckCancelled().IgnoreError();
      std::unique_lock lock(mutex_);
      all_done_.wait_for(lock, std::chrono::milliseconds(50), [this] { return IsDone(); });
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  bool IsDone() const { return done_.load(std::memory_order_acquire) == loop_.ranges; }

  // Each thread starts on a stretch of its own, which its cache may hold from the kernel before. It
  // then takes what the others have left, from the far end of theirs.
  void Work(int thread) {
    const int64_t first = thread * loop_.ranges / threads_;
    const int64_t end = (thread + 1) * loop_.ranges / threads_;
    for (int64_t range = first; range < end; ++range) RunIfFree(range);
    for (int64_t back = 1; back <= loop_.ranges - (end - first); ++back) {
      RunIfFree((first + loop_.ranges - back) % loop_.ranges);
    }
  }

  void RunIfFree(int64_t range) {
    if (taken_[range].test(std::memory_order_relaxed) || taken_[range].test_and_set()) return;
    try {
      if (!failed_.load(std::memory_order_relaxed)) loop_.RunRange(range);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (done_.fetch_add(1, std::memory_order_acq_rel) + 1 < loop_.ranges) return;
    const std::scoped_lock lock(mutex_);
    all_done_.notify_one();
  }

  Loop loop_;
  int threads_;
  CancelScope* scope_ = CancelScope::Current();
  femode_t mode_;
  std::vector<std::atomic_flag> taken_;
  std::atomic<int64_t> done_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable all_done_;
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
  grain = std::max<int64_t>(grain, 1);
  const int64_t ranges = threads == 1 ? 1 : std::min(count / grain, threads * kRangesPerThread);
  const Loop loop = {count, grain, std::max<int64_t>(ranges, 1), body, call};
  if (ranges < 2) return loop.RunRange(0);
  const auto used = static_cast<int>(std::min<int64_t>(threads, loop.ranges));
  const auto job = std::make_shared<Job>(loop, used);
  Helpers::Get().Schedule(used - 1, threads - 1, [job](int thread) { job->Help(thread); });
  job->Finish();
}

}  // namespace opforge
