// Threads for kernels.
//
//   ParallelFor(size, /*grain=*/1 << 16, [&](int64_t begin, int64_t end) {
//     for (int64_t i = begin; i < end; ++i) out[i] = in[i] * 2;
//   });

#ifndef OPFORGE_EVAL_PARALLEL_H_
#define OPFORGE_EVAL_PARALLEL_H_

#include <cstdint>

#include "opforge/core/status_fwd.h"

namespace opforge {

// The threads that one kernel may use, the caller's included. At first it is the number of CPUs
// that the process may run on, or the CPU quota of its container if that is less. If the system
// refuses to make that many, kernels run on fewer.
int NumThreads();
absl::Status SetNumThreads(int64_t count);

namespace internal {
void RunInParallel(int64_t count, int64_t grain, const void* body,
                   void (*call)(const void* body, int64_t begin, int64_t end));
}  // namespace internal

// Calls `body(begin, end)` on ranges that cover [0, count) once, and returns when all are done.
// `grain` is the least number of items that is worth a thread. Where the ranges start depends on
// the number of threads. It may be nested, and may be called from many threads or after a fork.
// Every range runs in the caller's floating-point mode.
//
// If `body` throws, the ranges that have not begun are left out, and the caller gets the exception.
// A long loop is cut into many ranges, even on one thread, and ends in that way with a Cancellation
// if the work should stop. See "opforge/core/cancel.h".
template <typename Body>
void ParallelFor(int64_t count, int64_t grain, const Body& body) {
  if (count <= 0) return;
  if (count / 2 < grain) {
    body(int64_t{0}, count);
    return;
  }
  internal::RunInParallel(count, grain, &body, [](const void* erased, int64_t begin, int64_t end) {
    (*static_cast<const Body*>(erased))(begin, end);
  });
}

}  // namespace opforge

#endif  // OPFORGE_EVAL_PARALLEL_H_
