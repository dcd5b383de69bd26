// Running programs on the CPU.
//
//   OPFORGE_ASSIGN_OR_RETURN(Executable executable, Executable::Prepare(function));
//   OPFORGE_ASSIGN_OR_RETURN(Datum result, executable.Run({image, weight}));
//   result.tensor();
//
// Named and unknown dims are bound by the arguments. Each op's rule sees the real tensors before
// its kernel does, and an intermediate result is freed after its last use. The tensors of a result
// share memory with nothing else, so the caller may write to them.
//
// Each call with effects runs once, and operands are computed from left to right. A parameter that
// the function's attribute `defaults` maps to a tensor needs no argument. "opforge/core/cancel.h"
// stops a run, and "opforge/eval/seeds.h" fixes its random numbers.

#ifndef OPFORGE_EVAL_EVALUATE_H_
#define OPFORGE_EVAL_EVALUATE_H_

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

struct Program;

// The attribute of a function that maps the names of parameters to their default tensors.
inline constexpr std::string_view kDefaultsAttr = "defaults";

struct PrepareOptions {
  // For an op that has both, runs the body and not the kernel, as a test of the two does.
  bool prefer_bodies = false;
};

// A program that is ready to run. It is cheap to copy, and many threads may run it at once.
class Executable {
 public:
  // Infers types, and picks the kernels that are registered now. An op with neither a kernel nor a
  // body is an error (kUnimplemented). An expression that is no function takes no arguments.
  static absl::StatusOr<Executable> Prepare(const Expr& function,
                                            const PrepareOptions& options = {});
  static absl::StatusOr<Executable> Prepare(const Module& module, std::string_view entry = "main",
                                            const PrepareOptions& options = {});

  // The entry function, with its types.
  const Function& function() const;

  // Whether all its types are static and small and it calls no function, so that a run is over in
  // microseconds. A binding can skip releasing its interpreter's lock then.
  bool is_brief() const;

  // Null if the parameter has no default.
  const Tensor* default_of(size_t param) const;

  // An argument that is missing at the end, or holds nothing, takes its default.
  absl::StatusOr<Datum> Run(absl::Span<const Datum> args) const;

  // The same, but it empties `args`. An op whose result `aliases` an input then works in the memory
  // of an argument, if the caller has kept no other handle to it. See Tensor::is_exclusive.
  absl::StatusOr<Datum> Consume(absl::Span<Datum> args) const;

 private:
  explicit Executable(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  static absl::StatusOr<Executable> Make(Ref<Function> entry, const Module& module,
                                         const PrepareOptions& options);

  std::shared_ptr<const Program> program_;
};

// Prepares, and runs once.
absl::StatusOr<Datum> Evaluate(const Expr& function, absl::Span<const Datum> args = {});
absl::StatusOr<Datum> Evaluate(const Module& module, absl::Span<const Datum> args = {});

}  // namespace opforge

#endif  // OPFORGE_EVAL_EVALUATE_H_
